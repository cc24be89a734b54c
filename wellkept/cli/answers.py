"""The commands of answer memory."""

from typing import Annotated

from cyclopts import Parameter

from wellkept.cli.common import (
    DEFAULTS,
    IN_PROJECT,
    Flag,
    Listed,
    Options,
    ProjectOptions,
    one_line,
    read_bytes,
    split_commas,
)
from wellkept.files import decode
from wellkept.models.enums import MemoryScope, MemoryType, Mode
from wellkept.tools.answers import decision_reply


def remember(
    query: str,
    response: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    type: MemoryType = MemoryType.CONVERSATION,
    scope: MemoryScope = MemoryScope.USER,
    tags: Listed = None,
    confidence: float = 1.0,
    requires_verification: Flag = False,
    ttl: str | None = None,
    replaces: str | None = None,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Store an answer.

    Args:
        response: The answer, or - for standard input. Put -- before one that looks like an option.
        ttl: Lifetime, such as 12h or 30d.
        replaces: Id of a memory that this supersedes.
    """
    with options.open() as memory:
        entry = memory.remember(
            query,
            decode(read_bytes("-"), "standard input") if response == "-" else response,
            type=type,
            scope=scope,
            tags=split_commas(tags),
            confidence=confidence,
            requires_verification=requires_verification,
            ttl=ttl,
            replaces=replaces,
        )
    options.show(entry.to_dict(), [f"Stored {entry.id}"], entry.warnings)


def resolve(
    query: str,
    /,
    *,
    explain: Flag = False,
    mode: Mode = Mode.AUTO,
    top_k: int = 3,
    scope: Listed = None,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Decide whether a stored answer fits a question: replay, restore, verify or none.

    Args:
        explain: Show the reasons and the scores.
    """
    with options.open() as memory:
        decision = memory.resolve(query, mode=mode, top_k=top_k, scope=split_commas(scope))
        text = (
            decision.response
            or memory.format_verify_context(decision)
            or memory.format_restore_context(decision)
        )
    heading = decision.explain() if explain else f"{decision.action}: {decision.reason}"
    result = decision_reply(decision) | ({"scores": decision.scores} if explain else {})
    options.show(result, filter(None, [heading, text]), decision.warnings)


def consolidate(*, dry_run: Flag = False, options: Options = DEFAULTS) -> None:
    """Merge answers that are true duplicates.

    Args:
        dry_run: Only show what would be merged.
    """
    with options.open() as memory:
        survivors = memory.consolidate(dry_run=dry_run)
    verb = "Would merge" if dry_run else "Merged"
    lines = [
        f"{verb} {', '.join(entry.metadata['consolidated_from'])} into {entry.id}: {one_line(entry.query)}"
        for entry in survivors
    ]
    result = {"consolidated_count": len(survivors), "summaries": [entry.to_dict() for entry in survivors]}
    options.show(result | {"dry_run": dry_run}, lines or ["No duplicates."])
