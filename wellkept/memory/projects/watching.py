"""Watching what a text names in the code, and saying when that is gone."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from wellkept.language.code_names import Name, names_in
from wellkept.repository import Checkout, checkout_at, removals, tree

Watched = dict[str, str]  # For each name, the file that had it.
_MOST_NAMED = 3


def what_exists(root: Path | None, text: str) -> Watched | None:
    """For a note that is being written. None if there is no checkout to look in."""
    if not (names := names_in(text)):
        return {}
    try:
        checkout = root and checkout_at(root)
        return {str(name): file for name, file in tree.homes(checkout, names).items()} if checkout else None
    except OSError:  # It is looked at again later.
        return None


def what_existed(
    checkout: Checkout, texts: Sequence[tuple[list[Name], str]], seconds: float
) -> list[Watched]:
    """For texts that were written earlier. Each is given by its names, and the folder that it speaks from."""
    everywhere = {name for names, _ in texts for name in names if name.kind != "path"}
    shared = _homes_now_or_once(checkout, everywhere, "", seconds)
    by_folder = {
        folder: shared
        | _homes_now_or_once(
            checkout,
            {one for names, its in texts if its == folder for one in names} - everywhere,
            folder,
            seconds,
        )
        for folder in {folder for _, folder in texts}
    }
    return [
        {str(one): by_folder[folder][one] for one in names if one in by_folder[folder]}
        for names, folder in texts
    ]


def _homes_now_or_once(checkout: Checkout, names: set[Name], folder: str, seconds: float) -> dict[Name, str]:
    now = tree.homes(checkout, names, folder)
    missing = [
        one
        for one in sorted(names - now.keys())
        if not (one.kind == "path" and os.path.lexists(checkout.root / one.text))
    ]
    return now | removals.former_homes(checkout, missing, folder, seconds)


def what_is_gone(root: Path, watched: Mapping[str, str]) -> str:
    """Empty if nothing is. Git is asked only about a name that has left its file."""
    moved = [
        (name, file) for key, file in watched.items() if not tree.is_in(root, name := Name.parse(key), file)
    ]
    if not (moved and (checkout := checkout_at(root))):
        return ""
    gone = [said for name, file in moved if (said := _said(checkout, name, file))]
    more = [f"{len(gone) - _MOST_NAMED} more names are gone"] if len(gone) > _MOST_NAMED else []
    return "; ".join(gone[:_MOST_NAMED] + more)


def _said(checkout: Checkout, name: Name, file: str) -> str:
    what = {"path": name.text, "identifier": f"`{name.text}`"}.get(
        name.kind, f"the task `{name.text}` of {file}"
    )
    try:
        removal = removals.removal(checkout, name, file, tree.state_of(checkout))
    except OSError:
        return f"{what} is gone" if name.kind == "path" else ""
    if not removal:
        return ""
    if removal.branch:
        return f"{what} exists only on the branch {removal.branch}"
    where = f" in commit {removal.commit}" if removal.commit else ""
    if removal.new_name:
        return f"{what} was renamed to {removal.new_name}{where}"
    return (
        f"{what} is gone, since{where.removeprefix(' in')}" if where else f"{what} is gone from this checkout"
    )
