"""Cutting a shell script into its words. The hook before a command does, so this imports next to nothing."""

import re
from collections.abc import Iterator

_HEREDOC = re.compile(
    r"(?s)(?<!<)(<<-?[ ]*(['\"]?)([A-Za-z_]\w{0,40})\2[^\n]*)\n.*?(?:(?<=\n)\t*\3(?!\w)|\Z)"
)
_SUBSTITUTION = r"\$\( (?: '[^']*' | [^()] | \([^()]*\) )*+ \)"
_TOKEN = re.compile(
    rf"""(?x) (?P<comment> \#[^\n]* ) | (?P<end> && | \|\| | [;\n()] | &(?!>) ) | (?P<pipe> \|&? )
    | (?P<redirect> [\d&]?>>?(?:&[\d-])? | <+-? )
    | (?P<word> (?: '[^']*'? | "(?: {_SUBSTITUTION} | \\. | [^"\\] )*+"? | {_SUBSTITUTION} | \\.
        | [^\s;&|<>()'"\\] )++ )"""
)
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_KEYWORDS = {"if", "then", "else", "elif", "fi", "do", "done", "while", "until", "!", "{", "}"}


def file_name(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/"))[-1]


def without_documents(script: str) -> str:
    """Without the bodies of its here-documents, which are the contents of files."""
    return _HEREDOC.sub(r"\1\n\3", script) if "<<" in script else script


def without_bodies(script: str) -> str:
    """Ready to be split: without its here-documents, and with continued lines joined."""
    return _HEREDOC.sub(r"\1", script).replace("\\\n", " ")


def split(script: str) -> Iterator[tuple[list[re.Match[str]], str]]:
    """Each command's tokens, with the operator that ends it."""
    tokens: list[re.Match[str]] = []
    for token in _TOKEN.finditer(script):
        if token.lastgroup in ("end", "pipe"):
            yield tokens, "|" if token.lastgroup == "pipe" else token[0].strip("()")
            tokens = []
        elif token.lastgroup != "comment" and (tokens or token[0] not in _KEYWORDS):
            tokens.append(token)
    yield tokens, ""


def unquoted(word: str) -> str:
    return word[1:].removesuffix(word[0]) if word[0] in "'\"" else word
