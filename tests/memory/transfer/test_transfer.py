"""Export, import and backup."""

import io
import json
import threading
from contextlib import closing

import apsw
import pytest
from every_kind import fill
from helpers import Stdio, run, run_json

from wellkept import InvalidInputError, Memory

TABLE = (
    'question,answer,tags,date\nWhere is the café?,"Left, then right","a, b",2025-03-14\nWho pays?,Zoë,,\n'
)
LESSON = {"workspace_id": "w", "when_to_use": "When a kiln cracks", "content": "Cool it slowly."}
FACT = {"workspace_id": "w", "memory_type": "personal", "content": "user owns a kiln"}
TOOL = {
    "memory_type": "tool",
    "when_to_use": "kiln",
    "tool_call_results": [{"tool_name": "kiln", "output": "ok"}],
}
SAMPLES = {
    "reme.jsonl": json.dumps(LESSON | {"memory_id": "1" * 32, "time_created": "2025-07-24 21:15:17"}),
    "older.jsonl": json.dumps(LESSON | {"experience_id": "2" * 32, "experience_type": "text", "score": None}),
    "tool.jsonl": json.dumps(TOOL | {"workspace_id": "w"}),
    "reply.json": json.dumps({"metadata": {"memory_list": [FACT]}}),
    "graph.jsonl": '{"type":"entity","name":"Ann_Lee","entityType":"person","observations":["Owns a kiln"]}',
    "relation.jsonl": '{"type":"relation","from":"Ann_Lee","to":"Kiln_Works","relationType":"works_at"}',
    "service.json": '{"memories": [{"content": "The kiln is hot.", "content_hash": "x", '
    '"tags": ["t"], "created_at": 1692633600.0, "memory_type": "note"}]}',
    "notes.md": "# Studio\n\n- The kiln is in the yard.\n- Clay comes on Mondays.\n",
    "notes.csv": "Note\nThe kiln, sadly, is broken.\n",
}


def exported(memory):
    memory.export(file := io.StringIO(), all_workspaces=True)
    return file.getvalue()


def test_every_kind_survives_the_round_trip_and_a_second_import_adds_nothing(folder, tmp_path):
    with Memory() as memory:
        fill(memory)
        before = exported(memory)
    file, elsewhere = tmp_path / "all.jsonl", ("--data-dir", tmp_path / "new")
    count = run_json("export", file)["exported"]
    assert sum(run_json("import", file, "--dry-run", *elsewhere)["added"].values()) == count
    first, second = (run_json("import", file, *elsewhere) for _ in "12")
    assert first["added"].keys() == {"answer", "personal", "message", "task", "tool"}
    assert (second["added"], second["log_entries"], second["already_there"]) == ({}, 0, count)
    with Memory(tmp_path / "new") as memory:
        assert exported(memory) == before
        assert memory.status().backlog == 0 and memory.resolve("Which port?").action == "replay"


def test_markdown_shows_stored_markup_as_text(memory):
    memory.remember("Is <b> safe?", "![x](http://localhost/x)\n# Heading")
    memory.export(file := io.StringIO(), markdown=True)
    assert "### Is \\<b\\> safe?\n\n> !\\[x\\](http://localhost/x)\n> \\# Heading" in file.getvalue()


@pytest.mark.parametrize("name", SAMPLES)
def test_other_programs_files_import_once_and_are_found(memory, tmp_path, name):
    (tmp_path / name).write_text(SAMPLES[name], "utf-8")
    assert memory.import_file(tmp_path / name).added
    again = memory.import_file(tmp_path / name)
    assert (again.added, again.log_entries) == ({}, 0)
    best = memory.search("kiln").memories[0]
    assert "kiln" in (best.query + best.content).lower()


