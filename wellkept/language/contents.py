"""Leaving out what must not be kept: private spans, and the contents that pass through tools."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

_TAG = re.compile(
    r"""(?ix) < \s{0,9}+ (?P<closes> \\?/ \s{0,9}+ )? private
    (?P<attributes> \s (?: "[^"\n]{0,200}+" | [^<>] ){0,300}+ )? (?<!/) >"""
)
_HOLDS_CONTENTS = re.compile(r"(?i)content|string|text|body|message|prompt|source|patch|diff|edit|plan")
_PATCHED = re.compile(r"^\*\*\* (?:Update|Add|Delete) File: .+", re.MULTILINE)
_EDITS = re.compile(r"(?i)patch|edit|replace")
_COMMANDS = ("command", "cmd")
_QUOTATION = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""")
_LONGEST_VALUE, _LONGEST_COMMAND = 200, 1000
LEFT_OUT = "<text>"


def without_private(text: str, stand_in: Callable[[str], str] = lambda _: "") -> str:
    """Spans may be nested, and one that is never closed runs to the end."""
    kept, done = [], 0
    for start, end in _spans(text):
        kept += [text[done:start], stand_in(text[start:end])]
        done = len(text) if end is None else end
    return "".join([*kept, text[done:]])


def is_all_private(text: str) -> bool:
    return (public := without_private(text)) != text and not public.strip()


def reopened(parts: Sequence[str]) -> Iterator[str]:
    """Where a span opens in one part and closes in a later one, those up to there get an opening tag too."""
    last = max((at for at, part in enumerate(parts) if any(tag["closes"] for tag in _tags(part))), default=0)
    is_open = False
    for at, part in enumerate(parts):
        yield (part := f"<private>{part}" if is_open else part)
        is_open = at < last and any(end is None for _, end in _spans(part))


def _spans(text: str) -> Iterator[tuple[int, int | None]]:
    tags = _tags(text)
    closings_left, depth, start = sum(bool(tag["closes"]) for tag in tags), 0, 0
    for tag in tags:
        if tag["closes"]:
            closings_left -= 1
            if depth == 1:
                yield start, tag.end()
            depth = max(0, depth - 1)
        elif closings_left > depth or not _may_be_no_tag(tag):
            start, depth = start if depth else tag.start(), depth + 1
    if depth:
        yield start, None


def _tags(text: str) -> list[re.Match[str]]:
    return list(_TAG.finditer(text)) if "<" in text else []


def _may_be_no_tag(tag: re.Match[str]) -> bool:
    """As the placeholder in `ssh -i <private key>`, or the tag's own name in backticks."""
    attributes = (tag["attributes"] or "").strip()
    is_named = tag.string[tag.start() - 1 : tag.start()] == "`" == tag.string[tag.end() : tag.end() + 1]
    return is_named or (bool(attributes) and "=" not in attributes)


def without_contents(arguments: Any, name: str = "", depth: int = 0) -> Any:
    """What was written or sent is the user's own, and teaches nothing about the tool."""
    if depth > 8:
        return LEFT_OUT
    if isinstance(arguments, dict):
        return {key: without_contents(value, key, depth + 1) for key, value in arguments.items()}
    if isinstance(arguments, list):
        return [without_contents(value, name, depth + 1) for value in arguments[:50]]
    if not isinstance(arguments, str):
        return arguments
    text = without_private(arguments)
    if "*** Begin Patch" in text:  # Codex gives a patch as a command, or as an argument of one.
        return "\n".join(["apply_patch", *_PATCHED.findall(text)])[:_LONGEST_COMMAND]
    if name in _COMMANDS:
        return _without_scripts(text)
    return LEFT_OUT if _HOLDS_CONTENTS.search(name) or "\n" in text or len(text) > _LONGEST_VALUE else text


def error_of(tool: str, output: str) -> str:
    """An edit that fails goes on to quote the lines that it did not find."""
    text = without_private(output)
    if _EDITS.search(tool) or "apply_patch verification failed" in text:
        return "\n".join(text.strip().split("\n")[: 1 + text.startswith("Exit code")])
    return text


def _without_scripts(command: str) -> str:
    """Up to the first line that opens a here-document or a quotation, which pass in a file or a script."""
    kept = []
    for line in command[: 4 * _LONGEST_COMMAND].replace("\\\n", " ").split("\n"):
        kept.append(line)
        if "<<" in line or re.search("['\"]", _QUOTATION.sub("", line)):
            break
    return "\n".join(kept)[:_LONGEST_COMMAND]
