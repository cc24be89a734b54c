"""Guidelines drawn from tool calls, with no LLM."""

import random

import pytest

from wellkept import InvalidInputError
from wellkept.language.errors import is_error


def guideline(memory, calls):
    memory.tools.record([{"tool_name": "fetch"} | call for call in calls])
    return memory.tools.guidelines(["fetch"])[0].text


def test_errors_are_grouped_with_what_cured_each(memory):
    calls = []
    for page in range(3):
        url = {"url": f"https://example.org/{page}"}
        calls += [{"input": url, "output": f"Error: timed out after {page + 5} seconds"}, {"input": url}]
        calls += [{"input": url | {"format": "pdf"}, "output": "Error: unsupported format"}] * 2
        calls += [{"input": url | {"format": "html"}, "output": "<p>"}]
    text = guideline(memory, calls)
    assert '"timed out after <n> seconds" (3×). Cured by sending the same call again (3×).' in text
    assert '(6×). Cured by giving format="html" in place of "pdf" (3×). A plain retry failed 3×.' in text
    assert 'A call that worked: {"url":"<url>","format":"html"}' in text


def test_values_that_go_with_failure_or_slowness_are_named(memory):
    calls = [
        {"input": {"mode": mode, "limit": limit}, "success": mode != "deep", "time_cost": limit / 10}
        for mode in ("deep", "quick", "plain")
        for limit in (5, 100) * 4
    ]
    text = guideline(memory, calls)
    assert 'With mode="deep", 8 of 8 calls failed; otherwise 0 of 16.' in text
    assert "With limit of 100 or more, calls usually took 10 s; otherwise 0.5 s." in text
    assert "at most 50, not <n>" in guideline(memory, [{"output": "Error: at most 50, not 70"}])


def test_chance_and_one_customers_retries_make_no_pattern(memory):
    chance = random.Random(4)
    calls = [
        {"input": {"user_id": f"u{n:05}", "mode": chance.choice("abcdef")}, "success": chance.random() < 0.8}
        for n in range(120)
    ]
    calls += [{"input": {"user_id": "u99999", "mode": "z"}, "success": False}] * 8
    assert "With " not in guideline(memory, calls)


def test_a_guideline_stays_short_and_its_history_bounded(memory):
    words = random.Random(1).choices(["alpha", "beta", "gamma", "delta", "of", "it"], k=9000)
    calls = [{"input": {"q": "x " * 5000}, "output": "Error: " + " ".join(words[n::300])} for n in range(300)]
    assert len(guideline(memory, calls).split()) <= 250
    assert len(memory.tools.calls("fetch")) == 200


def test_calls_with_no_arguments_and_identical_repeats_count(memory):
    assert guideline(memory, [{}, {}]).startswith("fetch: 2 of 2")
    assert guideline(memory, [{"success": False}]).startswith("fetch: 2 of 3")


def test_a_traceback_is_known_by_its_last_line(memory):
    trace = "Traceback (most recent call last):\n" + '  File "a.py", line 3\n' * 500 + "KeyError: 'city'"
    assert "\"KeyError: 'city'\" (1×)" in guideline(memory, [{"output": trace}])


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ('{"error": {"message": "no"}}', True),
        ({"exit_code": 2}, True),
        ("bash: foo: command not found", True),
        ('{"error": null, "rows": 0}', False),
        ("Error handling is covered in chapter 4", False),
        ("12 passed, 0 failed", False),
        ("404 Not Found", True),
        ("Request timed out", True),
        ('{"statusCode": 500}', True),
        ('{"exit_code": "0"}', False),
        ("error.log\nmain.py", False),
        ("Failed tests: 0, passed 12", False),
    ],
)
def test_an_error_is_told_from_a_result(output, failed):
    assert is_error(output) is failed


def test_a_cure_that_needs_another_tool_names_it(memory):
    edit = {"input": {"path": "a.py"}}
    calls = [edit | {"output": "Error: read the file first"}, {"tool_name": "Read", "output": "x"}, edit]
    assert "Cured by doing Read first, then the same call" in guideline(memory, calls)


def test_half_a_character_is_refused_by_name(memory):
    with pytest.raises(InvalidInputError, match="calls: is not valid unicode"):
        guideline(memory, [{"output": "x\ud83d"}])


def shell(command, output="ok", **fields):
    return {"tool_name": "Bash", "input": {"command": command}, "output": output} | fields


def test_each_program_has_a_guideline_in_each_project(memory):
    shop, blog = memory.in_project("shop"), memory.in_project("blog")
    rejected = shell("git add . && cargo fmt && git push", "Exit code 1\ngit: 'origin' refused the push")
    shop.tools.record([shell("cd api && uv run pytest -q"), rejected, shell("cargo build")])
    blog.tools.record([shell("python -m pytest", "Exit code 1\npython: No module named pytest")])
    tests, git, cargo = (one.text for one in shop.tools.guidelines(["pytest", "git", "cargo"]))
    assert tests.startswith("pytest: 1 of 1") and "`uv run pytest -q`" in tests
    assert "refused the push" in git and cargo.startswith("cargo: 1 of 1")
    assert "No module named pytest" in blog.tools.guidelines(["pytest"])[0].text


