"""What was written against a release, or stored with it, keeps working."""

import gzip
import inspect
import json
from itertools import chain
from pathlib import Path
from typing import get_args

import psycopg
import pytest
import time_machine
from helpers import call
from postgres_server import needs_postgres
from releases.surface import public_surface

import wellkept
from wellkept import Memory, import_file

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("releases/*/export.jsonl"))
SOON_AFTER_FREEZING = "2026-03-01T14:00:00Z"
CHANGED_BY_ASKING = {"times_reused", "score", "confidence"}

# What 0.2 drew from a transcript, and nobody touched, is a suggestion. What that had retired is back.
UPGRADED_NOTES = {
    "We never use default exports in this repo, always named ones.": {"state": "suggested"},
    "I always prefer short answers, with no emoji.": {"state": "suggested"},
    "Staging has moved to port 9443.": {"state": "suggested"},
    "Staging is on port 8443.": {"state": "active", "superseded_by": None, "requires_verification": True},
}

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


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
            if "messages" in reply and (last := promised.pop("around", None)):  # Now it has them all.
                texts = [[message["content"] for message in part] for part in (reply["messages"], last)]
                assert texts[0][-len(last) :] == texts[1]
            assert as_promised(reply, promised, ignored) == promised, arguments
    assert memory.in_workspace("shared").count() == 2
    said = [{"id": "7", "content": "I am allergic to quince."}]
    assert memory.personal.record(messages=said).memories == [], "what was forgotten came back"


def test_every_public_name_tool_argument_route_and_flag_remains(release, folder):
    promised = set((RELEASES[0] / "surface.txt").read_text("utf-8").splitlines())
    with Memory() as memory:
        offered = set(public_surface(memory))
    relaxed = {line.replace("optional", "required", 1) for line in offered}
    assert sorted(promised - offered - relaxed) == []
    known = {line.split()[1].partition("(")[0] for line in promised}
    newly_required = [line for line in offered - promised if line.startswith("required")]
    assert [line for line in newly_required if line.split()[1].partition("(")[0] in known] == []


def test_its_file_opens_whole(release, folder):
    unpack_file(release, folder)
    with Memory() as memory:
        assert_replies_as_the_release_did(memory, release)


def test_its_export_imports_whole(release, backend):
    with Memory() as memory:
        with time_machine.travel(SOON_AFTER_FREEZING):
            import_file(memory, release / "export.jsonl")
        assert_replies_as_the_release_did(memory, release)


@needs_postgres
def test_its_postgres_dump_opens_whole(release, postgres):
    with Memory(database_url=restore_dump(release, postgres)) as memory:
        assert_replies_as_the_release_did(memory, release)


def test_every_type_that_a_public_method_returns_is_exported(release, folder):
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
