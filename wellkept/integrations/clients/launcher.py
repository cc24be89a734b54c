"""The command by which a client starts this copy of Wellkept, and how to write it for a shell."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from importlib import metadata, util
from pathlib import Path

_EXTRAS = {"llm": "openai", "postgres": "psycopg"}  # Those that a server uses, by a module of each.
_PLAIN_WORD = re.compile(r"[\w-][\w:/.+@-]*|/[\w/.+-]*")


def launcher() -> list[str]:
    """An absolute command: clients started from a desktop have a bare PATH."""
    in_a_cache = any(part.startswith("archive-v") for part in Path(sys.prefix).parts)
    uv = os.environ.get("UV") or shutil.which("uv")
    if in_a_cache and uv and (requirement := _requirement()):  # uvx may delete this copy.
        python = f"{sys.version_info.major}.{sys.version_info.minor}"  # A newer one may lack wheels.
        options = ["--python", python, "--from", requirement]
        return [str(Path(uv).absolute()), "tool", "run", *options, "wellkept"]
    script = Path(sysconfig.get_path("scripts"), f"wellkept{sysconfig.get_config_var('EXE') or ''}")
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "wellkept"]


def _requirement() -> str | None:
    """What installs this same copy again, with its extras."""
    origin = json.loads(metadata.distribution("wellkept").read_text("direct_url.json") or "{}")
    if not origin:
        return None
    source = (
        f"git+{origin['url']}@{origin['vcs_info']['commit_id']}" if "vcs_info" in origin else origin["url"]
    )
    if "subdirectory" in origin:
        source += f"#subdirectory={origin['subdirectory']}"
    extras = [extra for extra, module in _EXTRAS.items() if util.find_spec(module)]
    return f"wellkept[{','.join(extras)}] @ {source}" if extras else str(source)


def command_line(words: Sequence[str]) -> str:
    """One line for the shell in which clients run hooks.

    On Windows that is PowerShell, Git Bash or cmd, by the client and its version. Plain words with forward
    slashes mean the same in all three. Anything else is written for PowerShell, which takes a quoted path
    for a mere string unless `&` comes first.
    """
    if str(sys.platform) != "win32":
        return shlex.join(words)
    words = [word.replace("\\", "/") for word in words]
    quoted = [word if _PLAIN_WORD.fullmatch(word) else _for_powershell(word) for word in words]
    return " ".join(words if quoted == words else ["&", *quoted])


def needs_powershell(line: str) -> bool:
    return line.startswith("& ")


def _for_powershell(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"  # It takes curly quotes for quotes too.
