"""Long texts to sentences and passages."""

import re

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
