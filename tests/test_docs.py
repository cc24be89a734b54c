"""The docs name everything that exists, and their examples run."""

import os
import re
import shlex
import subprocess
import sys
from urllib.parse import urljoin

import pytest
from helpers import ROOT, TOOLS, announced_link, fetch, http_server, run

from wellkept.cli.app import COMMANDS
from wellkept.models.settings import Settings, load_settings

PAGES = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def blocks(language):
    found = {name: re.findall(rf"```{language}\n(.*?)```", page, re.S) for name, page in PAGES.items()}
    return [pytest.param(code, id=name) for name, code in sorted(found.items()) if code]


def test_every_tool_argument_command_and_setting_is_documented():
    for name, tool in TOOLS.items():
        [row] = [line for line in PAGES["tools.md"].splitlines() if line.startswith(f"| `{name}`")]
        assert [arg for arg in tool.schema["properties"] if arg not in row] == ["workspace"], name
    assert COMMANDS.keys() <= set(re.findall(r"(?m)(?:^\| |`, )`(\w+)", PAGES["cli.md"]))
    assert [
        name for name in Settings.model_fields if f"WELLKEPT_{name.upper()}" not in PAGES["settings.md"]
    ] == []


def test_links_lead_somewhere():
    for name, page in PAGES.items():
        base = ROOT if name == "README.md" else ROOT / "docs"
        assert [
            link for link in re.findall(r"\]\((?!http)([^)#]+)", page) if not (base / link).exists()
        ] == []


@pytest.mark.parametrize("examples", blocks("python"))
def test_python_examples_run(folder, tmp_path, examples):
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(examples)], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    [page] = [page for page in PAGES.values() if examples[0] in page]
    for shown in re.findall(r"```text\n(.*?)```", page, re.S):
        assert shown in done.stdout


@pytest.mark.parametrize("sessions", blocks("console"))
def test_console_examples_print_what_the_docs_show(folder, tmp_path, monkeypatch, sessions):
    """In the docs, an ellipsis stands for whatever varies."""
    monkeypatch.chdir(tmp_path)
    home = dict.fromkeys(["HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"], str(tmp_path))
    for command, shown in re.findall(
        r"^\$ wellkept (.*)\n((?:[^$].*\n|\n)*?)(?=\$|\Z)", "".join(sessions), re.M
    ):
        done = run(*shlex.split(command), **home)
        assert done.returncode == 0, done.stderr
        pattern = ".*".join(map(re.escape, shown.strip().split("…")))
        assert re.fullmatch(pattern, done.stdout.strip(), re.S), f"{command}{os.linesep}{done.stdout}"


@pytest.mark.parametrize(
    ("name", "shown"),
    [("personal", "2025-03-01: I live in Ghent."), ("task", "static_url_path"), ("tool", "Cured by")],
)
def test_the_example_programs_run(folder, name, shown):
    assert shown in subprocess.check_output([sys.executable, ROOT / f"examples/{name}_memory.py"], text=True)


def test_the_reme_example_runs(folder):
    with http_server() as url:
        assert b"oolong" in subprocess.check_output([sys.executable, ROOT / "examples/reme_client.py", url])


@pytest.mark.parametrize("scripts", blocks("sh"))
def test_shell_examples_run(folder, tmp_path, monkeypatch, scripts):
    """Every line that calls wellkept. A server is started on a free port, and asked whether it is healthy."""
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("BROWSER", "true")
    for line in "".join(scripts).splitlines():
        words = shlex.split(line.removeprefix("uv run "), comments=True)
        if words[:1] == ["export"]:
            for assignment in words[1:]:
                monkeypatch.setenv(*assignment.split("=", 1))
            load_settings()
        elif words[:2] == ["wellkept", "ui"] or (words[:1] == ["wellkept"] and "--transport" in words):
            with announced_link(command=words[1:]) as link:
                sent = {"Authorization": f"Bearer {link.partition('#token=')[2]}"}
                assert fetch(urljoin(link, "/health"), **sent)[0] == 200
        elif words[:1] == ["wellkept"]:
            assert run(*words[1:]).returncode == 0, line
        else:  # These have tests of their own, or are the tests.
            assert words[0] in ("pytest", "npx"), line
