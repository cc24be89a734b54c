"""The message log, with MetaGPT's operations."""

import pytest
from helpers import call, files_holding, run, run_json

from wellkept import Memory, Message


class WriteCode:
    pass


def contents(messages):
    return [message.content for message in messages]


@pytest.fixture
def log(memory):
    log = memory.short_term("team")
    log.add(Message(id="a", content="Build a game", sent_from="boss", send_to={"coder"}, cause_by="Ask"))
    log.add({"id": "b", "role": "assistant", "content": "def Game(): ...", "cause_by": WriteCode})
    log.add(
        {"id": "c", "content": "100% done_?", "sent_from": "coder", "send_to": "tester", "cause_by": "Ask"}
    )
    return log


def test_reading_by_count_role_content_action_and_position(log):
    assert (log.count(), [m.id for m in log.get()], [m.id for m in log.get(2)]) == (
        3,
        ["a", "b", "c"],
        ["b", "c"],
    )
    assert (
        [m.id for m in log.get_by_role("assistant")]
        == [m.id for m in log.get_by_action(WriteCode())]
        == ["b"]
    )
    assert [m.id for m in log.get_by_content("game")] == ["a"]
    assert [m.id for m in log.try_remember("%")] == ["c"]
    assert [m.id for m in log.get_by_actions([WriteCode, "Ask"])] == ["b", "a", "c"]
    assert [m and m.id for m in map(log.get_by_position, (0, -1, 3, -4))] == ["a", "c", None, None]


def test_agents_that_share_a_thread_read_what_is_sent_to_them(memory, log):
    reply = call(memory, "get_messages", thread="team", send_to="tester")
    assert [message["id"] for message in reply["messages"]] == ["b", "c"]
    assert [message.id for message in log.get(1, sent_from="boss")] == ["a"]
    assert memory.short_term("other").get() == memory.in_workspace("elsewhere").short_term("team").get() == []


def test_only_a_message_equal_in_every_field_is_skipped(memory, log):
    log.add_batch([*log.get(), Message(id="a", content="Changed"), {"content": "hi"}, {"content": "hi"}])
    assert contents(log.get())[3:] == ["Changed", "hi", "hi"]
    blind = memory.short_term("blind", ignore_id=True)
    blind.add_batch([{"id": "1", "content": "hi"}, {"id": "2", "content": "hi"}])
    assert blind.count() == 1


def test_finding_news_and_deleting(log):
    first, _, last = log.get()
    fresh = Message(content="new")
    assert (log.find_news([first, fresh]), log.find_news([first, last], k=1)) == ([fresh], [first])
    assert log.delete_newest() == last
    log.delete(first)
    with pytest.raises(ValueError, match="not in this thread"):
        log.delete(first)
    log.clear()
    assert (log.count(), log.delete_newest()) == (0, None)


def test_blocks_and_tool_calls_come_back_as_they_were(memory):
    calls = [{"id": "1", "function": {"name": "look", "arguments": "{}"}}]
    blocks = [{"type": "text", "text": "see"}, {"type": "image", "url": "cat.png"}]
    call(
        memory,
        "add_messages",
        messages=[{"role": "assistant", "content": None, "tool_calls": calls}, {"content": blocks}],
    )
    first, second = call(memory, "get_messages", k=0)["messages"]
    assert (first["tool_calls"], second["content"]) == (calls, blocks)


def test_reading_the_last_k_takes_no_more_steps_as_the_log_grows(folder):
    with Memory() as memory, memory._space.store._database.connection() as connection:
        log, work = memory.short_term(), []
        for size in (20, 2000):
            log.add_batch([{"content": "line"}] * size)
            log.get(10)  # Compiling the statement takes steps too.
            steps = []
            connection.set_progress_handler(lambda steps=steps: bool(steps.append(1)), 1)
            log.get(10)
            connection.set_progress_handler(None)
            work.append(len(steps))
    assert 0 < work[1] <= work[0]


def test_the_log_outlasts_the_process_until_it_is_cleared(folder):
    run("messages", "add", "--file", "-", input='{"content": "quuxfirst"}\r\n\r\n{"content": "second"}\r\n')
    run("messages", "add", "third", "--role", "assistant")
    assert run("messages", "get", "--last", "2").stdout == "user: second\nassistant: third\n"
    assert run_json("messages", "clear", "default") == {"erased": 3}
    assert files_holding(folder, "quuxfirst") == []


def test_a_message_given_with_no_id_can_be_found_again(memory):
    log, message = memory.short_term(), Message(content="yo")
    for one in (message, message, {"content": "plain"}):
        log.add(one)
    assert (log.count(), log.find_news([message, {"content": "plain"}])) == (2, [])
    log.delete({"content": "plain"})
    assert contents(log.get()) == ["yo"]
