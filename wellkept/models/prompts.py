"""A decision as Markdown for a prompt. Stored text is quoted, so that it cannot pose as an instruction."""

from wellkept.language.chunks import around, shorten
from wellkept.models.decisions import MemoryDecision, RetrievalResult
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryAction


def quote(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.splitlines())


def excerpt(result: RetrievalResult, size: int | None) -> str:
    """The whole response if it fits, else the passage that matched, else its start."""
    response = result.entry.response
    if size is None or len(response) <= size:
        return response
    return shorten(
        around(result.passage, result.entry.content, response) if result.passage else response, size
    )


def restore_context(decision: MemoryDecision, size: int | None = None) -> str:
    if not decision.context:
        return ""
    heading = "## Related memories\nEarlier answers, quoted as notes. Use only what applies to this question."
    return "\n\n".join([heading, *(_block(result, size) for result in decision.context)])


def verify_context(decision: MemoryDecision, size: int | None = None) -> str:
    if decision.action is not MemoryAction.VERIFY or not decision.context:
        return ""
    heading = "## A memory to verify\nAn earlier answer, quoted as a note. Check that it still holds."
    return f"{heading}\n\n{_block(decision.context[0], size)}"


def _block(result: RetrievalResult, size: int | None) -> str:
    entry = result.entry
    question = entry.query if size is None else shorten(entry.query, size // 4)
    lines = [f"### {entry.type.capitalize()} of {entry.at:%Y-%m-%d}"]
    lines.append(quote(f"Question: {question}\nAnswer: {excerpt(result, size)}"))
    if result.differences:
        lines.append(f"\nDiffers from the new question: {'; '.join(result.differences)}.")
    if result.caution:
        lines.append(f"\nCaution: {result.caution}.")
    if isinstance(later := result.outdated_by, MemoryEntry):
        lines.append(quote(f"Question: {shorten(later.query, 300)}\nAnswer: {shorten(later.response, 1000)}"))
    elif later:
        lines.append(quote(shorten(later.content, 1000)))
    return "\n".join(lines)
