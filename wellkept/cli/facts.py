"""Facts and notes as lines for a terminal."""

from collections.abc import Sequence

from wellkept.cli.common import one_line
from wellkept.models.errors import InvalidInputError
from wellkept.models.personal import Conflict, Fact, Recorded


def require_sentences(texts: Sequence[str]) -> None:
    if len(texts) > 1 and all(text.isascii() and " " not in text for text in texts):
        raise InvalidInputError("Put each fact in quotation marks.")


def recorded_lines(result: Recorded) -> list[str]:
    lines = [f"Stored {fact_line(fact)}" for fact in result.memories]
    lines += [f"Superseded {fact_line(fact)}" for fact in result.superseded]
    lines += [f"Suggested {fact_line(fact)}" for fact in result.suggestions or ()]
    lines += map(conflict_lines, result.conflicts)
    if result.near_subjects:
        lines.append(f"Similar subjects exist: {', '.join(result.near_subjects)}")
    return lines


def fact_line(fact: Fact) -> str:
    label = fact.speaker or fact.title or fact.about or fact.heading
    line = f"{fact.id}  {fact.at:%Y-%m-%d}  {f'{label}: ' if label else ''}{one_line(fact.content, size=400)}"
    if fact.maybe_outdated_by:
        line += f"  (maybe outdated by {fact.maybe_outdated_by})"
    return f"{line}  (check: {fact.check})" if fact.check else line


def conflict_lines(conflict: Conflict) -> str:
    return f"Possible conflict:\n  {fact_line(conflict.older)}\n  {fact_line(conflict.newer)}"
