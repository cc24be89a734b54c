"""Build the MCPB bundle for Claude Desktop. It needs Node, for the `mcpb` tool.

uv run scripts/build_bundle.py [dist/wellkept.mcpb]
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tomlkit

ROOT = Path(__file__).parent.parent
MCPB = "@anthropic-ai/mcpb@2.1.2"


def gather(folder: Path) -> None:
    shutil.copytree(ROOT / "wellkept", folder / "wellkept", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("bundle/manifest.json", "bundle/server.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    # The host installs from this file: the tested versions stay, and what only developers need goes.
    project = tomlkit.parse((ROOT / "pyproject.toml").read_text("utf-8")).unwrap()
    del project["dependency-groups"], project["project"]["optional-dependencies"]
    project["tool"] = {name: table for name, table in project["tool"].items() if name in ("uv", "hatch")}
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    project["project"]["requires-python"] = manifest["compatibility"]["runtimes"]["python"]
    (folder / "pyproject.toml").write_text(tomlkit.dumps(project), "utf-8")


def main(target: Path) -> None:
    if not (npx := shutil.which("npx")):
        sys.exit("npx was not found. Install Node.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        gather(Path(folder))
        for arguments in (["validate", Path(folder, "manifest.json")], ["pack", folder, target]):
            subprocess.run([npx, "-y", MCPB, *arguments], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute() if sys.argv[1:] else ROOT / "dist/wellkept.mcpb")
