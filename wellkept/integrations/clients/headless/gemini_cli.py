"""Gemini CLI always writes a transcript, so it gets a throw-away home with only the user's sign-in."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from wellkept import files
from wellkept.integrations.clients import jsonc
from wellkept.integrations.clients.headless.program import ROLE, Program, last_object
from wellkept.integrations.clients.locations import server_file
from wellkept.models.errors import ModelError

# Copies will do, since renewing Google's token leaves the old one good.
_SIGN_IN = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "installation_id")
_KEPT = ("security", "model", "modelConfigs", "billing", "privacy", "advanced")
_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "context": {"includeDirectoryTree": False, "memoryBoundaryMarkers": []},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
# It rewrites a prompt in which an @path exists. In an empty folder, only the folder itself does.
_THIS_FOLDER = re.compile(r'(?<!\\)@(?=["\\]*\.[./\\"]*+(?!\w))')


def ask(program: Program, prompt: str) -> str:
    try:
        return _ask(program, prompt, [])
    except ModelError as error:
        # It sends no tools as one tool that declares nothing, which some of Google's APIs refuse unread.
        if "tools[0].tool_type" not in str(error):
            raise
    return _ask(program, prompt, ["list_directory"])  # It can see only the empty folder.


def _ask(program: Program, prompt: str, tools: list[str]) -> str:
    real = server_file("gemini-cli", None)
    kept = {name: value for name, value in _read(real).items() if name in _KEPT}
    settings = kept | _SETTINGS | {"tools": {"core": tools}}
    own = program.write(".gemini/settings.json", json.dumps(settings)).parent
    for name in _SIGN_IN:
        if real.with_name(name).exists():
            shutil.copy(real.with_name(name), own)
    # Even an empty one ends the search, which would go on up into folders that others can write to.
    variables = [path for path in (real.with_name(".env"), real.parent.with_name(".env")) if path.is_file()]
    (own / ".env").write_bytes(variables[0].read_bytes() if variables else b"")
    done = program.run(
        *("--output-format=json", "--extensions=none", "--allowed-mcp-server-names=none"),
        prompt=_THIS_FOLDER.sub(r"\\@", prompt),
        GEMINI_CLI_HOME=str(program.folder),
        GEMINI_CLI_TRUST_WORKSPACE="true",
        GEMINI_SANDBOX="false",
        GEMINI_SYSTEM_MD=str(program.write("role.md", ROLE)),
        NO_BROWSER="true",
        # It leaves a report of each failure there, with the prompt in it.
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(program.folder)),
    )
    reply = last_object(done.stdout) or last_object(done.stderr)
    if done.returncode or "error" in reply or "response" not in reply:
        raise program.failure(done, reply.get("error", {}).get("message"))
    return str(reply["response"])


def _read(path: Path) -> dict[str, Any]:
    text = files.decode(path.read_bytes(), str(path)) if path.exists() else ""
    try:
        return {} if jsonc.is_empty(text) else dict(jsonc.parse(text))
    except (TypeError, ValueError) as error:
        raise ModelError(f"gemini-cli cannot read {path}: {error}") from None
