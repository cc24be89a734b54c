"""Lessons drawn from runs, with no LLM."""

import itertools
import json

import pytest
from helpers import call, files_holding, run, run_json
from runs import a_return, step

from wellkept import InvalidInputError, Memory

SWAP = step("send_replacement", {"sku": "KT2041"}, {"ok": True})


def by_source(learnt):
    return {lesson.source: lesson for lesson in learnt.memories}


def test_a_success_gives_its_steps_without_retries_dead_ends_or_particulars(memory):
    lesson = by_source(memory.tasks.record(a_return(), 0.95))["steps"]
    assert lesson.when_to_use.startswith('When the user says "')
    assert "return the kettle that <name> bought in order <id>" in lesson.when_to_use
    assert lesson.content == 'Steps that worked:\n1. get_order\n2. refund (sku from get_order; to="voucher")'


def test_an_error_gives_the_change_that_got_past_it(memory):
    assert by_source(memory.tasks.record(a_return(), 0.95))["error"].content == (
        'refund failed with "order <id> was not paid by card". It went through on giving to="voucher" in '
        'place of "card". Sending the same call again did not help.'
    )


def test_a_cure_found_later_completes_the_warning(memory):
    [first] = memory.tasks.record(a_return()[:-2]).memories
    [second] = memory.tasks.record(a_return("5550123")).memories
    assert "never got past it" in first.content
    assert (second.id, second.support, "voucher" in second.content) == (first.id, 2, True)


def test_anthropic_messages_teach_the_same_as_openai_ones(memory):
    converted = []
    for message in a_return():
        if message.get("tool_calls"):
            function = message["tool_calls"][0]["function"]
            use = {"type": "tool_use", "id": "t", "name": function["name"]}
            converted.append(
                {"role": "assistant", "content": [use | {"input": json.loads(function["arguments"])}]}
            )
        elif message["role"] == "tool":
            text = message["content"]
            result = {"type": "tool_result", "tool_use_id": "t", "is_error": text.startswith("Error")}
            blocks = [{"type": "text", "text": text.removeprefix("Error: ")}]
            converted.append({"role": "user", "content": [result | {"content": blocks}]})
        else:
            converted.append(message)
    first, second = (memory.tasks.record(messages, 1).memories for messages in (a_return(), converted))
    assert [(lesson.id, 2) for lesson in first] == [(lesson.id, lesson.support) for lesson in second]


def test_another_customers_run_adds_support_and_no_lesson(memory):
    memory.tasks.record(a_return(), 1)
    assert [x.support for x in memory.tasks.record(a_return("5550123", "Bram"), 0.9).memories] == [2, 2]
    assert memory.count(kind="task") == 2


@pytest.mark.parametrize(("score", "outcome"), [(0.95, "success"), (0.6, "partial"), (0.2, "failure")])
def test_the_score_sets_the_outcome(memory, score, outcome):
    assert by_source(memory.tasks.record(a_return(), score))["steps"].outcome == outcome


@pytest.mark.parametrize("order", [1, -1])
def test_runs_of_one_task_are_compared_across_calls(memory, order):
    for messages, score in [(a_return(ending=SWAP), 0.2), (a_return(), 1)][::order]:
        learnt = memory.tasks.record(messages, score)
    content = by_source(learnt)["contrast"].content
    assert "Think twice before send_replacement" in content and "Only the better run called refund" in content
    assert memory.count(kind="task") == 3


def test_runs_for_different_customers_are_compared_only_if_the_task_is_named(memory):
    memory.tasks.record(a_return(ending=SWAP), 0.2)
    assert "contrast" not in by_source(memory.tasks.record(a_return("5550123"), 1))
    memory.tasks.record(a_return(ending=SWAP), 0.2, task="Take back a faulty appliance")
    named = memory.tasks.record(a_return("5550123"), 1, task="Take back a faulty appliance")
    assert "contrast" in by_source(named)


def test_a_chat_gives_its_problem_and_how_each_reply_was_taken(memory):
    turns = [
        "My Flask app returns 404 for every static file after deploying.",
        "Try clearing the browser cache first.",
        "Still the same error.",
        "Set `static_url_path` to match the nginx prefix. Let me know how it goes!",
        "That fixed it, thanks!",
        "Glad to hear it.",
    ]
    chat = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)]
    [lesson] = memory.tasks.record(chat, 1).memories
    assert "404 for every static file" in lesson.when_to_use
    assert lesson.content == (
        "A run that scored 1 ended with these replies:\n"
        '- "Try clearing the browser cache first." The user: "Still the same error."\n'
        '- "Set `static_url_path` to match the nginx prefix. Let me know how it goes!" '
        'The user: "That fixed it, thanks!"'
    )


