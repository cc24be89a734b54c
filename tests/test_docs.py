"""The docs name everything that exists, and their examples run."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from helpers import ROOT, TOOLS, http_server, run

from wellkept.cli import COMMANDS
from wellkept.models.settings import Settings

PAGES = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def blocks(language):
    found = {name: re.findall(rf"```{language}\n(.*?)```", page, re.S) for name, page in PAGES.items()}
    return [pytest.param(code, id=name) for name, code in sorted(found.items()) if code]


def test_every_tool_argument_command_and_setting_is_documented():
    for name, tool in TOOLS.items():
        [row] = [line for line in PAGES["tools.md"].splitlines() if line.startswith(f"| `{name}`")]
        assert [arg for arg in tool.schema["properties"] if arg not in row] == ["workspace"], name
    assert [name for name in COMMANDS if f"| `{name}" not in PAGES["cli.md"]] == []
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
