"""What hooks leave for a server: one small file for each event, in a folder beside the store.

A hook imports this on every event, so it uses only the standard library.
"""

import json
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

_SUFFIX = ".json"


def folder_for(store_dir: Path, database_url: str | None) -> Path:
    """Several databases may share one local folder."""
    return store_dir / (f"spool-{zlib.crc32(database_url.encode()):08x}" if database_url else "spool")


def put(folder: Path, item: dict[str, Any]) -> None:
    """It appears whole, and is on disk when this returns. Only its user can read it."""
    _make(folder)
    partial = folder / f"{time.time_ns():020}-{os.getpid()}.partial"
    with os.fdopen(
        os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="ascii"
    ) as file:
        file.write(json.dumps(item))
        file.flush()
        os.fsync(file.fileno())
    partial.replace(partial.with_suffix(_SUFFIX))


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


def sweep(folder: Path, seconds: float = 60) -> None:
    """Remove what killed hooks have left half written, and the marks of events that were handled."""
    for path in [*folder.glob("*.partial"), *folder.glob("*.handled")]:
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > seconds:
                path.unlink()


def _make(folder: Path) -> None:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
