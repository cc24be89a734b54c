"""What hooks leave for a server: one small file for each event, in a folder beside the store.

A hook imports this on every event, so it uses only the standard library.
"""

import json
import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from wellkept.models.settings import Settings

Sighting = Literal["ran", "captured"]
SIGHTINGS: tuple[Sighting, ...] = ("ran", "captured")
_SUFFIX = ".json"
_NO_NEWS = "-again"
_ASIDE = "set-aside"  # The folder of the events that could not be taken in, each with its reason beside it.


def folder_for(store_dir: Path, database_url: str | None) -> Path:
    """Several databases may share one local folder."""
    return store_dir / (f"spool-{zlib.crc32(database_url.encode()):08x}" if database_url else "spool")


def folder_of(settings: "Settings") -> Path:
    url = settings.database_url
    return folder_for(settings.dir, url.get_secret_value() if url else None)


def put(folder: Path, item: dict[str, Any], *, is_news: bool = True) -> None:
    """It appears whole, and is on disk when this returns. Only its user can read it."""
    write(
        folder / f"{time.time_ns():020}-{os.getpid()}{'' if is_news else _NO_NEWS}{_SUFFIX}", json.dumps(item)
    )


def claim(mark: Path, claimant: str, seconds: float) -> bool:
    """False if another claimant has taken this mark within that time."""
    _make(mark.parent)
    try:
        descriptor = os.open(mark, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        if time.time() - mark.stat().st_mtime < seconds and mark.read_bytes() != os.fsencode(claimant):
            return False
        descriptor = os.open(mark, os.O_WRONLY | os.O_TRUNC)
    with os.fdopen(descriptor, "wb") as file:
        file.write(os.fsencode(claimant))
    return True


def waiting(folder: Path) -> list[Path]:
    """The oldest first."""
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(_SUFFIX)]  # noqa: PTH208
    except OSError:
        return []


def has_news(folder: Path) -> bool:
    return any(not file.stem.endswith(_NO_NEWS) for file in waiting(folder))


def set_aside(file: Path, name: str, why: str) -> None:
    write(file.parent / _ASIDE / f"{name}.why", json.dumps(why))
    with suppress(FileNotFoundError):
        file.replace(file.parent / _ASIDE / f"{name}{_SUFFIX}")


def aside(folder: Path) -> list[Path]:
    return waiting(folder / _ASIDE)


def discard(folder: Path, name: str) -> None:
    """An event that was set aside under that name, if there is one."""
    for suffix in (_SUFFIX, ".why"):
        (folder / _ASIDE / f"{name}{suffix}").unlink(missing_ok=True)


def put_back(folder: Path) -> None:
    for file in aside(folder):
        file.replace(folder / file.name)
        discard(folder, file.stem)


def losses(folder: Path) -> str:
    """Says what is set aside, and why. Empty if nothing is."""
    if not (files := aside(folder)):
        return ""
    reasons = set()
    for file in files[-3:]:
        with suppress(OSError, ValueError):
            reasons.add(str(json.loads(file.with_suffix(".why").read_bytes())).rstrip(".")[:300])
    return (
        f"Events from hooks that could not be taken in: {len(files)} ({'; '.join(sorted(reasons))}). "
        f"They are kept in {folder / _ASIDE}. `wellkept doctor` tries them again, and deleting that folder "
        "gives them up."
    )


def set_excluded(folder: Path, workspace: str, keys: Iterable[str]) -> None:
    """The keys of the workspace's projects that are not to be captured."""
    if (wanted := set(keys)) != excluded(folder, workspace):
        write(_sign(folder, workspace, "excluded"), json.dumps(sorted(wanted)))


def excluded(folder: Path, workspace: str) -> set[str]:
    try:
        return set(json.loads(_sign(folder, workspace, "excluded").read_bytes()))
    except (OSError, ValueError):
        return set()


def set_avoided(folder: Path, workspace: str, rules: list[dict[str, Any]]) -> None:
    """Each has the commands to `avoid`, its `note`, any shared `file`, and the `keys` of its project."""
    if rules != avoided(folder, workspace):
        write(_sign(folder, workspace, "avoided"), json.dumps(rules))


def avoided(folder: Path, workspace: str) -> list[dict[str, Any]]:
    try:
        return list(json.loads(_sign(folder, workspace, "avoided").read_bytes()))
    except (OSError, ValueError):
        return []


def set_shared_rules(folder: Path, root: Path, version: str, rules: list[dict[str, Any]]) -> None:
    """What the shared notes of one checkout avoid, as they were read at that `version` of their files."""
    write(_sign(folder, str(root), "shared"), json.dumps({version: rules}), sync=False)


def shared_rules(folder: Path, root: Path, version: str) -> list[dict[str, Any]] | None:
    try:
        return list(json.loads(_sign(folder, str(root), "shared").read_bytes())[version])
    except (OSError, ValueError, KeyError):
        return None


def drop_shared_rules(folder: Path) -> None:
    for path in folder.glob("*.shared"):
        path.unlink(missing_ok=True)


def note_seen(folder: Path, client: str, what: Sighting) -> None:
    """That a client's hook has run just now, or that one of its conversations was captured."""
    _make(folder)
    _sign(folder, client, what).touch()


def last_seen(folder: Path, client: str, what: Sighting) -> float | None:
    try:
        return _sign(folder, client, what).stat().st_mtime
    except OSError:
        return None


def stop_mark(folder: Path, session_id: str) -> Path:
    """It exists from the end of a turn until the next prompt."""
    return _sign(folder, session_id, "stopped")


def _sign(folder: Path, name: str, what: str) -> Path:
    return folder / f"{zlib.crc32(ascii(name).encode()):08x}.{what}"


def sweep(folder: Path, seconds: float = 120) -> None:
    """Remove what killed hooks have left half written, and the marks of events that were handled."""
    ages = dict.fromkeys([".partial", ".handled", ".refused"], seconds)
    ages |= dict.fromkeys([".stopped", ".shared"], 7 * 24 * 3600)
    for path in (path for path in folder.iterdir() if path.suffix in ages):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > ages[path.suffix]:
                path.unlink()


def write(path: Path, text: str, *, sync: bool = True) -> None:
    _make(path.parent)
    partial = path.with_name(f"{os.urandom(8).hex()}.partial")
    with os.fdopen(
        os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="ascii"
    ) as file:
        file.write(text)
        if sync:
            file.flush()
            os.fsync(file.fileno())
    partial.replace(path)


def _make(folder: Path) -> None:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
