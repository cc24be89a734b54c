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
