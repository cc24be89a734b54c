"""AgentScope's two lines cannot be installed together, so each is checked in an environment of its own."""

import os
import subprocess
import sys

import pytest
from helpers import ROOT, UV

LINES = {"v1": "agentscope==1.0.21", "v2": "agentscope==2.0.11"}


def run_with(line, *command):
    extras = [f"--with={name}" for name in (LINES[line], "greenlet", "openai", "pytest-asyncio")]
    lean = [
        "--isolated",
        "--no-dev",
        "--no-compile-bytecode",
    ]  # Compiling it all would take most of the time.
    done = subprocess.run(
        [UV, "run", "--quiet", *lean, "--python", sys.executable, *extras, "python", *command],
        cwd=ROOT,
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("line", LINES)
def test_the_real_package_works_with_a_scripted_model(line):
    assert " passed" in run_with(
        line,
        "-m",
        "pytest",
        "-o",
        "addopts=-q --tb=short --noconftest",
        f"tests/agentscope_lines/check_{line}.py",
    )


def test_the_example_runs(folder):
    assert "peanuts" in run_with("v1", "examples/agentscope_memory.py")
