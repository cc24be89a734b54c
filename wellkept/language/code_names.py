"""What a text names that a repository may hold: paths, the tasks of task runners, and identifiers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

Kind = Literal["path", "package", "make", "just", "task", "mise", "identifier"]
# The files that define each runner's tasks.
TASK_FILES: dict[Kind, str] = {
    "package": r"package\.json|composer\.json|deno\.jsonc?",
    "make": r"(?:GNU)?[Mm]akefile|[^/]*\.mk",
    "just": r"\.?[Jj]ustfile|[^/]*\.just",
    "task": r"[Tt]askfile(?:\.dist)?\.ya?ml",
    "mise": r"\.?mise\.toml|pyproject\.toml|pixi\.toml",
}
_RUNNERS: dict[Kind, str] = {
    "package": r"(?:npm|pnpm|yarn|bun|composer) run(?:-script)?|deno task|pnpm|yarn",
    "make": "make",
    "just": "just",
    "task": "task",
    "mise": r"mise run|pixi run|pdm run|poe",
}
_TASKS = {
    kind: re.compile(rf"(?<![\w./-])(?:{runner}) +(\w(?:[\w:.-]*\w)?)(?![\w/=*<{{:-])")
    for kind, runner in _RUNNERS.items()
}
# These are commands of pnpm and yarn themselves.
_BUILT_IN = re.compile(
    r"add|audit|create|dlx|exec|i|init|install|link|list|outdated|pack|publish|remove|run|up|update|upgrade|version|why|workspaces?"
)
_ADDRESS = re.compile(r"\b[a-z][a-z+]{1,10}://\S+")
_PATH = re.compile(
    r"(?<![\w./~$@*{}<>\\-])(?:@|\./)?((?:[\w.][\w.+-]{0,100}/){0,20}[\w.][\w.+-]{0,100}/?)(?![\w/*{<\[+-])"
)
_EXTENSION = re.compile(r".+\.[A-Za-z][A-Za-z\d]{0,7}")
_CODE = re.compile(r"`([^`\n]{1,300})`")
_IDENTIFIER = re.compile(r"@?(?:[A-Za-z_]\w*(?:\.|::|#))*([A-Za-z_]\w{3,80})(\([^()]*\))?")
_IS_NO_WORD = re.compile(r".*(?:[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z\d]|[A-Z]{2}[a-z]{2}).*")
_DECLARING = (
    r"def|class|func(?: \([^()]*\))?|function|fn|fun|const|let|va[rl]|type|struct|enum|trait|interface"
)
_LONGEST, _MOST = 20_000, 60


class Name(NamedTuple):
    kind: Kind
    text: str

    def __str__(self) -> str:
        return f"{self.kind}:{self.text}"

    @classmethod
    def parse(cls, key: str) -> "Name":
        kind, _, text = key.partition(":")
        return cls(kind, text)  # type: ignore[arg-type]


def names_in(text: str, *, is_code: bool = False) -> list[Name]:
    """Most are only words. Which of them are names, only the repository can say."""
    return list(dict.fromkeys(_names(_ADDRESS.sub(" ", text[:_LONGEST]), is_code)))[:_MOST]


def _names(text: str, is_code: bool) -> Iterator[Name]:
    spans = _CODE.findall(text)
    for found in _PATH.finditer(text):
        path = found[1].rstrip(".")
        is_quoted = is_code or any(path in span for span in spans)
        # In prose, "and/or" is no path.
        if _EXTENSION.fullmatch(path) or (
            "/" in path and (is_quoted or path.endswith("/") or path.count("/") > 1)
        ):
            yield from [] if ".." in path.split("/") else [Name("path", path.rstrip("/"))]
    for kind, pattern in _TASKS.items():  # "make sure" and "just run it" are prose.
        for code in [text] if is_code or kind in ("package", "mise") else spans:
            yield from (Name(kind, found[1]) for found in pattern.finditer(code) if not _is_built_in(found))
    for span in spans:
        if (found_name := _IDENTIFIER.fullmatch(span)) and (
            found_name[2] or _IS_NO_WORD.fullmatch(found_name[1])
        ):
            yield Name("identifier", found_name[1])


def _is_built_in(found: re.Match[str]) -> bool:
    return found[0].split()[:-1] in (["pnpm"], ["yarn"]) and bool(_BUILT_IN.fullmatch(found[1]))


def defines(name: Name, content: str) -> bool:
    """Whether a file of its kind, or for an identifier any file, has it."""
    if name.text not in content:
        return False
    word = re.escape(name.text)
    if name.kind == "package":
        with suppress(ValueError, AttributeError, TypeError):
            return name.text in (
                (document := json.loads(content)).get("scripts") or document.get("tasks") or ()
            )
    pattern = {
        "package": rf'^\s*"{word}"\s*:',
        "make": rf"^(?:[^\s#:=][^\n#:=]* )?{word}(?: [^\n#:=]*)?:(?!=)",
        "just": rf"^(?:@?{word}(?: [^\n]*)?:(?!=)|alias {word} )",
        "task": rf"""^\s+["']?{word}["']?:""",
        "mise": rf"""^(?:\[[\w.]*tasks\.["']?{word}["']?\]|["']?{word}["']? *=)""",
    }.get(name.kind, rf"(?<!\w){word}(?!\w)")
    return bool(re.search(pattern, content, re.MULTILINE))


def declares(line: str, identifier: str) -> bool:
    """Whether that line of code makes it. One that a repository only used is still its library's."""
    by_its_place = rf"^\s*(?:[\w<>\[\]]+ +)*{identifier} *(?:\??:(?!:)|=(?!=)|\([^()]*\)[^;()]*\{{)"
    return bool(re.search(rf"\b(?:{_DECLARING}) +{identifier}\b|{by_its_place}", line[:300]))
