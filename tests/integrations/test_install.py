"""Setting a client up, in temporary home folders only."""

import ast
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest.mock import ANY

import pytest
from helpers import WELLKEPT, Stdio, run, run_json
from hypothesis import given, settings
from hypothesis import strategies as st

from wellkept import InvalidInputError
from wellkept.integrations.clients import environment, jsonc, locations
from wellkept.integrations.clients.environment import server_entry, server_environment
from wellkept.integrations.clients.install import plan

THEIRS = """{
\t// My servers. "wellkept": no
\t"servers": {
\t\t"other": {"url": "http://localhost/*x*/"} // keep me
\t},
\t/* more */ "inputs": [],
}
"""


def existing(client, content):
    (path := locations.server_file(client, None)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


# Where each client looks on Linux, and the key under which it lists servers.
PLACES = {
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "vscode": (".config/Code/User/mcp.json", "servers"),
    "claude-desktop": (".config/Claude/claude_desktop_config.json", "mcpServers"),
    "claude-code": (".claude.json", "mcpServers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "gemini-cli": (".gemini/settings.json", "mcpServers"),
    "windsurf": (".codeium/windsurf/mcp_config.json", "mcpServers"),
    "zed": (".config/zed/settings.json", "context_servers"),
}


@pytest.mark.parametrize("client", PLACES)
def test_the_installed_entry_starts_a_server_with_a_bare_path(home, folder, client):
    [path] = map(Path, run_json("install", client)["changed"])
    place, key = PLACES[client]
    entry = (tomllib if client == "codex" else json).loads(path.read_text("utf-8"))[key]["wellkept"]
    env = {"PATH": "", "WELLKEPT_DIR": ""} | entry["env"]
    with Stdio([entry["command"], *entry["args"]], **env) as server:
        server.call("remember_memory", query="Which port?", response="8080")
    assert (folder / "wellkept.db").exists()
    assert path == home / place or sys.platform != "linux"
    assert server_environment(path) == {
        "WELLKEPT_DIR": str(folder),
        "WELLKEPT_MODEL_DIR": ANY,
        "WELLKEPT_TIMEZONE": "UTC",
    }
    assert plan(client, None, entry["env"], hooks=False, undo=False) == []


@pytest.mark.parametrize(
    ("system", "folder", "zed"),
    [
        ("darwin", "Library/Application Support", ".config/zed"),
        ("win32", "AppData/Roaming", "AppData/Roaming/Zed"),
        ("linux", ".config", ".config/zed"),
    ],
)
def test_each_system_has_its_own_folder(tmp_path, monkeypatch, system, folder, zed):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    for name in ("XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(sys, "platform", system)
    assert locations.server_file("zed", None) == tmp_path / zed / "settings.json"
    assert locations.server_file("vscode", None) == tmp_path / folder / "Code/User/mcp.json"
    assert (
        locations.server_file("claude-desktop", None)
        == tmp_path / folder / "Claude/claude_desktop_config.json"
    )


def test_comments_and_other_entries_are_kept_and_undo_restores_every_byte(home):
    path = existing("vscode", original := THEIRS.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (
        '+\t\t"wellkept": {' in run("install", "vscode", "--dry-run").stdout and path.read_bytes() == original
    )
    run("install", "vscode")
    text = path.read_text("utf-8-sig")
    assert list(jsonc.parse(text)["servers"]) == ["other", "wellkept"] and "}, // keep me" in text
    assert next(path.parent.glob("*backup*")).read_bytes() == original
    run("install", "vscode", "--undo")
    assert path.read_bytes() == original


@pytest.mark.parametrize("broken", [b'{"mcpServers": {', b'{"mcpServers": []}', b"[]"])
def test_a_file_that_cannot_be_read_is_left_alone_and_the_snippet_printed(home, broken):
    path = existing("cursor", broken)
    done = run("install", "cursor", "--hooks")
    assert done.returncode == 1 and '"wellkept": {' in done.stderr
    assert (path.read_bytes(), list(path.parent.iterdir())) == (broken, [path])


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.sampled_from(["", " ", "\n", " // }, \n", ' /* " */ ']), min_size=7, max_size=7), st.data()
)
def test_any_member_can_be_put_and_removed_whatever_lies_between(gaps, data):
    text = '{}{{{}"a"{}: 1{},{}"b": {{}}{}{}}}{}'.format(
        *gaps[:6], data.draw(st.sampled_from(["", ","])), gaps[6]
    )
    name, value = data.draw(st.sampled_from("abc")), data.draw(st.sampled_from([None, {"x": ["//"]}]))
    changed = jsonc.put(text, [name], value)
    assert jsonc.parse(changed) == {
        k: v for k, v in ({"a": 1, "b": {}} | {name: value}).items() if v is not None
    }


def test_a_project_has_one_workspace_for_all_its_worktrees(home, monkeypatch):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (
        "init -q shop",
        "-C shop commit -q --allow-empty -m start",
        "-C shop worktree add -q ../fix",
    ):
        subprocess.run([*git, *command.split()], check=True)
    names = set()
    for folder in ("shop/src", "fix"):
        (home / folder).mkdir(exist_ok=True)
        monkeypatch.chdir(home / folder)
        run("install", "cursor", "--project")
        config = json.loads((home / folder.partition("/")[0] / ".cursor/mcp.json").read_text("utf-8"))
        names.add(config["mcpServers"]["wellkept"]["env"]["WELLKEPT_WORKSPACE"])
    assert [name[:5] for name in names] == ["shop-"]


def test_an_existing_entry_keeps_its_store_and_the_hooks_follow_it(home):
    arguments = ["run", "wellkept", "--data-dir", str(home / "mine"), "serve", "--toolsets", "personal"]
    path = existing(
        "cursor", json.dumps({"mcpServers": {"wellkept": {"args": arguments, "env": None}}}).encode()
    )
    run("personal", "record", "I live in Ghent.", "--data-dir", home / "mine")
    run("install", "cursor", "--hooks", WELLKEPT_DIR="")
    assert json.loads(path.read_text("utf-8"))["mcpServers"]["wellkept"]["args"][-2:] == arguments[-2:]
    assert "Ghent" in run("hook", "--config", path, input='{"hook_event_name": "sessionStart"}').stdout
    assert run("hook", "--tokens", "many").returncode == 0


def change(client, *, undo=False, **env):
    for step in plan(client, None, env, hooks=False, undo=undo):
        step.apply()


@pytest.mark.parametrize(
    "theirs",
    [
        '# Mine\nmodel = "x" # why\n\n[mcp_servers.other]\ncommand = "a"\n\n# Quick\n[profiles.q]\nx = 1\n',
        'mcp_servers.other.command = "a"\nmodel = "x"\n',
        'mcp_servers = { other = { command = "a" } }\n',
        "[projects.'C:\\code']\r\ntrust_level = 'trusted'\r\n# The end\r\n",
    ],
)
def test_codexs_file_keeps_its_comments_and_undo_restores_every_byte(home, theirs):
    path = existing("codex", theirs.encode())
    change("codex", WELLKEPT_WORKSPACE="one")
    change("codex", WELLKEPT_WORKSPACE="two", WELLKEPT_DIR="C:\\Zoë's")
    assert server_environment(path) == {"WELLKEPT_WORKSPACE": "two", "WELLKEPT_DIR": "C:\\Zoë's"}
    change("codex", undo=True)
    assert path.read_bytes() == theirs.encode()


def test_an_entry_that_the_user_wrote_for_codex_keeps_its_settings_and_what_follows_it(home):
    rest = "# For reviews\n[profiles.review]\nx = 1\n"
    ours = '[mcp_servers.wellkept]\ncommand = "old"\ntool_timeout_sec = 5 # enough\n\n'
    path = existing("codex", (ours + rest).encode())
    change("codex", WELLKEPT_WORKSPACE="one")
    assert "tool_timeout_sec = 5 # enough" in path.read_text("utf-8") and server_entry(path)["args"] == [
        "serve",
        "--toolsets",
        "core",
    ]
    change("codex", undo=True)
    assert path.read_text("utf-8") == rest


@pytest.mark.parametrize("broken", [b"[mcp_servers", b"mcp_servers = 3"])
def test_broken_toml_is_left_alone_and_the_table_printed(home, broken):
    existing("codex", broken)
    with pytest.raises(InvalidInputError, match=r"\[mcp_servers.wellkept\]"):
        change("codex")


def test_zeds_older_nested_entry_is_flattened_and_keeps_its_store(home):
    old = '{"path": "wellkept", "args": ["serve"], "env": {"WELLKEPT_DIR": "~/mine"}}'
    path = existing("zed", f'{{"context_servers": {{"wellkept": {{\n// Why\n"command": {old}}}}}}}'.encode())
    assert server_environment(path) == {"WELLKEPT_DIR": "~/mine"}
    change("zed")
    entry = jsonc.parse(text := path.read_text("utf-8"))["context_servers"]["wellkept"]
    assert (
        Path(entry["command"]).is_file() and entry["env"] == {"WELLKEPT_DIR": "~/mine"} and "// Why" in text
    )


def test_a_backup_in_a_repository_is_ignored_by_git(home):
    subprocess.run(["git", "init", "-q", root := home / "shop"], check=True)
    (root / ".gitignore").write_text(".mcp.json\n")
    (root / ".mcp.json").write_text(theirs := '{"mcpServers": {"other": {"env": {"KEY": "mine"}}}}')
    [planned] = plan("claude-code", root, {}, hooks=False, undo=False)
    assert planned.apply().read_text() == theirs
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=root, text=True) == "?? .gitignore\n"


def test_cursor_names_the_open_folder_and_with_none_open_there_is_no_project(home):
    change("cursor")
    given = server_entry(locations.server_file("cursor", None))["env"]["WELLKEPT_PROJECT"]
    (home / "shop").mkdir()
    for value, note in ((given.replace("${workspaceFolder}", str(home / "shop")), "one"), (given, "two")):
        with Stdio(WELLKEPT_PROJECT=value) as server:
            server.call("record_project_memory", content=[f"We deploy on day {note}."])
    assert "shop" in (listed := run("projects", "list").stdout) and "workspaceFolder" not in listed


@pytest.mark.parametrize("client", ["codex", "gemini-cli"])
def test_a_server_that_starts_in_the_open_folder_takes_it_though_it_is_no_repository(home, client):
    change(client)
    (home / "thesis").mkdir()
    with Stdio(
        cwd=home / "thesis", **server_entry(config := locations.server_file(client, None))["env"]
    ) as server:
        note = server.call("record_project_memory", content=["We cite in APA style."])["memories"][0]
    assert note["project"] == "thesis" and "WELLKEPT_PROJECT" not in server_environment(config)


def test_vs_code_names_the_open_folder_only_where_one_is_sure_to_be_open(home):
    [users], [projects] = (
        plan("vscode", root, {}, hooks=False, undo=False) for root in (None, home / "shop")
    )
    assert "${workspaceFolder}" in projects.after and "${workspaceFolder}" not in users.after


def test_a_hook_gets_the_variables_as_the_client_would_fill_them_in(home, monkeypatch):
    monkeypatch.setenv("TEAM", "billing")
    env = {"A": "${userHome}/x", "B": "${env:TEAM}", "C": "${UNSET_HERE:-y}", "D": 0}
    path = existing("vscode", json.dumps({"servers": {"wellkept": {"env": env}}}).encode("utf-8-sig"))
    assert server_environment(path) == {"A": f"{home}/x", "B": "billing", "C": "y", "D": "0"}


def test_what_every_hook_imports_needs_only_the_standard_library():
    for module in (environment, jsonc):
        for node in ast.walk(ast.parse(Path(module.__file__).read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                name = getattr(node, "module", node.names[0].name)
                assert name.partition(".")[0] in sys.stdlib_module_names or node.names[0].name == "jsonc"


def test_a_database_url_is_not_copied_and_the_user_is_told(home):
    done = run("install", "zed", WELLKEPT_DATABASE_URL="postgresql://ann:quux@localhost/team")
    assert "WELLKEPT_DATABASE_URL" in done.stderr
    assert "quux" not in done.stderr + locations.server_file("zed", None).read_text("utf-8")


def test_with_no_client_named_and_nobody_to_ask_it_only_lists_those_that_it_finds(home):
    assert "No client was found" in run("install", PATH="").stderr
    for name in (".codex", ".codeium/windsurf"):
        (home / name).mkdir(parents=True)
    assert "Found codex, windsurf." in run("install", PATH="").stdout and not any(home.rglob("*.*n"))
    changed = run_json("install", "--yes", "--hooks", PATH="")["changed"]
    assert [Path(path).name for path in changed] == ["config.toml", "hooks.json", "mcp_config.json"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_in_a_terminal_it_offers_each_client_and_says_what_hooks_keep_before_asking(home):
    for name in (".cursor", ".gemini"):
        (home / name).mkdir()
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"n\n\ny\n\n")
    env = os.environ | {"PATH": ""}
    shown = subprocess.check_output([*WELLKEPT, "install"], stdin=terminal, env=env, text=True, timeout=120)
    os.close(keyboard), os.close(terminal)
    assert shown.index("what you typed") < shown.index("Install hooks in gemini-cli?")
    assert not any((home / ".cursor").iterdir())
    settings = (home / ".gemini/settings.json").read_text("utf-8")
    assert json.loads(settings).keys() == {"mcpServers", "hooks"}
    assert "Turn that on?" in shown and "100000" not in settings, "learning is off unless asked for"
