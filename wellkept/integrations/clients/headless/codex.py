"""Codex has no one switch for its tools, so each source of them is turned off."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wellkept import files
from wellkept.integrations.clients.headless.program import ROLE, Program, last_object
from wellkept.integrations.clients.locations import server_file
from wellkept.models.errors import ModelError

_FEATURES = """
    apps browser_use code_mode code_mode_only computer_use goals hooks image_generation memories
    multi_agent_v2 plugins request_permissions_tool shell_snapshot shell_tool sleep_tool
    standalone_web_search token_budget tool_suggest unbounded_connection_retries unified_exec view_image
"""
_SETTINGS = (
    *(f"features.{name}=false" for name in _FEATURES.split()),
    "agents.enabled=false",
    "approval_policy=never",
    "developer_instructions=''",
    "include_collaboration_mode_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "notify=[]",
    "project_doc_max_bytes=0",
    "sandbox_mode=read-only",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
    "web_search=disabled",
)
# The catalogue of models gives each one tools that no setting takes away.
_WITHOUT_TOOLS: dict[str, Any] = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "supports_search_tool": False,
    "tool_mode": None,
}
_RULES = ("AGENTS.md", "AGENTS.override.md")
_SKILL = re.compile(r"\$([\w:-]{1,64})", re.ASCII)  # A mention loads the skill, unless it is off by name.


def ask(program: Program, prompt: str) -> str:
    config_file = server_file("codex", None).absolute()
    config = _read(config_file)
    servers = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in config.get("mcp_servers", {}))
    skills = ",".join(f"{{name='{name}',enabled=false}}" for name in set(_SKILL.findall(prompt)))
    settings = (
        *_SETTINGS,
        f"mcp_servers={{{servers}}}",
        f"skills.config=[{skills}]",
        f"model_catalog_json={_catalogue(program)}",
        f"model_instructions_file={program.write('role.md', ROLE)}",
    )
    answer = program.write("answer", "")
    with _home_without_rules(config_file.parent, program.folder / "home", config) as home:
        done = program.run(
            *("exec", "--ephemeral", "--skip-git-repo-check", "--json", f"--output-last-message={answer}"),
            *(f"--config={setting}" for setting in settings),
            "-",
            prompt=prompt,
            **({"CODEX_HOME": str(home)} if home else {}),
        )
    if done.returncode:
        raise program.failure(done, last_object(done.stdout).get("error", {}).get("message"))
    return answer.read_text(encoding="utf-8")


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(files.decode(path.read_bytes(), str(path))) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise ModelError(f"codex cannot read {path}: {error}") from None


def _catalogue(program: Program) -> Path:
    done = program.run("debug", "models")
    if not (models := last_object(done.stdout).get("models")):
        raise program.failure(done)
    return program.write("models.json", json.dumps({"models": [one | _WITHOUT_TOOLS for one in models]}))


@contextmanager
def _home_without_rules(real: Path, mirror: Path, config: dict[str, Any]) -> Iterator[Path | None]:
    """Codex always loads the rules in its home folder, so it gets a folder of links to all the rest.

    A copy would not do, since renewing a sign-in spends the old one. A sign-in in the keyring belongs to
    the real folder's path, and Windows may allow no links: then the real folder must serve.
    """
    in_a_file = config.get("cli_auth_credentials_store", "file") == "file"
    if not (in_a_file and any((real / name).exists() for name in _RULES) and _linked(real, mirror)):
        yield None
        return
    try:
        yield mirror
    finally:
        if (renewed := mirror / "auth.json").exists() and not renewed.is_symlink():
            (real / "auth.json").write_bytes(renewed.read_bytes())


def _linked(real: Path, mirror: Path) -> bool:
    mirror.mkdir()
    try:
        for entry in real.iterdir():
            # Its databases stay behind, and so do the transcripts, which it would index again.
            if entry.name not in _RULES and ".sqlite" not in entry.name and "sessions" not in entry.name:
                (mirror / entry.name).symlink_to(entry, entry.is_dir())
    except OSError:
        return False
    return True
