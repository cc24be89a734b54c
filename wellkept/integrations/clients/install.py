"""Adding the server and its hooks to a client's configuration, and taking them out again."""

import codecs
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from wellkept.files import decode, replacing
from wellkept.integrations.clients import jsonc, locations
from wellkept.integrations.clients.hook_entries import EVENTS, with_hooks, without_hooks
from wellkept.integrations.clients.locations import Client
from wellkept.integrations.clients.server_entries import with_server, without_server
from wellkept.models.errors import InvalidInputError
from wellkept.models.folders import in_a_repository

Edit = Callable[[str], str]


@dataclass(frozen=True)
class FileChange:
    path: Path
    before: str
    after: str
    crlf: bool
    bom: bool

    def apply(self) -> Path | None:
        """Returns the backup, if there was a file."""
        backup = None
        if self.path.suffix == ".js" and not self.after:  # It was ours alone.
            self.path.unlink()
            return None
        if self.path.exists():
            # The file may hold other servers' keys, and git would not ignore its copy as it does the file.
            is_hidden = in_a_repository(self.path.parent)
            folder = self.path.parent / ".wellkept-backups" if is_hidden else self.path.parent
            names = (folder / f"{self.path.name}.wellkept-backup-{n}" for n in count(1))
            backup = next(name for name in names if not name.exists())
            try:
                if is_hidden:
                    folder.mkdir(exist_ok=True)
                    with replacing(folder / ".gitignore") as file:
                        file.write("*\n")
                shutil.copy2(self.path, backup)
            except OSError as error:
                raise InvalidInputError(f"{backup} cannot be written: {error.strerror}.") from None
        with replacing(self.path) as file:
            file.write(
                ("\ufeff" if self.bom else "") + self.after.replace("\n", "\r\n" if self.crlf else "\n")
            )
        return backup


def plan(
    client: Client, project: Path | None, env: Mapping[str, str], *, hooks: bool, undo: bool
) -> list[FileChange]:
    """What would change. Nothing is written, so one bad file stops them all."""
    if hooks and client not in EVENTS:
        raise InvalidInputError(f"--hooks: this client has none. They exist in {', '.join(EVENTS)}.")
    config = locations.server_file(client, project)
    add = partial(with_server, client=client, env=env, of_a_project=bool(project))
    server = partial(without_server, client=client) if undo else add
    edits: dict[Path, list[Edit]] = {config: [server]}
    if client in EVENTS and (hooks or undo):  # Gemini CLI has both in one file.
        edits.setdefault(locations.hooks_file(client, project), []).append(
            partial(without_hooks, client=client)
            if undo
            else partial(with_hooks, client=client, config=config)
        )
    changes = [_change(path, steps) for path, steps in edits.items()]
    return [change for change in changes if change.after != change.before]


def _change(path: Path, edits: list[Edit]) -> FileChange:
    is_json = path.suffix in (".json", ".jsonc")

    def edited(text: str) -> str:
        after = start = f"{text.rstrip()}\n{{}}\n".lstrip() if is_json and jsonc.is_empty(text) else text
        for edit in edits:
            after = edit(after)
        if is_json:
            jsonc.parse(after)
        return text if after == start else after

    try:
        content = path.read_bytes() if path.exists() else b""
        after = edited(before := decode(content, str(path)))
    except (OSError, ValueError, TypeError, RecursionError) as error:
        snippet = edited("").strip()
        advice = f"Add this to it yourself:\n{snippet}" if snippet else "Remove Wellkept's entries yourself."
        raise InvalidInputError(f"{path} was left alone, as it cannot be read: {error}. {advice}") from None
    return FileChange(path, before, after, b"\r\n" in content, content.startswith(codecs.BOM_UTF8))