def test_a_run_with_nothing_to_learn_stores_no_filler(memory):
    chat = [{"content": "Hello there!"}, {"role": "assistant", "content": "Hi! How can I help?"}]
    reply = call(memory, "record_task_trajectory", messages=chat, score=1)
    assert (reply["memories"], memory.count()) == ([], 0)
    assert "no lesson was stored" in reply["warnings"][0]


@pytest.mark.parametrize(
    ("arguments", "named"), [({"messages": a_return(), "score": 95}, "score"), ({}, "Give")]
)
def test_bad_input_is_named_and_stores_nothing(memory, arguments, named):
    with pytest.raises(InvalidInputError, match=named):
        call(memory, "record_task_trajectory", **arguments)
    assert memory.count() == 0


def test_retrieval_reads_messages_marks_warnings_and_ignores_strangers(memory):
    memory.tasks.record(a_return(), 1)
    advice = memory.tasks.retrieve(messages=[{"content": "I want to send back the toaster I ordered."}])
    assert "### Worked\n> When the user" in advice.prompt_context
    assert "### Warning\n> Before calling refund" in advice.prompt_context
    assert memory.tasks.retrieve("Prove that the square root of two is irrational").prompt_context == ""


def test_score_and_utility_rank_and_what_seldom_helps_is_pruned(memory):
    def teach(content, score):
        lesson = {"when_to_use": "When a deploy hangs", "content": content}
        return memory.tasks.record(score=score, lessons=[lesson]).memories[0].id

    def best():
        return memory.tasks.retrieve("the deploy hangs").memories[0].id

    high, low = teach("Restart runner A.", 1), teach("Restart runner B.", 0.1)
    assert best() == high
    for _ in range(5):
        memory.report_outcome([high], False)
        memory.report_outcome([low], True)
    assert best() == low
    assert (call(memory, "prune_task_memory", dry_run=True)["pruned_count"], memory.count()) == (1, 2)
    assert [lesson.id for lesson in memory.tasks.prune()] == [high]
    assert [entry.id for entry in memory.list()] == [low]


def test_forgetting_a_lesson_erases_what_was_kept_of_its_run(folder):
    with Memory() as memory:
        for lesson in memory.tasks.record(a_return(), 1, task="Return a quuxkettle").memories:
            memory.erase(lesson.id)
    assert files_holding(folder, "quuxkettle") == []


def test_the_commands_learn_recall_and_count_a_runs_calls(folder, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"messages": a_return()}), "utf-16")
    learnt = run_json("tasks", "record", "--messages", tmp_path / "run.json", "--score", "1")
    assert "Steps that worked" in run("tasks", "recall", "return a kettle").stdout
    run("tools", "record", "-", input='{"tool_name": "refund"}')
    assert run("tools", "guidelines", "refund").stdout.startswith("refund: 2 of 4 calls succeeded")
    run("outcome", learnt["memories"][0]["id"], "--no-helpful")
    assert run("tasks", "prune", "--min-uses", "1").stdout.endswith("1 erased\n")


def shell(request, *commands):
    calls = [
        step("Bash", {"command": c, "description": f"Step {n}"}, out) for n, (c, out) in enumerate(commands)
    ]
    return [{"content": f"<system-reminder>Be brief.</system-reminder>{request}"}, *itertools.chain(*calls)]


def test_a_command_is_cured_by_the_same_program_and_what_came_between(memory):
    missing = "ModuleNotFoundError: No module named 'yaml'"
    commands = [
        ("pytest", missing),
        ("ls /home/odile", "a"),
        ("pip install pyyaml", "ok"),
        ("pytest", "passed"),
    ]
    lessons = by_source(memory.tasks.record(shell("Fix CI", *commands), 1))
    assert "run `pip install pyyaml`, then the same command again" in lessons["error"].content
    assert lessons["steps"].when_to_use == 'When the user says "Fix CI"'
    assert lessons["steps"].content.endswith("1. `ls ~`\n2. `pip install pyyaml`\n3. `pytest`")


def test_different_commands_are_different_lessons_and_can_be_contrasted(memory):
    for target, command in (("staging", "kubectl apply -f web.yaml"), ("production", "helm upgrade web")):
        memory.tasks.record(shell(f"Deploy the web app to the {target} cluster", (command, "ok")), 1)
    assert memory.count(kind="task") == 2
    for first, score in (("pg_dump app", 0.95), ("dropdb app", 0.2)):
        commands = [(first, "ok"), ("alembic upgrade head", "ok")]
        learnt = memory.tasks.record(shell("Go on", *commands), score, task="Migrate the database")
    assert "Think twice before `dropdb app`" in by_source(learnt)["contrast"].content


