"""Installed outside the checkout, with none of its pins, the server stores and recalls."""

import json
import os
import subprocess
import sys
import tomllib
import venv

import pytest
from helpers import ROOT, UV, Stdio

import wellkept


@pytest.mark.skipif(
    not os.environ.get("CI_HAS_EVERYTHING"), reason="installs twice from scratch; .ci/run does it"
)
@pytest.mark.parametrize(("installer", "source"), [("uvx", "wheel"), ("pip", "git")])
def test_an_installed_copy_serves_and_sets_a_client_up(folder, tmp_path, installer, source):
    origin = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", tmp_path], cwd=ROOT, check=True)
        origin = str(next(tmp_path.glob("*.whl")))
    command = [UV, "tool", "run", "--quiet", "--python", sys.executable, "--from", origin, "wellkept"]
    if installer == "pip":
        venv.create(tmp_path / "env", with_pip=True)
        pip = [tmp_path / "env/bin/pip", "install", "--quiet", "--no-compile"]
        subprocess.run([*pip, origin], cwd=tmp_path, check=True)
        command = [tmp_path / "env/bin/wellkept"]
    subprocess.run([*command, "install", "cursor", "--project"], cwd=tmp_path, check=True)
    entry = json.loads((tmp_path / ".cursor/mcp.json").read_text())["mcpServers"]["wellkept"]
    assert "archive-v" not in entry["command"]
    with Stdio([entry["command"], *entry["args"]], cwd=tmp_path) as server:
        server.call("remember_memory", query="How do I reset my PIN?", response="Ask.")
        assert server.call("resolve_memory", query="How can I reset my PIN?")["response"] == "Ask."
    if installer == "pip":
        page = "from wellkept.server import dashboard; assert b'Timeline' in dashboard.page().body"
        subprocess.run([tmp_path / "env/bin/python", "-c", page], cwd=tmp_path, check=True)


def test_the_version_and_the_name_are_the_same_everywhere():
    listing = json.loads((ROOT / "server.json").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    tag = listing["packages"][0]["identifier"].rpartition(":")[2]
    assert listing["version"] == tag == project["version"] == wellkept.__version__
    assert listing["name"] in (ROOT / "Dockerfile").read_text()
