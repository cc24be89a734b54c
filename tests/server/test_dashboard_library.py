"""What the dashboard needs of the library and the server, without a browser."""

import io
import re
import urllib.request

import pytest
from helpers import call, fetch, files_holding, http_server

from wellkept import Memory


def texts(page):
    return [entry.response for entry in page.memories]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("KUBE depl", True),
        ("évé", True),
        ("#on-call", True),
        ("100%", True),
        ("[a]*", True),
        ("北京", True),
        ("ubernetes", False),
        ("k%s", False),
        ("k_b", False),
        ("k*", False),
        ("k.b", False),
        ("kube zebra", False),
    ],
)
def test_a_filter_by_the_starts_of_words_takes_them_literally(memory, typed, found):
    memory.remember("Deploy?", "Kubernetes, 100% of Événements, [a]* 在北京", tags=["on-call"])
    words = [word.removeprefix("#") for word in typed.split()]
    assert bool(memory._space.store.find(memory._space.own(word_starts=words))) == found


def test_pages_of_a_search_list_each_memory_once_and_the_literal_matches_first(memory):
    for number in range(3):
        memory.remember(f"Where is car {number} parked?", "literal")
        memory.remember(f"Where is automobile {number} parked?", "related")
    pages = [memory.browsing.browse("car park", limit=2, offset=offset) for offset in (0, 2, 4)]
    assert [text for page in pages for text in texts(page)] == 3 * ["literal"] + 3 * ["related"]
    assert len({entry.id for page in pages for entry in page.memories}) == 6
    assert [page.more for page in pages] == [True, True, False]


def test_a_filtered_export_can_be_imported_with_its_project(memory, tmp_path):
    api = memory.in_project("api")
    [old] = api.project.record(["We use npm."]).memories
    api.project.record(["We use pnpm."], replaces=[old.id])
    memory.in_project("web").project.record(["We use yarn."])
    for state, text in (("active", "We use pnpm."), ("superseded", "We use npm.")):
        with (tmp_path / "part.jsonl").open("w", encoding="utf-8") as file:
            assert api.browsing.export_matching(file, state=state) == 1
        other = memory.in_workspace(memory.workspace + state)
        memory.import_file(tmp_path / "part.jsonl", workspace=other.workspace)
        assert (texts(other.browsing.browse()), other.projects.names()) == ([text], ["api"])


def test_an_update_says_what_it_retired(memory):
    [old] = memory.personal.record(["I live in Ghent."], at="2025-01-10").memories
    [new] = memory.personal.record(["I like tea."]).memories
    reply = call(memory, "update_memory", memory_id=new.id, response="I moved to Porto.")
    assert reply["retired"] == [{"id": old.id, "content": "I live in Ghent."}]
    assert "retired" not in call(memory, "update_memory", memory_id=new.id, tags=["home"])


def test_a_dismissed_suggestion_is_not_suggested_again(memory):
    def say(day):
        return memory.personal.record(messages=[{"content": "Don't add comments to the tests."}], at=day)

    [suggestion] = say("2025-01-10").suggestions
    memory.archive(suggestion.id)
    again = say("2025-02-10")
    assert not again.suggestions and not again.memories
    assert texts(memory.browsing.browse(state="suggested")) == []


def test_forgetting_an_earlier_text_erases_the_decisions_that_gave_it(memory):
    entry = memory.remember("How do I reset my PIN?", "Ring the bank.")
    memory.resolve("How can I reset my PIN?")
    memory.update(entry.id, response="Use the app.")
    memory.resolve("How can I reset my PIN?")
    [earlier] = memory.history(entry.id)
    assert [one.told.response for one in memory.browsing.decisions(erased_with=[earlier.id])] == [
        "Ring the bank."
    ]
    memory.erase(earlier.id)
    assert [one.told.response for one in memory.browsing.decisions()] == ["Use the app."]


def test_only_the_local_dashboard_reads_folders_and_only_those_on_record(folder, tmp_path):
    for name in ("known", "unknown"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "app.toml").write_text("port = 80")
    with Memory() as memory:
        memory.in_project(tmp_path / "known").project.record(["It listens on 80."], files=["app.toml"])
        (tmp_path / "known/app.toml").write_text("port = 8443")
        local = memory.for_remote_caller(read_known_folders=True)
        named = local.in_project(tmp_path / "unknown").project.record(["It is old."], files=["absent.txt"])
        assert "cannot be read from here" in str(named.warnings)
        token = memory.tokens.verify(memory.tokens.create("ann", ["default"]))
        assert (
            memory.for_remote_caller(token).for_remote_caller(read_known_folders=True).project.to_check()
            == []
        )
    sent = {"Authorization": "Bearer key"}
    for command, reads in ((("ui", "--no-browser"), True), (("serve", "--transport", "http"), False)):
        with http_server(command=command, WELLKEPT_TOKEN="key") as url:
            assert bool(fetch(f"{url}/ui/project", {"project": "known"}, **sent)[1]["to_check"]) == reads
            assert "changed" not in str(fetch(f"{url}/api/recall_memory", {"project": "known"}, **sent))


def test_only_the_scripts_and_styles_need_no_token_and_only_they_may_run(folder):
    with http_server(WELLKEPT_TOKEN="key") as url:
        assert [fetch(f"{url}/ui/static/{name}")[0] for name in ("app.js", "style.css")] == [200, 200]
        assert {fetch(f"{url}/ui/static/{name}")[0] for name in ("index.html", "absent.js", "")} == {401}
        request = urllib.request.Request(f"{url}/ui", headers={"Authorization": "Bearer key"})
        policies = set()
        for _ in range(2):
            with urllib.request.urlopen(request) as page:
                policies.add(page.headers["Content-Security-Policy"])
    assert len(policies) == 2
    assert all(re.match(r"default-src 'none'; script-src 'nonce-[\w-]+';", one) for one in policies)


def logged(memory):
    memory.export(file := io.StringIO())
    return file.getvalue().count('"log":"decisions"')


def test_the_decision_log_is_bounded_and_can_be_turned_off(folder):
    for kept in (3, 0):
        with Memory(decision_log=kept, workspace=str(kept)) as memory:
            for number in range(5):
                memory.resolve(f"Question {number}?")
            assert logged(memory) == kept


def test_decisions_are_erased_with_the_memory_that_they_name_or_led_to(folder):
    with Memory() as memory:
        memory.resolve("What helps with zorblatitis?")
        entry = memory.remember("What helps with zorblatitis?", "Rest.")
        memory.resolve("Is there any known cure or good treatment for zorblatitis?")
        memory.resolve("Who wrote Emma?")
        memory.erase(entry.id)
        assert logged(memory) == 1
    assert files_holding(folder, "zorblat") == []
