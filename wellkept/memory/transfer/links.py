"""Symbolic links in what is imported. A clone must not choose which of the user's files is read."""

import os
from pathlib import Path

from wellkept.memory.projects.rule_files import is_rule_file
from wellkept.models.folders import possible_roots

NOTES = (".md", ".markdown", ".txt")


def why_not_followed(file: Path, imported: Path) -> str:
    """Empty if the file may be read. `imported` is the file or the folder that the user named."""
    if file == imported and not _holds_notes(file):
        return ""
    target = Path(os.path.realpath(file))
    above = possible_roots(Path(os.path.abspath(file)).parent)  # noqa: PTH100  Links stay as they are.
    repositories = [folder for folder in above if (folder / ".git").exists()]
    bounds = repositories or ([] if file == imported else [imported])
    if outside := next((one for one in bounds if not target.is_relative_to(os.path.realpath(one))), None):
        return f"{file} was not read, as a link leads out of {outside}. If you want {target}, import that."
    if bounds and _holds_notes(file) and not _holds_notes(target):  # Such as .env, or .git/config.
        return f"{file} was not read, as it links to {target}, which is no Markdown."
    return ""


def _holds_notes(file: Path) -> bool:
    return is_rule_file(file) or file.suffix.lower() in NOTES
