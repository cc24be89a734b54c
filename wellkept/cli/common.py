"""The options and the output that commands share."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter
from pydantic_core import to_jsonable_python

from wellkept.files import decode, json_values
from wellkept.integrations.clients.folders import in_the_working_project
from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models.errors import InvalidInputError, StoreError
from wellkept.models.folders import expand
from wellkept.models.settings import Settings, load_settings

Flag = Annotated[bool, Parameter(negative="")]
Listed = Annotated[list[str] | None, Parameter(negative="")]
File = Annotated[str | None, Parameter(allow_leading_hyphen=True)]  # - is standard input.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class StoreOptions:
    data_dir: str | None = None
    "The store's folder. Default: WELLKEPT_DIR, else a per-user folder."
    workspace: str | None = None
    "Default: WELLKEPT_WORKSPACE, else `default`."

    def settings(self) -> Settings:
        for option, value in (("--data-dir", self.data_dir), ("--workspace", self.workspace)):
            if value is not None and not value.strip():  # An unset shell variable must not pick the default.
                raise InvalidInputError(f"{option}: must not be blank.")
        if self.data_dir and os.environ.get("WELLKEPT_DATABASE_URL"):
            print(
                "warning: --data-dir is used in place of WELLKEPT_DATABASE_URL and its tokens.",
                file=sys.stderr,
            )
        return load_settings(dir=expand(self.data_dir).absolute() if self.data_dir else None)

    @contextmanager
    def open(self) -> Iterator[Memory]:
        with Memory(settings=self.settings(), workspace=self.workspace, role="command") as memory:
            with suppress(StoreError):  # It waits in the spool for the next try.
                memory.read_spool()
            yield in_the_working_project(memory).as_author("cli")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Options(StoreOptions):
    json: Flag = False
    "Print the result as JSON."

    def show(self, result: Any, lines: Iterable[str], warnings: Iterable[str] = ()) -> None:
        show(self.json, result, lines, warnings)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ProjectOptions(Options):
    project: str | None = None
    "A path or a name, or * for all. Default: WELLKEPT_PROJECT, else the repository that you are in."

    @contextmanager
    def open(self) -> Iterator[Memory]:
        if self.project is not None and not self.project.strip():
            raise InvalidInputError("--project: must not be blank.")
        with super().open() as memory:
            yield memory.in_project(self.project) if self.project else memory


DEFAULTS = Options()
IN_PROJECT = ProjectOptions()


def show(as_json: bool, result: Any, lines: Iterable[str], warnings: Iterable[str] = ()) -> None:
    """Results go to stdout and warnings to stderr. Stored text cannot send codes to the terminal."""
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if as_json:
        print(json.dumps(to_jsonable_python(result), indent=2, ensure_ascii=False))
        return
    for line in lines:
        print(_CONTROLS.sub("\N{REPLACEMENT CHARACTER}", line.replace("\r\n", "\n")))
    sys.stdout.flush()  # Progress must show in a log too.


def agrees(question: str, *, default: bool) -> bool:
    try:
        answer = input(f"{question} [{'Y/n' if default else 'y/N'}] ").strip().lower()
    except EOFError:
        raise InvalidInputError("There was no answer, so nothing was changed.") from None
    return answer in ("y", "yes") if answer else default


def one_line(*texts: str, size: int = 160) -> str:
    return " → ".join(shorten(" ".join(text[: 2 * size].split()), size) for text in texts if text)


def split_commas(values: list[str] | None) -> list[str] | None:
    return [part for value in values or () for part in value.split(",")] or None


def read_bytes(path: str) -> bytes:
    """A file, or standard input for -."""
    try:
        return sys.stdin.buffer.read() if path == "-" else expand(path).read_bytes()
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from None


def read_objects(path: str, key: str) -> list[Any]:
    """The objects in a JSON or JSON Lines file, which may be wrapped in one object under `key`."""
    values = [value for _, value in json_values(decode(read_bytes(path), path), path)]
    wrapped = values[0].get(key) if len(values) == 1 and isinstance(values[0], dict) else None
    return wrapped if isinstance(wrapped, list) else values


@contextmanager
def progress_bar(label: str, *, quiet: bool) -> Iterator[Callable[[int, int], None]]:
    """On stderr, if that is a terminal. What it yields takes the number done and the total."""
    from tqdm import tqdm

    with tqdm(desc=label, unit="", disable=quiet or None, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