def test_the_system_prompt_is_copied_into_no_lesson(folder):
    rules = {"role": "system", "content": "You must never send a replacement for an opened quuxkettle."}
    with Memory() as memory:
        assert memory.tasks.record([rules, *a_return(ending=SWAP)[1:]], 0).memories
    assert files_holding(folder, "quuxkettle") == []


def talk(*turns):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)]


def test_another_request_of_the_same_customer_is_another_task(memory):
    memory.tasks.record(a_return(), 1)
    other = talk(
        "Hi! I'd like to ask about the kettle that I bought in order 7731904.",
        "What about it?",
        "The invoice shows my old address, and my accountant needs a corrected copy with a tax number.",
    )
    learnt = memory.tasks.record([*other, *step("send_invoice", {"order_id": "7731904"}, {"ok": True})], 0)
    assert list(by_source(learnt)) == ["steps"]


@pytest.mark.parametrize("score", [0, 1])
def test_runs_of_a_task_that_end_alike_share_a_lesson_whatever_they_looked_up(memory, score):
    [first] = memory.tasks.record(a_return(ending=SWAP), score).memories
    detour = [*step("get_stock", {"sku": "KT2041"}, {"left": 3}), *SWAP]
    [second] = memory.tasks.record(a_return(ending=detour), score).memories
    assert (second.id, second.support) == (first.id, 2)


def test_a_failed_run_is_no_warrant_for_an_argument_that_overrode_an_error(memory):
    refused = step("close_account", {"id": "A7731"}, "Error: the account has a balance")
    run = [*talk("Close my account"), *refused, *step("close_account", {"id": "A7731", "force": True}, "ok")]
    assert "That run scored 0" in by_source(memory.tasks.record(run, 0))["error"].content


def test_a_test_runner_that_ends_in_failures_has_failed(memory):
    output = "=== session starts ===\nFAILED test_b.py::test_x - AssertionError\n=== 1 failed in 0.2s ==="
    report = "Daily report\n3 failed logins were blocked"
    memory.tasks.record(shell("Fix CI", ("pytest", output), ("cat report", report)), 0)
    assert [call.success for call in memory.tools.calls("Bash")] == [False, True]


@pytest.mark.parametrize(
    ("tool", "arguments", "changes"),
    [
        ("bash", {"command": "ls build && rm -rf build"}, True),
        ("bash", {"command": "find . -name '*.pyc' -delete"}, True),
        ("bash", {"command": "cd src && grep -r 'a|b > c' . 2>/dev/null | head"}, False),
        ("bash", {"command": "kubectl get pods | jq ."}, False),
        ("bash", {"command": "ls\nrm -rf build"}, True),
        ("bash", {"command": "find . -name '*.pyc' | xargs rm"}, True),
        ("query", {"sql": "DELETE FROM users WHERE copy"}, True),
        ("query", {"sql": "SELECT 1"}, False),
        ("add_to_list", {}, True),
        ("check_in", {}, True),
        ("get_update", {}, False),
    ],
)
def test_a_lesson_says_that_nothing_changed_only_if_no_call_could_have(memory, tool, arguments, changes):
    lessons = memory.tasks.record([*talk("Tidy up"), *step(tool, arguments, "ok")], 1).memories
    assert any("nothing was changed" not in lesson.content for lesson in lessons) == changes


@pytest.mark.parametrize(
    ("worse", "better", "finding"),
    [
        (["git push --force"], ["git push", "git push --tags"], "Think twice before `git push --force`"),
        (["git push", "pytest"], ["pytest", "git push"], "Call pytest before git push"),
    ],
)
def test_a_contrast_names_the_option_or_the_order_that_differed(memory, worse, better, finding):
    for commands, score in ((worse, 0), (better, 1)):
        learnt = memory.tasks.record(shell("Go on", *((c, "ok") for c in commands)), score, task="Publish it")
    assert finding in by_source(learnt)["contrast"].content


def test_a_failure_is_laid_on_the_call_that_never_worked(memory):
    assert "never got refund to go" in by_source(memory.tasks.record(a_return()[:-2], 0))["steps"].content


def test_people_named_in_a_request_or_an_error_are_left_out(memory):
    locked = step("reset_password", {}, "Error: the account is locked by Fiona Gallagher")
    run = [*talk("Please reset the password for my colleague Rajesh Kumar."), *locked]
    told = memory.tasks.record([*run, *step("unlock", {}, "ok")], 1).model_dump_json()
    assert "locked by <name>" in told and "Rajesh" not in told
