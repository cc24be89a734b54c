"""Long texts to sentences and passages."""

import re
from collections.abc import Sequence

# One vector blurs whatever it covers: a single sentence is still found in a passage of this size.
PASSAGE_CHARACTERS = 400

_BREAK = re.compile(
    r"""(?<=[.!?])(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\bMrs\.)(?<!\bvs\.)(?<!\b[A-Z]\.)(?<!\.[a-z]\.)
    [ \t]+ | (?<=[。！？]) | \n""",
    re.VERBOSE,
)


def sentences(text: str) -> list[str]:
    return [sentence for part in _BREAK.split(text) if (sentence := part.strip())]


def chunks(text: str, size: int = PASSAGE_CHARACTERS) -> list[str]:
    """Consecutive pieces of at most `size` characters, cut between sentences where possible."""
    pieces, start = [], 0
    while len(text) - start > size:
        end = start + size
        cuts = [match.end() for match in _BREAK.finditer(text, start + size // 4, end)]
        space = text.rfind(" ", start + size // 2, end)
        cut = cuts[-1] if cuts else space if space > 0 else end
        pieces.append(text[start:cut])
        start = cut
    return [piece for part in [*pieces, text[start:]] if (piece := part.strip())]


def shorten(text: str, size: int) -> str:
    """At most `size` characters, ending in an ellipsis if any were cut."""
    return text if len(text) <= size else text[: size - 1].rstrip() + "…"


def around(passage: str, *texts: str) -> str:
    """The passage within whichever text holds it, widened to a full passage. Else the last text's start."""
    for text in texts:
        if (start := text.find(passage)) >= 0:
            margin = max(0, PASSAGE_CHARACTERS - len(passage)) // 2
            first, end = max(0, start - margin), start + len(passage) + margin
            opening, closing = "…" if first > 0 else "", "…" if end < len(text) else ""
            return f"{opening}{text[first:end].strip()}{closing}"
    return shorten(texts[-1], PASSAGE_CHARACTERS)


def excerpt(text: str, spots: Sequence[str], size: int) -> str:
    """About `size` characters of it, unaltered, from where each of those passages is. Cuts are marked."""
    if len(text) <= size:
        return text
    starts = sorted({_start_of_line(text, max(0, text.rfind(spot) if spot else 0)) for spot in spots})
    if starts[-1] - starts[0] < size // 2 or len(text) - starts[0] <= size:
        starts = [min(starts[0], _next_break(text, len(text) - size))]
    spans = [(start, _last_break(text, start, start + size // len(starts))) for start in starts]
    gap = "\n…\n" if "\n" in text else " … "
    shown = gap.join(text[start:end].strip() for start, end in spans)
    return "… " * (spans[0][0] > 0) + shown + gap.rstrip() * (spans[-1][1] < len(text))


def _start_of_line(text: str, at: int) -> int:
    start = text.rfind("\n", 0, at) + 1
    return start if at - start < PASSAGE_CHARACTERS // 4 else at


def _next_break(text: str, at: int) -> int:
    return found.end() if (found := _BREAK.search(text, at)) else len(text)


def _last_break(text: str, start: int, end: int) -> int:
    """At the end of a line if one is near, or else of a sentence or a word."""
    if end >= len(text):
        return len(text)
    least = start + (end - start) * 2 // 3
    sentence = max((found.start() for found in _BREAK.finditer(text, least, end)), default=-1)
    return next(
        cut for cut in (text.rfind("\n", least, end), sentence, text.rfind(" ", least, end), end) if cut > 0
    )
