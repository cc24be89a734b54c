"""Each way to install Wellkept works outside the checkout, and each platform has wheels for it."""

import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import ROOT, UV, Stdio, home_variables
from scripted_llm import scripted_llm
from transcripts import a_days_work, claude_code, write

import wellkept

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PYTHONS = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["project"]["classifiers"]))
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
]
OLDEST_MAC = {"MACOSX_DEPLOYMENT_TARGET": "13.0"}
installs = pytest.mark.skipif(
    not os.environ.get("CI_HAS_EVERYTHING"), reason="resolves or installs from scratch; .ci/run does it"
)


def uv(*arguments, cwd=ROOT, input=None, **env):
    command = [UV, "--quiet", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, input=input, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_stores_and_recalls(server):
    server.call("remember_memory", query="How do I reset my PIN?", response="Ask.")
    assert server.call("resolve_memory", query="How can I reset my PIN?")["response"] == "Ask."


def assert_has_wheels(chosen, platform, python):
    """Installers choose versions without regard to wheels, so the choice comes first and this check after."""
    # uv would hold that line against the Python that runs the tests.
    chosen.write_text(re.sub(r"(?m)^requires-python = .*", "", chosen.read_text("utf-8")), "utf-8")
    trial = ["pip", "install", "--dry-run", "--offline", "--python", sys.executable, "--target", "empty"]
    there = ["--python-platform", platform, "--python-version", python, "--only-binary=:all:"]
    uv(*trial, *there, "--requirement", chosen, cwd=chosen.parent, **OLDEST_MAC)


@installs
@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_clone_installs_without_a_compiler(tmp_path, platform):
    uv("export", "--no-emit-project", "--output-file", tmp_path / "pylock.toml")
    for python in PYTHONS:
        assert_has_wheels(tmp_path / "pylock.toml", platform, python)


@installs
def test_a_wheel_or_a_git_url_installs_without_a_compiler(tmp_path):
    """Neither has the clone's pins. Resolving is slow, so the platforms take the Pythons in turn."""

    def check(platform, python):
        chosen = tmp_path / platform / python / "pylock.toml"
        there = ["--python-platform", platform, "--python-version", python, "--output-file", chosen]
        extras = ["--extra=llm", "--extra=postgres"]
        uv("pip", "compile", ROOT / "pyproject.toml", *extras, *there, cwd=tmp_path, **OLDEST_MAC)
        assert_has_wheels(chosen, platform, python)

    with ThreadPoolExecutor(len(PLATFORMS)) as pool:  # It is mostly waiting.
        list(pool.map(check, PLATFORMS, itertools.cycle(PYTHONS)))


@installs
@pytest.mark.parametrize(("installer", "source"), [("uvx", "wheel"), ("pip", "git")])
def test_an_installed_copy_serves_and_sets_a_client_up(folder, tmp_path, installer, source):
    origin = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        uv("build", "--wheel", "--out-dir", tmp_path)
        origin = f"wellkept[llm] @ {next(tmp_path.glob('*.whl')).as_uri()}"
    command = [UV, "tool", "run", "--quiet", "--python", sys.executable, "--from", origin, "wellkept"]
    if installer == "pip":
        venv.create(tmp_path / "env", with_pip=True)
        pip = [tmp_path / "env/bin/pip", "install", "--quiet", "--no-compile"]
        subprocess.run([*pip, origin], cwd=tmp_path, check=True)
        command = [tmp_path / "env/bin/wellkept"]
    cache = subprocess.check_output([UV, "cache", "dir"], text=True).strip()
    env = os.environ | home_variables(tmp_path / "home") | {"UV_CACHE_DIR": cache}
    subprocess.run([*command, "install", "cursor", "--project"], cwd=tmp_path, env=env, check=True)
    entry = json.loads((tmp_path / ".cursor/mcp.json").read_text())["mcpServers"]["wellkept"]
    assert "archive-v" not in entry["command"]
    with scripted_llm() as llm:
        settings = {"WELLKEPT_LLM_BASE_URL": llm.url, "WELLKEPT_LLM_MODEL": "m"}
        with Stdio([entry["command"], *entry["args"]], cwd=tmp_path, **settings) as server:
            assert_stores_and_recalls(server)
            server.call("record_personal_memory", messages=[{"role": "user", "content": "I live in Oslo."}])
    assert bool(llm.requests) == ("[llm]" in origin), "the extras were not kept"
    transcript = write(
        tmp_path / "a.jsonl", claude_code("a", tmp_path / "shop", a_days_work(tmp_path / "shop"))
    )
    subprocess.run([*command, "import", transcript, "--wait"], cwd=tmp_path, env=env, check=True)
    start = json.dumps({"hook_event_name": "SessionStart", "cwd": str(tmp_path / "shop")})
    briefing = subprocess.check_output([*command, "hook"], input=start, cwd=tmp_path, env=env, text=True)
    assert "expired cards" in briefing and "### Overheard" in briefing, (
        "a suggestion needs the trained readers"
    )
    if installer == "pip":
        page = "from wellkept.server import dashboard; assert dashboard.is_static('/ui/static/app.js')"
        subprocess.run([tmp_path / "env/bin/python", "-c", page], cwd=tmp_path, check=True)


@installs
def test_the_bundle_is_valid_and_serves_when_started_as_its_manifest_says(folder, tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/build_bundle.py", tmp_path / "a.mcpb"], check=True)
    with zipfile.ZipFile(tmp_path / "a.mcpb") as bundle:
        bundle.extractall(unpacked := tmp_path / "unpacked")
    start = json.loads((unpacked / "manifest.json").read_text())["server"]["mcp_config"]
    arguments = [word.replace("${__dirname}", str(unpacked)) for word in start["args"]]
    with Stdio([start["command"], *arguments], cwd=tmp_path, UV_COMPILE_BYTECODE="0") as server:
        assert_stores_and_recalls(server)
    assert not list(unpacked.glob(".venv/**/site-packages/pytest"))


@installs
def test_the_images_install_step_takes_the_tested_versions(tmp_path):
    """It runs without Docker, on the files that the image is given."""
    [step] = re.findall(r"RUN uv (sync .*)", (ROOT / "Dockerfile").read_text())
    for name in re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text()):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    uv(*shlex.split(step), cwd=tmp_path, UV_COMPILE_BYTECODE="0")
    shutil.rmtree(tmp_path / "wellkept")
    installed = uv("pip", "freeze", "--python", tmp_path / ".venv", cwd=tmp_path).split("\n")
    pins = {pin.partition(" ")[0] for pin in PROJECT["tool"]["uv"]["constraint-dependencies"]}
    assert [line for line in installed if "==" in line and line not in pins] == []
    subprocess.run(
        [tmp_path / ".venv/bin/python", "-c", "import wellkept, openai, psycopg"], cwd=tmp_path, check=True
    )


def test_the_version_and_the_name_are_the_same_everywhere():
    listing = json.loads((ROOT / "server.json").read_text())
    manifest = json.loads((ROOT / "bundle/manifest.json").read_text())
    tag = listing["packages"][0]["identifier"].rpartition(":")[2]
    versions = {listing["version"], tag, manifest["version"], PROJECT["project"]["version"]}
    for plugin in [*ROOT.glob(".*-plugin/plugin.json"), ROOT / "gemini-extension.json"]:
        versions.add(json.loads(plugin.read_text())["version"])
    assert versions == {wellkept.__version__}
    assert listing["name"] in (ROOT / "Dockerfile").read_text()
