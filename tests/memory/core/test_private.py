"""Text in <private> tags reaches the store by no route, and nor does a secret that is given in reply."""

import io
import json

import pytest
from helpers import files_holding, run
from transcripts import claude_code, shell, write

from wellkept import InvalidInputError, Memory, Message
from wellkept.language.contents import without_private
from wellkept.language.credentials import PRIVATE_LEFT_OUT

HIDDEN = '<private why="mine">Quuxberg</private >'
PASSWORD = "Kx93m" + "Pq7Lw2z"


@pytest.fixture(params=["true", "false"])
def store(request, backend, embedder_only, monkeypatch):
    monkeypatch.setenv("WELLKEPT_MASK_CREDENTIALS", request.param)
    with Memory() as memory:
        yield memory


def exported(memory):
    memory.export(file := io.StringIO())
    return file.getvalue()


def said(*texts, first=0):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts, first)]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>x</private>b", "a b"),
        ("a < PRIVATE >x</ private >b", "a b"),
        ("a <private reason='hr'\n  since=\"a<b>\">x</private>b", "a b"),
        ("a <private strictly>x</private>b", "a b"),
        ("a <private>x<private>y</private>z</private>b", "a b"),
        ("a <private>x<\\/private>b", "a b"),
        ("a <private level=2>never closed", "a "),
        ("a <private>ssh -i <private key></private>b", "a b"),
        *(
            (text, text)
            for text in (
                "ssh -i <private key> host",
                "<private-ip>1</private-ip> <private_key> <private/> <private />",
                "Wrap it in `<private>` tags.",
                "a </private> b",
            )
        ),
    ],
)
def test_what_counts_as_a_private_span(text, kept):
    assert without_private(text) == kept


