"""A commit as a record, and the conversation that made it."""

import re
from datetime import UTC, datetime, timedelta

from wellkept.language.chunks import shorten
from wellkept.language.credentials import Masker
from wellkept.memory.core.workspace import Workspace
from wellkept.models import limits
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.links import Link, Relation
from wellkept.models.records import ACTIVE, Record, fingerprint
from wellkept.repository.log import Commit

_BOT = re.compile(r"(?i)\[bot\]|[ _-]bot(?:$|@)|^bot@")
_PERSON = re.compile(r"^[A-Za-z]+(?:-[A-Za-z]+)+: [^\n<>]*<[^\s<>]+@[^\s<>]+>[ \t]*$\n?", re.MULTILINE)
_REVERTS = re.compile(r"This reverts commit\s+([0-9a-f]{40,64})\b")  # As git writes it.
_COMMENT = re.compile(r"^#.*", re.MULTILINE)
_BARE_MERGE = 100  # Characters after its first line. So few are a pull request's title.
_LONGEST_MESSAGE, _LONGEST_PATH, _MOST_FILES = 20_000, 300, 50
_LONGEST_CONVERSATION, _CLOCKS_DIFFER = timedelta(days=7), timedelta(hours=1)


def is_worth_keeping(commit: Commit) -> bool:
    said = _COMMENT.sub("", _PERSON.sub("", commit.message.partition("\n")[2])).strip()
    is_bare = commit.is_a_merge and len(said) < _BARE_MERGE
    return not (is_bare or _BOT.search(commit.author) or _BOT.search(commit.address))


def key_of(commit: Commit) -> str:
    """It outlasts a rebase and a cherry-pick, as the hash does not."""
    return fingerprint("commit", commit.address, str(commit.seconds), commit.message.strip())


def as_record(space: Workspace, commit: Commit, project: str, masker: Masker, now: datetime) -> Record | None:
    """None if its message is empty, or all private. Trailers that only name a person are left out."""
    if not (text := shorten(_PERSON.sub("", masker.text(commit.message)).strip(), _LONGEST_MESSAGE)):
        return None
    at = datetime.fromtimestamp(min(max(commit.seconds, 0), now.timestamp()), UTC)
    files = {
        path: before
        for path, before in commit.files.items()
        if len(path + before) <= _LONGEST_PATH and (path + before).isprintable()
    }
    links = [Link(Relation.TOUCHED, path) for path in [*files][:_MOST_FILES]]
    for path, before in files.items():
        links += (
            [Link(Relation.RENAMED, path, before), Link(Relation.RENAMED, before, path)] if before else []
        )
    links += [Link(Relation.REVERTS, other) for other in dict.fromkeys(_REVERTS.findall(text))]
    return space.new(
        kind=MemoryKind.COMMIT,
        id=fingerprint(key := key_of(commit), project),
        fingerprint=key,
        title=shorten(text.partition("\n")[0].strip(), limits.NAME),
        body=text,
        project=project,
        at=at,
        created_at=now,
        updated_at=at,  # So that they are listed in their own order, whenever they were read.
        details={"hash": commit.hash, "by": commit.author[: limits.NAME]},
        links=links,
    )


def reverting(space: Workspace, commit: Record) -> Record | None:
    reverts = (Relation.REVERTS, [commit.commit.hash])
    where = space.beside(commit, linked_to=reverts, projects=[commit.project], states=ACTIVE)
    return next(iter(space.store.find(where, 1)), None)


def made_in(space: Workspace, conversation: Record) -> list[Record]:
    """The oldest first. They are known by their subjects, which a rebase keeps."""
    if not (conversation.said.digest and conversation.said.digest.commits):
        return []
    since, until = conversation.at - _LONGEST_CONVERSATION, conversation.at + _CLOCKS_DIFFER
    where = space.beside(
        conversation,
        kinds=[MemoryKind.COMMIT],
        projects=[conversation.project],
        states=ACTIVE,
        since=since,
        until=until,
    )
    # Of two that have one subject, it made the later.
    made = {one.title: one for one in space.store.find(where)[::-1] if _has_made(conversation, one)}
    return sorted(made.values(), key=lambda commit: commit.at)


def maker_of(space: Workspace, commit: Record) -> Record | None:
    since, until = commit.at - _CLOCKS_DIFFER, commit.at + _LONGEST_CONVERSATION
    where = space.beside(
        commit,
        kinds=[MemoryKind.MESSAGE],
        types=[MemoryType.SUMMARY],
        projects=[commit.project],
        since=since,
        until=until,
    )
    makers = (one for one in space.store.find(where) if _has_made(one, commit))
    return next((one for one in makers if commit.id in [made.id for made in made_in(space, one)]), None)


def _has_made(conversation: Record, commit: Record) -> bool:
    subjects = conversation.said.digest.commits if conversation.said.digest else []
    return any(shorten(commit.title, len(one)) == one for one in subjects)
