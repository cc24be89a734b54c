"""The lines of rule files and shared notes that name something which is gone.

It needs no store and no model.
"""

import re
from collections.abc import Iterator

from wellkept.files import decode
from wellkept.language.code_names import Name, names_in
from wellkept.memory.checkout import note_files
from wellkept.memory.projects.rule_files import folder_of_rules, rule_files_in
from wellkept.memory.projects.watching import what_existed, what_is_gone
from wellkept.memory.transfer.formats import pulled_in
from wellkept.memory.transfer.links import why_not_followed
from wellkept.models.errors import InvalidInputError
from wellkept.models.projects import Stale
from wellkept.repository import Checkout, removals, shared_notes, tree

_SECONDS = 600
_FENCE = re.compile(r"\s*(?:```+|~~~+) *(\w*)(?!.*```)")
_OF_COMMANDS = ("", "text", "sh", "bash", "zsh", "shell", "console", "powershell")
_EARLIER_PLACES = ("*CLAUDE.md", "*AGENTS.md", "*GEMINI.md", "*.cursorrules", "*copilot-instructions.md")


def stale_lines(checkout: Checkout) -> list[Stale]:
    root, stale = checkout.root, list[Stale]()
    lines: list[tuple[str, int, list[Name], str]] = []
    rules = rule_files_in(root)
    files = {file: file for file in rules} | pulled_in(rules, [])
    once = {
        file.resolve(): file for file in reversed(files) if not why_not_followed(file, root)
    }  # Many are links.
    for real in sorted(once):
        name, folder = real.relative_to(root).as_posix(), folder_of_rules(files[once[real]].relative_to(root))
        try:
            lines += [(name, *one, folder.as_posix()) for one in _named(decode(real.read_bytes(), name))]
        except (OSError, InvalidInputError) as error:
            stale.append(Stale(file=name, why=f"it cannot be read: {error}"))
    for path in shared_notes.files_in(root):
        name = path.relative_to(root).as_posix()
        try:
            note_files.read(root, path.name)
            lines += [(name, *one, "") for one in _named(note_files.text_of(root, path.name))]
        except InvalidInputError as error:
            place = re.match(rf"{re.escape(name)}(?::(\d+))?[:, ]*", str(error))
            line, why = (int(place[1] or 1), str(error)[place.end() :]) if place else (1, str(error))
            stale.append(Stale(file=name, line=line, why=why.rstrip(".")))
    watched = what_existed(checkout, [(names, folder) for *_, names, folder in lines], _SECONDS)
    for (name, line, *_), names in zip(lines, watched, strict=True):
        meant = {
            key: home for key, home in names.items() if not _is_known_to_be_gone(checkout, name, key, home)
        }
        stale += [Stale(file=name, line=line, why=why)] if (why := what_is_gone(root, meant)) else []
    return stale


def _is_known_to_be_gone(checkout: Checkout, file: str, key: str, home: str) -> bool:
    """Whoever names a thing after it went is warning of it, or means a generated file or something else."""
    if tree.is_in(checkout.root, name := Name.parse(key), home):
        return False
    removal = removals.removal(checkout, name, home, tree.state_of(checkout))
    return bool(
        removal
        and removal.commit
        and removals.was_added_after(checkout, name, file, removal.commit, _EARLIER_PLACES)
    )


def _named(text: str) -> Iterator[tuple[int, list[Name]]]:
    """A block in a programming language is an example, and is passed over."""
    language = None
    for number, line in enumerate(text.split("\n"), 1):
        if fence := _FENCE.match(line):
            language = fence[1].lower() if language is None else None
        elif language is None:
            yield number, names_in(line)
        elif language in _OF_COMMANDS:
            yield number, names_in(line.partition(" # ")[0], is_code=True)
