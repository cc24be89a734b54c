"""Leaving out what must not be kept: private spans, and the contents that pass through tools."""

import re
from typing import Any

_PRIVATE = re.compile(r"(</?private>)", re.IGNORECASE)
_HOLDS_CONTENTS = re.compile(r"(?i)content|string|text|body|message|prompt|source|patch|diff|edit|plan")
_COMMANDS = ("command", "cmd")
_QUOTATION = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""")
_LONGEST_VALUE, _LONGEST_COMMAND = 200, 1000
LEFT_OUT = "<text>"


def without_private(text: str) -> str:
    """Spans may be nested, and one that is never closed runs to the end."""
    if "<" not in text:
        return text
    kept, depth = [], 0
    for part in _PRIVATE.split(text):
        if part.lower() == "<private>":
            depth += 1
        elif depth and part.lower() == "</private>":
            depth -= 1
        elif not depth:
            kept.append(part)
    return "".join(kept)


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
    if name in _COMMANDS:
        return _without_scripts(text)
    return LEFT_OUT if _HOLDS_CONTENTS.search(name) or "\n" in text or len(text) > _LONGEST_VALUE else text


def _without_scripts(command: str) -> str:
    """Up to the first line that opens a here-document or a quotation, which pass in a file or a script."""
    kept = []
    for line in command[: 4 * _LONGEST_COMMAND].replace("\\\n", " ").split("\n"):
        kept.append(line)
        if "<<" in line or re.search("['\"]", _QUOTATION.sub("", line)):
            break
    return "\n".join(kept)[:_LONGEST_COMMAND]
