"""What was written against a release, or stored with it, keeps working."""

import gzip
import inspect
import json
import subprocess
import sys
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import get_args

import psycopg
import pytest
import time_machine
from helpers import call
from postgres_server import needs_postgres

import wellkept
from wellkept import Memory

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/export.jsonl"))
SOON_AFTER_FREEZING = "2026-03-01T14:00:00Z"
CHANGED_BY_ASKING = {"times_reused", "score", "confidence"}

# What 0.2 drew from a transcript, and nobody touched, is a suggestion. What that had retired is back.
UPGRADED_NOTES = {
    "We never use default exports in this repo, always named ones.": {"state": "suggested"},
    "I always prefer short answers, with no emoji.": {"state": "suggested"},
    "Staging has moved to port 9443.": {"state": "suggested"},
    "Staging is on port 8443.": {"state": "active", "superseded_by": None, "requires_verification": True},
}

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def unpack_file(release, folder):
    folder.mkdir(exist_ok=True)
    (folder / "wellkept.db").write_bytes(gzip.decompress((release / "wellkept.db.gz").read_bytes()))


def restore_dump(release, postgres):
    with psycopg.connect(url := postgres.empty_database(), autocommit=True) as connection:
        connection.execute("CREATE EXTENSION vector")
        connection.execute(gzip.decompress((release / "postgres.sql.gz").read_bytes()))
    return url


def as_promised(reply, promised, ignored):
    """The reply without the keys that were added since."""
    if isinstance(reply, dict) and isinstance(promised, dict):
        return {
            key: value if key in ignored else as_promised(reply.get(key, "missing"), value, ignored)
            for key, value in promised.items()
        }
    if isinstance(reply, list) and isinstance(promised, list) and len(reply) == len(promised):
        return [as_promised(*pair, ignored) for pair in zip(reply, promised, strict=True)]
    return reply


def assert_replies_as_the_release_did(memory, release):
    with time_machine.travel(SOON_AFTER_FREEZING):
        for line in (release / "replies.jsonl").read_text("utf-8").splitlines():
            tool, arguments, promised = json.loads(line)
            ignored = set() if tool == "get_memory" else CHANGED_BY_ASKING
            if promised.get("kind") != "message" and (
                upgraded := UPGRADED_NOTES.get(promised.get("response"))
            ):
                promised = promised | upgraded | {"history": []}
                ignored = {"valid_until", "superseded_because"}
            reply = call(memory, tool, **arguments)
            if tool.startswith("retrieve_"):  # The weaker results may be ranked otherwise now.
                ids = {one["id"] for one in promised["memories"]} & {one["id"] for one in reply["memories"]}
                for side in (reply, promised):
                    best, *rest = side["memories"]
                    side["memories"] = [
                        best,
                        *sorted((x for x in rest if x["id"] in ids), key=itemgetter("id")),
                    ]
            if "messages" in reply and (last := promised.pop("around", None)):  # Now it has them all.
                texts = [[message["content"] for message in part] for part in (reply["messages"], last)]
                assert texts[0][-len(last) :] == texts[1]
            assert as_promised(reply, promised, ignored) == promised, arguments
    assert memory.in_workspace("shared").count() == 2
    said = [{"id": "7", "content": "I am allergic to quince."}]
    assert memory.personal.record(messages=said).memories == [], "what was forgotten came back"


@pytest.mark.parametrize("page", sorted(RELEASES[-1].glob("examples/*.txt")), ids=lambda path: path.stem)
def test_the_examples_of_the_released_docs_run(page, folder, tmp_path):
    """They are frozen as text, so that no formatter touches them."""
    done = subprocess.run([sys.executable, page], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@each_release
def test_its_file_opens_whole(release, folder):
    unpack_file(release, folder)
    with Memory() as memory:
        assert_replies_as_the_release_did(memory, release)


@each_release
def test_its_export_imports_whole(release, backend):
    with Memory() as memory:
        with time_machine.travel(SOON_AFTER_FREEZING):
            memory.import_file(release / "export.jsonl")
        assert_replies_as_the_release_did(memory, release)


@needs_postgres
@each_release
def test_its_postgres_dump_opens_whole(release, postgres):
    with Memory(database_url=restore_dump(release, postgres)) as memory:
        assert_replies_as_the_release_did(memory, release)


def test_every_type_that_a_public_method_returns_is_exported():
    def types_in(hint):
        return (
            {hint}
            if isinstance(hint, type) and not get_args(hint)
            else {*chain(*map(types_in, get_args(hint)))}
        )

    exported = {value for name in wellkept.__all__ if isinstance(value := getattr(wellkept, name), type)}
    methods = [
        getattr(x, "fget", x) for kind in exported for name, x in inspect.getmembers(kind) if name[0] != "_"
    ]
    ours = [x for x in methods if inspect.isfunction(x) and x.__module__.startswith("wellkept.memory.facade")]
    hints = [inspect.signature(method).return_annotation for method in ours]
    hints += [field.annotation for kind in exported for field in getattr(kind, "model_fields", {}).values()]
    assert {
        x for x in chain(*map(types_in, hints)) if x.__module__.startswith("wellkept")
    } - exported == set()