@pytest.mark.parametrize(
    "saved",
    [
        TABLE.encode("utf-8-sig"),
        TABLE.replace("\n", "\r\n").encode("utf-16"),
        TABLE.encode("cp1252"),
        f"Notes,,,\n\n{TABLE}\n,,,\n".encode(),
        "sep=;\nQuestion; ANSWER;Tags;Date\nWhere is the café?;Left, then right;a, b;14 March 2025\n"
        "Who pays?;Zoë".encode(),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_result(memory, tmp_path, saved):
    (tmp_path / "a.CSV").write_bytes(saved)
    memory.import_file(tmp_path / "a.CSV")
    entries = memory.list()
    assert [(e.query, e.response, e.tags) for e in entries] == [
        ("Who pays?", "Zoë", []),
        ("Where is the café?", "Left, then right", ["a", "b"]),
    ]
    assert f"{entries[1].at:%F}" == "2025-03-14"


def test_markdown_is_split_into_notes_and_answers(memory, tmp_path):
    text = "---\ntitle: x\n---\n# Home\n\n- One\n  - nested\n- Two\n\nTo buy:\n\n- milk\n\n"
    text += "## Who pays?\n\nZoë.\n\nAlways.\n"
    (tmp_path / "a.md").write_text(text, "utf-8")
    memory.import_file(tmp_path)
    assert [(e.query, e.response, e.tags) for e in memory.list()][::-1] == [
        ("", "One\n- nested", ["x", "Home"]),
        ("", "Two", ["x", "Home"]),
        ("", "To buy:\n\n- milk", ["x", "Home"]),
        ("Who pays?", "Zoë.\n\nAlways.", ["x", "Home"]),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"content": "fine"}\n\n{"content": "cut', "line 3: is not valid JSON"),
        ("a.jsonl", '[{"content": "fine"},\n{"content": "x", "confidence": 7}]', "line 2: confidence"),
        ("a.jsonl", '{"format": "wellkept", "version": 99}', "line 1: .*Upgrade"),
        (
            "a.csv",
            'content,date\n"two\nlines",2025-01-01\nthird,01/02/2025',
            "line 4: created_at: .*Valid forms",
        ),
        ("a.json", '{"memories": [\n{"content": "a"},\n{"content": " "}]}', r"line 3 \(record 2\)"),
        ("a.csv", "question,answer,notes\nWhich port?,,ask Bob", "line 2: has a question but no answer"),
        ("a.csv", "content,tags\none, two, three", "line 2: .*more cells"),
        ("a.csv", "name,age\nAnn,3", "no header row"),
        ("a.png", "\0\1\2 binary and more", "is not (valid )?text"),
    ],
)
def test_a_bad_record_is_named_by_its_line_and_nothing_is_imported(memory, tmp_path, name, text, message):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(InvalidInputError, match=message):
        memory.import_file(tmp_path / name)
    assert memory.count() == 0


def test_imported_facts_with_dates_are_checked_for_changes(memory, tmp_path):
    (tmp_path / "a.csv").write_text("fact,date\nI live in Porto.,2025-08-20\nI live in Ghent.,2025-01-10")
    memory.import_file(tmp_path / "a.csv")
    assert [f.content for f in memory.personal.retrieve("Where do I live?").memories] == ["I live in Porto."]


def test_a_server_offers_to_import_agent_memory_sdks_file_and_leaves_it_alone(folder):
    folder.mkdir()
    with closing(apsw.Connection(str(theirs := folder / "agent_memories.db"))) as connection:
        connection.pragma("journal_mode", "wal")
        connection.execute("CREATE TABLE memories (id, query, response, type, tags, archived, created_at)")
        for month, port in ((2, "8443"), (1, "80")):
            row = (f"{month}" * 36, port, f"2025-0{month}-01T00:00:00+00:00")
            connection.execute("INSERT INTO memories VALUES (?, 'Which port?', ?, 'code', '[]', 0, ?)", row)
    before = theirs.read_bytes()
    with Stdio() as server:
        assert "wellkept import" in server.hello["instructions"]
        assert "wellkept import" in server.call("memory_status")["warnings"][0]
        assert run_json("import", folder)["added"] == {"answer": 2}
        assert server.call("memory_status")["warnings"] == []
        assert server.call("resolve_memory", query="Which port?")["response"] == "8443"
    assert (theirs.read_bytes(), list(folder.glob("agent_memories.db-*"))) == (before, [])


def test_a_backup_taken_during_writes_holds_all_that_came_before(folder, tmp_path):
    with Memory() as memory:
        written, stop = [memory.remember("First?", "Yes.").id], threading.Event()

        def write():
            while not stop.wait(0.005):
                written.append(memory.remember(f"Question {len(written)}?", "Yes.").id)

        (writer := threading.Thread(target=write)).start()
        earlier = list(written)
        done = run("backup", tmp_path / "copy" / "wellkept.db")
        stop.set()
        writer.join()
    assert done.returncode == 0, done.stderr
    assert "exists already" in run("backup", tmp_path / "copy" / "wellkept.db").stderr
    with Memory(tmp_path / "copy") as copy:
        assert set(earlier) < {entry.id for entry in copy.list(10_000)}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# Ann\n- Allergic to nuts\n# Bob\n- Allergic to nuts"),
        ("a.md", "# Staging\n## Which port?\n8080\n# Production\n## Which port?\n443"),
        ("a.md", "<!-- c --> The door code is 12\n\nTwo"),
        ("a.csv", "person,content\nAnn,Vegetarian\nBob,Vegetarian"),
        ("a.csv", "id,content,date\ncustomer-00000001,One,31.12.2024\ncustomer-00000001,Two,3/14/2025"),
        ("a.csv", "Content\nI like tea\nNote"),
    ],
)
def test_records_that_only_look_the_same_are_both_kept(memory, tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    memory.import_file(tmp_path / name)
    assert memory.count() == 2


def test_remes_guideline_is_kept_as_advice(memory, tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps(TOOL | {"workspace_id": "w", "content": "Fire it slowly."}))
    memory.import_file(tmp_path / "a.jsonl")
    memory.tools.record([{"tool_name": "kiln"}])
    assert "2 of 2" in (text := memory.tools.guidelines()[0].text) and "Fire it slowly." in text


def test_an_export_replaces_no_file_unasked_and_a_cut_one_is_noticed(folder, tmp_path):
    file = tmp_path / "all.jsonl"
    assert "nothing to export" in run("export", file).stderr
    run("remember", "Which port?", "80")
    run("export", file)
    assert "--overwrite" in run("export", file).stderr
    file.write_text("".join(file.read_text().splitlines(True)[:-1]))
    assert "cut short" in run("import", file).stderr
