"""Reading the data, and splitting it into a part to train on and a part that is held out."""

import gzip
import json
import re
import zlib
from functools import cache
from pathlib import Path

import numpy as np
from markdown_it import MarkdownIt

from training.base import embedder

DATA = Path(__file__).parent / "data"
HELD_OUT_REPOSITORIES = {
    "jdx/mise",
    "github/github-mcp-server",
    "agentscope-ai/ReMe",
    "getsentry/sentry-python",
}
# Neighbouring rows share a topic and a style, so they are held out together.
_BLOCK_ROWS, _ONE_BLOCK_IN = 10, 8


def all_rows(name: str) -> list[list[str]]:
    lines = (DATA / name).read_text("utf-8").splitlines()
    return [line.replace("\\n", "\n").split("\t") for line in lines if line]


def written_rows(name: str, held_out: bool) -> list[list[str]]:
    return [
        row
        for number, row in enumerate(all_rows(name))
        if (number // _BLOCK_ROWS % _ONE_BLOCK_IN == 3) == held_out
    ]


def json_lines(path: Path) -> list[dict]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def memora(outside: Path, held_out: bool) -> list[dict]:
    """Its rows name no speaker, so they are split by their text."""
    return [row for row in json_lines(outside / "memora.jsonl") if _is_held_out(row["text"]) == held_out]


def prompts(outside: Path, held_out: bool) -> list[dict]:
    """Split by the transcript that they were typed in."""
    trained_on = set(turns(outside, "user", held_out=False))
    rows = json_lines(outside / "prompts.jsonl")
    return [row for row in rows if (row["text"].strip() not in trained_on) == held_out]


@cache
def turns(outside: Path, role: str, held_out: bool) -> list[str]:
    texts = []
    for transcript in json_lines(outside / "transcripts.jsonl.gz"):
        if _is_held_out(transcript["id"]) == held_out:
            texts += [_text_of(line) for line in transcript["lines"] if line["type"] == role]
    return [text for text in dict.fromkeys(texts) if text]


@cache
def rule_neighbours(outside: Path, held_out: bool, count: int) -> list[list[tuple[str, str, float]]]:
    """For each line of a repository's rule files: its nearest earlier lines, itself, and their cosine."""
    return [pairs for lines in rule_books(outside, held_out) for pairs in neighbours(lines, count)]


def rule_books(outside: Path, held_out: bool) -> list[list[str]]:
    """The lines of each repository's rule files."""
    books: dict[str, list[str]] = {}
    for row in json_lines(outside / "training" / "rulefiles.jsonl"):
        if (row["repo"] in HELD_OUT_REPOSITORIES) == held_out:
            books.setdefault(row["repo"], []).extend(_rule_lines(row["text"]))
    return [list(dict.fromkeys(lines)) for lines in books.values()]


def neighbours(lines: list[str], count: int) -> list[list[tuple[str, str, float]]]:
    vectors = np.array(embedder().embed_all(lines))
    cosines = vectors @ vectors.T
    return [
        [
            (lines[near], line, float(cosines[number, near]))
            for near in np.argsort(-cosines[number, :number])[:count]
        ]
        for number, line in enumerate(lines)
    ]


def _rule_lines(markdown: str) -> list[str]:
    tokens = MarkdownIt().enable("table").parse(markdown)
    paragraphs = [tokens[n + 1].content for n, token in enumerate(tokens) if token.type == "paragraph_open"]
    lines = [re.sub(r"\s+", " ", paragraph) for paragraph in paragraphs]
    return [line for line in lines if 20 <= len(line) <= 400]


def _text_of(line: dict) -> str:
    content = line["message"]["content"]
    if isinstance(content, str):
        return content.strip()
    return "\n".join(block["text"] for block in content if block["type"] == "text").strip()


def _is_held_out(key: str) -> bool:
    return zlib.crc32(key.encode()) % 3 == 0
