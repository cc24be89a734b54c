"""Running git and ssh so that nothing which a repository supplies is run."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

# A repository's settings may name a program for each of these.
_HARMLESS = (
    "-c",
    "core.fsmonitor=false",
    "-c",
    "log.showSignature=false",
    "-c",
    "core.quotePath=false",
    "--no-pager",
)


def ask(program: str, arguments: Sequence[str], seconds: float, given: str = "") -> str:
    """What it prints. Raises an OSError if it is missing, or takes too long."""
    import subprocess

    try:
        done = subprocess.run(
            [_path_of(program), *arguments],
            input=os.fsencode(given),
            capture_output=True,
            env=_environment(),
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError(f"{program} gave no answer in {seconds:g} seconds") from None
    return os.fsdecode(done.stdout)


def git(root: Path, *arguments: str, seconds: float = 10, given: str = "") -> str:
    return ask("git", _in_checkout(root, arguments), seconds, given)


def git_fields(root: Path, *arguments: str) -> Iterator[str]:
    """What git prints between NULs, as it comes. Raises an OSError, in git's words, if it fails."""
    import subprocess
    import tempfile

    command = [str(_path_of("git")), *_in_checkout(root, arguments)]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, env=_environment()
        ) as process,
    ):
        try:
            rest = b""
            while process.stdout and (block := os.read(process.stdout.fileno(), 65_536)):
                *fields, rest = (rest + block).split(b"\0")
                yield from (field.decode(errors="replace") for field in fields)
            if process.wait():
                errors.seek(0)
                raise OSError(errors.read(300).decode(errors="replace").strip())
        finally:
            process.kill()


def _in_checkout(root: Path, arguments: Sequence[str]) -> list[str]:
    return ["-C", str(root), f"--git-dir={root / '.git'}", f"--work-tree={root}", *_HARMLESS, *arguments]


def _path_of(program: str) -> Path:
    """Not from the working folder, where Windows looks first: that may be the repository."""
    name = f"{program}.exe" if os.name == "nt" else program
    places = (Path(folder, name) for folder in os.get_exec_path())
    if not (path := next((one for one in places if one.is_absolute() and os.access(one, os.X_OK)), None)):
        raise FileNotFoundError(f"{program} is not on the PATH")
    return path


def _environment() -> dict[str, str]:
    # Git's own hooks set variables that point at another repository.
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
    }
    # A partial clone would fetch what it lacks, by a command of its own.
    return kept | {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