@pytest.mark.parametrize(
    ("command", "output", "success"),
    [
        ("grep -r TODO src", "Exit code 1", True),
        ("git log | grep fix", {"exit_code": 1, "stdout": ""}, True),
        ("git diff --quiet", "<returncode>1</returncode>\n<output>\n</output>", True),
        ("grep TODO gone.txt", "Exit code 2\ngrep: gone.txt: No such file or directory", False),
        ("bin/test", "Exit code 1", False),
    ],
)
def test_finding_nothing_is_no_error(memory, command, output, success):
    memory.tools.record([shell(command, output, success=False)])
    assert memory.tools.calls("Bash")[0].success is success


@pytest.mark.parametrize(
    "output",
    [
        "The user doesn't want to proceed with this tool use. The tool use was rejected.",
        "[Request interrupted by user for tool use]",
        "<tool_use_error>Sibling tool call errored</tool_use_error>",
        "Permission to use Bash with command rm -rf build has been denied.",
        "exec command rejected by user",
        "Exit code 130\n^C",
        {"stdout": "", "interrupted": True},
    ],
)
def test_a_call_that_was_denied_or_interrupted_is_not_counted(memory, output):
    assert memory.tools.record([shell("make", output, success=False)]).recorded == 0
    assert memory.count() == 0


def test_a_call_with_an_id_is_counted_once_even_after_it_has_left_the_log(memory):
    first = shell("make", call_id="toolu_01AbCdEfGh1234", session_id="monday")
    memory.tools.record([first, first, *[shell("make")] * 200])
    assert memory.tools.record([first | {"session_id": "resumed"}]).recorded == 0
    numbered = [shell("make", call_id="call_1", session_id=name) for name in ("one", "two", "two")]
    assert memory.tools.record(numbered).recorded == 2


def test_a_command_is_listed_with_its_own_count_and_only_if_its_exit_code_was_seen(memory):
    once = [shell(f"go test ./pkg{n}") for n in range(16)]
    memory.tools.record(
        [*[shell("go vet ./...")] * 2, *once, shell("go build | tail"), shell("go run . || true")]
    )
    assert memory.tools.guidelines(["go"])[0].text.endswith(
        "Commands that worked: `go test ./pkg15` (1×), `go vet ./...` (2×)."
    )


@pytest.mark.parametrize("hook_first", [True, False])
@pytest.mark.parametrize("spooled", [True, False])
def test_a_hook_with_no_id_and_the_transcript_report_one_call(memory, hook_first, spooled):
    def made(n, second, call_id):
        at = f"2026-03-02T09:0{n}:{second}Z"
        return shell("make", session_id="monday", create_time=at, call_id=call_id)

    hooked = [made(n, "30", f"{n:020}-77" if spooled else None) for n in range(3)]
    read = [made(n, "00", f"run-1772442000000-{n}") for n in range(4)]
    for calls in (hooked, read)[:: 1 if hook_first else -1]:
        for call in calls:
            memory.tools.record([call])
    assert memory.tools.record(read).recorded == 0
    assert len(memory.tools.calls("make")) == 4


def test_a_fork_repeats_calls_whose_ids_are_short(memory):
    calls = [shell("make", call_id=f"call_{n}", create_time=f"2026-03-02T09:0{n}:00Z") for n in range(3)]
    memory.tools.record([call | {"session_id": "first"} for call in calls[:2]])
    for new in (1, 0):
        assert memory.tools.record([call | {"session_id": "fork"} for call in calls]).recorded == new


def test_the_body_of_a_here_document_is_not_kept(memory):
    memory.tools.record([shell("cat > a.py <<'EOF'\nprint('quux')\nEOF\npython a.py")])
    assert memory.tools.calls("python")[0].input == {"command": "cat > a.py <<'EOF'\nEOF\npython a.py"}


@pytest.mark.parametrize("seed", range(8))
def test_no_number_in_a_calls_arguments_breaks_its_guideline(memory, seed):
    chance = random.Random(seed)
    odd = [2**1024, -(2**4000), 2**63, 2**63 - 1, -(2**63), 1.7e308, -1.7e308, 5e-324, -0.0, True, 0, 1, 2.5]
    odd += ["1e999", "NaN", "9" * 5000]

    def value():
        number = chance.choice(odd)
        return chance.choice([number, [number, chance.choice(odd)], {"inner": number}])

    def arguments():
        as_json = f'{{"n": {chance.choice(["1e999", "NaN", "-Infinity", "9" * 5000, "9" * 400])}}}'
        return as_json if chance.random() < 0.2 else {"n": value(), "mode": "a"}

    for count in range(10, 50, 10):
        calls = [
            {"input": arguments(), "output": chance.choice(["ok", f"Error: not {chance.choice(odd)}"])}
            | {
                "time_cost": chance.choice([0, 5e-324, 1, 1e12, 1e308]),
                "token_cost": chance.choice([1, 2**70]),
            }
            for _ in range(10)
        ]
        assert f" of {count} calls succeeded" in guideline(memory, calls)
