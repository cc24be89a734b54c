"""Reading what a command printed."""

import json
import time

import pytest

from wellkept.language.errors import is_error, telling_line
from wellkept.language.outputs import unwrap, was_stopped
from wellkept.language.shell import commands_in
from wellkept.language.signatures import signature, signatures_in

WRAPPINGS = [
    "Exit code {}\nsome text",
    "Error: Exit code {}\nsome text",
    "<returncode>{}</returncode>\n<output>\nsome text\n</output>",
    "Exit code: {}\nWall time: 0.2 seconds\nOutput:\nsome text",
    "Chunk ID: 4f\nProcess exited with code {}\nOriginal token count: 3\nOutput:\nsome text",
    "Command failed with exit code {}: some text",
    "some text\n[The command completed with exit code {}.]",
    "some text\n\nCommand exited with code {}",
    "some text\nexit status {}",
    "some text\nExit Code: {}\nSignal: (none)",
    '{{"output": "some text", "metadata": {{"exit_code": {}}}}}',
    '{{"stdout": "", "stderr": "some text", "returnCode": {}}}',
]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("code", [0, 2, -9])
def test_the_exit_code_is_read_from_its_wrapping(wrapping, code):
    assert unwrap(wrapping.format(code)) == (code, "some text")
    assert is_error(wrapping.format(code)) is bool(code)


def test_an_exit_code_that_a_text_only_mentions_is_not_the_calls():
    assert not is_error("The log says:\nExit code 1\nand then it recovered.")
    assert not was_stopped("The order was cancelled by user 7.")


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        (
            'Traceback (most recent call last):\n  File "a.py"\n    raise Error(x)\n',
            "app.NotReady: no apps",
            "\nbye",
        ),
        ("[lint] ERROR task failed\n", "cmd/main.go:9:2: declared and not used: x", "\n1 issues"),
        (
            "   Compiling shop v0.1.0\nwarning: unused error\n",
            "error[E0432]: unresolved import `tax`",
            "\n --> a.rs",
        ),
        (
            "npm ERR! code ERESOLVE\n",
            "npm ERR! ERESOLVE unable to resolve dependency tree",
            "\nnpm ERR! A log",
        ),
        (
            "$ tsc\n",
            "src/a.ts(3,1): error TS2304: Cannot find name 'x'.",
            "\nerror Command failed with exit code 2.",
        ),
        ("=== RUN   TestErrors\n", "--- FAIL: TestErrors (0.00s)", "\nFAIL\nFAIL\tshop/tax\t0.2s"),
        (
            "____ ERROR collecting a.py ____\nE   ",
            "ImportError: cannot import name 'tax'",
            "\n== 1 error in 1s ==",
        ),
        (
            "cc -o a a.c\n\x1b[31m",
            "/bin/sh: 1: cc: not found",
            "\x1b[0m\nmake: *** [Makefile:2: a] Error 127",
        ),
        ("", "Expected 3 but got 4", ""),
        ("", "", ""),
    ],
)
def test_the_telling_line_is_the_cause_and_not_the_summary(before, line, after):
    assert telling_line(f"Exit code 1\n{before}{line}{after}") == line
    assert telling_line(json.dumps({"exit_code": 1, "stderr": before + line + after})) == line


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("bash: line 1: jq: command not found", "zsh: command not found: jq", True),
        ("/usr/bin/python3: No module named yaml", "ModuleNotFoundError: No module named 'yaml'", True),
        ("Error: listen EADDRINUSE: in use :::3000", "Error: listen EADDRINUSE: in use :::8080", True),
        ("src/a.ts:3:1: bad thing in /tmp/a1/x", "lib/b.ts:90:4: bad thing in C:\\tmp\\y", True),
        ("fatal: unable to read e53647ba1f", "fatal: unable to read 082c2c4495", True),
        ("Cannot find module './gen/client'", "Cannot find module '../../gen/client'", True),
        ("Cannot find module './gen/client'", "Cannot find module './gen/server'", False),
        ("No module named 'yaml'", "No module named 'toml'", False),
        ("error TS2304: bad thing", "error TS2307: bad thing", False),
        ("unknown flag: --all", "unknown flag: --force", False),
    ],
)
def test_an_error_is_known_without_its_paths_numbers_and_ids(one, other, same):
    assert (signature(one) == signature(other) != "") is same


@pytest.mark.parametrize(
    ("script", "actions"),
    [
        ("cd a && CI=1 npx jest 2>&1 | tail -5; git -C b push", ["cd", "jest", "tail", "git push"]),
        ("cat > a.sh <<EOF\nrm -rf b\nEOF\nbash a.sh  # go; on", ["cat", "a.sh"]),
        ("""x="$(gh pr view -q '.a + ")"')" && npm run "test:unit" """, ["export", "npm run test:unit"]),
    ],
)
def test_a_script_is_read_as_its_commands(script, actions):
    assert [command.action for command in commands_in(script)] == actions


@pytest.mark.parametrize(
    ("script", "deciding"),
    [
        ("a && b;\n", "ab"),
        ("(a &&\n b) && c", "abc"),
        ("a && b | c", "ac"),
        ("a; b", "b"),
        ("a || true", ""),
        ("a || :", ""),
        ("(a) || (b && c)", ""),
        ("a &", ""),
        ("if a; then b; fi", ""),
    ],
)
def test_a_script_that_succeeds_speaks_only_for_some_of_its_commands(script, deciding):
    assert "".join(command.program for command in commands_in(script) if command.decides) == deciding


@pytest.mark.parametrize(
    "piece", ["a", "a.", "a/", "a: ", "$(", '"$(', "'", "<<A\n", "[a] ", " ", "\n", "{", "1"]
)
def test_repetitive_text_is_read_quickly(piece):
    text, started = piece * 50_000, time.process_time()
    is_error(text), was_stopped(text), signatures_in(text), commands_in(text)
    assert time.process_time() - started < 2