def test_no_call_stores_private_text(store, folder):
    shop, x = store.in_project("shop"), HIDDEN
    blocks = ["Hello <private>Quuxberg", "Quuxberg", "Quuxberg</private> there"]
    call = {"id": "1", "function": {"name": "sh", "arguments": json.dumps({"command": f"make {x}"})}}
    run_ = [
        *said(f"Build it {x}"),
        {"role": "assistant", "content": f"On it {x}", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": f"Error: no {x} rule"},
    ]
    assert PRIVATE_LEFT_OUT in shop.personal.record([f"I keep bees. {x}"], about=f"hobby {x}").warnings
    shop.personal.record(blocks)
    shop.personal.record(messages=[*said(f"I rent. {x}", blocks), {"content": "Hi", "name": f"Ann {x}"}])
    note = shop.project.record([f"We use pnpm. {x}"], files=[f"a{x}.txt"]).memories[0]
    shop.update(note.id, response=f"We use bun. {x}", tags=[x, f"js {x}"], metadata={f"k{x}": [{"v": x}]})
    answer = shop.remember(f"Who {x}?", f"Bo {x}", content=f"Bo! {x}", tags=f"a,{x}", metadata={"a": x})
    shop.update(answer.id, query=f"Who is {x}?")
    shop.resolve(f"Is {x} hiring?")
    for helpful in (True, False):
        shop.report_outcome([answer.id], helpful, query=f"Who was {x}?")
    shop.tasks.record(run_, 0, task=f"Build {x}", lessons=[{"when_to_use": f"If {x}", "content": f"Do {x}"}])
    shop.tools.record([{"tool_name": f"sh{x}", "input": {"command": f"ls {x}"}, "output": f"Error {x}"}])
    shop.short_term(f"chat {x}").add_batch([*run_, {"content": blocks, "metadata": {"a": x}}])
    shop.subjects.merge(f"k8s {x}", "Kubernetes")
    everything = exported(store)
    assert "quuxberg" not in everything.lower() and not files_holding(folder, "uuxberg")
    assert all(kept in everything for kept in ("I keep bees.", "We use bun.", " there", "hiring?", "On it"))


def test_no_import_stores_private_text(store, tmp_path):
    x = HIDDEN
    old = store.in_workspace("old")
    old.remember("Which port @?", "80 @", tags=["net @"])
    old.personal.record(["@"])
    old.short_term().add({"content": "Hello @"})
    files = {
        "old.jsonl": exported(old).replace("@", json.dumps(x)[1:-1]),
        "notes.md": "- I keep bees.\n\n<private>\n\n## Quuxberg\n\n- Quuxberg\n\n</private>\n\n- I sail.",
        "AGENTS.md": f"---\nglobs: {x}\n---\n- Use pnpm. <private>Quuxberg\n- Quuxberg</private>\n- {x}",
        "rows.csv": "question,answer\nWho <private>Quuxberg</private>?,Bo\nWhy?,<private>Quuxberg</private>",
        "mem0.json": json.dumps([{"memory": f"Likes tea {x}", "user_id": f"ann{x}"}, {"content": x}]),
        "graph.jsonl": json.dumps({"name": "Bo", "entityType": "person", "observations": [x, f"Rows {x}"]}),
        "reme.jsonl": json.dumps({"memory_id": "1", "when_to_use": f"If {x}", "content": f"Retry {x}"}),
    }

    for name, text in files.items():
        (tmp_path / name).write_text(text)
        assert PRIVATE_LEFT_OUT in store.import_file(tmp_path / name, workspace="new").warnings, name
    assert "Quuxberg" not in exported(store)
    kept = sorted(entry.response.strip() for entry in store.in_workspace("new").in_project("*").list())
    assert kept == ["80", "Bo", "Bo: Rows", "I keep bees.", "I sail.", "Likes tea", "Retry", "Use pnpm."]


def test_a_hook_spools_no_private_text(folder):
    failure = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": f"No rule {HIDDEN}"}
    stop = {"hook_event_name": "Stop", "transcript_path": "a.jsonl", "last_assistant_message": f"Ok {HIDDEN}"}
    for event in (failure | {"tool_input": {"command": f"make {HIDDEN}"}}, stop):
        run("hook", input=json.dumps(event | {"session_id": "1"}), WELLKEPT_MASK_CREDENTIALS="false")
    assert files_holding(folder, "No rule") and files_holding(folder, '"Ok ')
    assert not files_holding(folder, "Quuxberg")


def test_text_that_is_all_private_leaves_no_empty_record(memory):
    fact = memory.personal.record(["I keep bees.", HIDDEN]).memories[0]
    for result in (memory.personal.record([HIDDEN]), memory.personal.record(messages=said(HIDDEN))):
        assert (result.memories, result.warnings) == ([], [PRIVATE_LEFT_OUT])
    assert (chat := memory.short_term()).add_batch(said(HIDDEN)) == [] and chat.warnings == [PRIVATE_LEFT_OUT]
    for attempt in (
        lambda: memory.personal.record([HIDDEN], replaces=[fact.id]),
        lambda: memory.update(fact.id, response=HIDDEN),
        lambda: memory.remember("Who?", HIDDEN),
        lambda: memory.tasks.record(lessons=[{"when_to_use": HIDDEN, "content": "Retry."}]),
    ):
        with pytest.raises(InvalidInputError, match="all in private tags"):
            attempt()
    assert [entry.response for entry in memory.list(include_archived=True)] == ["I keep bees."]


@pytest.mark.parametrize("at_once", [True, False])
def test_a_password_that_is_given_in_reply_is_masked(memory, at_once):
    texts = ["Migrate", "I can do that. What is the database password?", PASSWORD, "That worked."]
    messages = [Message(**one) for one in said(*texts)]
    for batch in [messages] if at_once else [[one] for one in messages]:
        memory.personal.record(messages=batch)
        (chat := memory.short_term()).add_batch(batch)
    assert PASSWORD not in exported(memory)
    assert chat.find_news(messages) == [] == chat.add_batch(messages[2:3])
    chat.delete(chat.get()[2])
    assert [one.text for one in chat.get()] == [*texts[:2], texts[3]]


@pytest.mark.parametrize("first_read", [2, 6])
def test_nor_does_a_transcript_keep_it_where_it_is_repeated(memory, tmp_path, first_read):
    turns = [("user", "Migrate staging"), ("assistant", "I am ready.\n\n**What is the database password?**")]
    turns += [("user", PASSWORD), *shell(1, f"./migrate staging {PASSWORD}", "ok")]
    lines = claude_code("one", tmp_path, [*turns, ("assistant", f"It took {PASSWORD}.")])
    for read in (lines[:first_read], lines):
        memory.import_file(write(tmp_path / "one.jsonl", read))
    assert PASSWORD not in (kept := exported(memory)) and "./migrate staging [masked secret]" in kept
