"""Notes that two people share through a repository."""

import uuid

import pytest
from repositories import commit, git, repo

from wellkept import Memory
from wellkept.language.own_text import without_own_blocks
from wellkept.models.errors import InvalidInputError

TEXT = "Use bunx and never npx, because npx ignores the lock file."


@pytest.fixture
def shop(tmp_path):
    return repo(tmp_path / "shop")


@pytest.fixture
def ours(memory, shop):
    return memory.in_project(shop)


@pytest.fixture
def note(ours):
    return ours.project.record([TEXT], title="Use bunx, not npx", avoid=["npx"]).memories[0]


def texts(memory):
    return sorted(one.response for one in memory.list(kind="project"))


def test_a_clone_gets_the_note_and_then_its_edit_its_replacement_and_its_deletion(
    memory, ours, note, shop, tmp_path
):
    assert not (shop / ".wellkept").exists()
    path = ours.project.share(note.id)
    assert path.read_text() == f"---\navoid:\n- npx\n---\n\n# Use bunx, not npx\n\n{TEXT}\n"
    commit(shop, "Share a note", {})
    git(tmp_path, "clone", shop, clone := tmp_path / "clone")
    theirs = memory.in_workspace(uuid.uuid4().hex).in_project(clone)

    def pulled():
        commit(shop, "Change it", {})
        git(clone, "pull")
        assert texts(theirs) == texts(ours) and len(list(path.parent.iterdir())) <= 1
        return texts(theirs)

    assert "the repository's text" in theirs.recall("Should I use npx?").prompt_context
    assert theirs.list(kind="project")[0].avoid == ["npx"]
    ours.update(note.id, response="Use bunx.")
    assert pulled() == ["Use bunx."]
    newer = ours.project.record(["Use pnpm dlx."], replaces=[note.id]).memories[0]
    assert pulled() == ["Use pnpm dlx."]
    ours.archive(newer.id)
    assert pulled() == []
    ours.unarchive(newer.id)
    assert pulled() == ["Use pnpm dlx."]
    assert "was deleted" in ours.erase(newer.id).warnings[0]
    assert pulled() == []


def test_notes_follow_the_branch_and_files_may_be_written_by_hand(ours, shop):
    git(shop, "switch", "-c", "side")
    commit(
        shop,
        "Add notes",
        {".wellkept/notes/port.md": "Staging is on port 8443.\r\n", ".wellkept/notes/README.md": "Hello."},
    )
    assert texts(ours) == ["Staging is on port 8443."]
    commit(
        shop,
        "Replace it",
        {".wellkept/notes/new.md": "---\nreplaces: port\npinned: true\n---\nStaging is on port 9443."},
    )
    assert texts(ours) == ["Staging is on port 9443."] and "### Pinned" in ours.recall().prompt_context
    git(shop, "switch", "main")
    assert texts(ours) == []
    git(shop, "switch", "side")
    assert texts(ours) == ["Staging is on port 9443."] and git(shop, "status", "--short") == ""


def test_the_repository_cannot_retire_mark_or_alter_the_users_own_note(ours, shop):
    own = ours.project.record(["We use npm."], about="package manager").memories[0]
    file = f"---\nid: {own.id}\nabout: package manager\nreplaces: {own.id}\n---\nWe use pnpm."
    commit(shop, "Add a note", {f".wellkept/notes/{own.id}.md": file})
    assert texts(ours) == ["We use npm.", "We use pnpm."]
    ours.finish_reading()
    assert ours.project.get(own.id) == own


def test_a_broken_file_is_named_and_the_others_load(ours, note, shop, tmp_path):
    path = ours.project.share(note.id)
    path.write_text(conflict := "<<<<<<< HEAD\nUse bunx.\n=======\nUse npx.\n>>>>>>> side\n")
    (path.parent / "bad.md").write_text("---\navoid: [npx\n---\nText.")
    (path.parent / "good.md").write_text("Deploys are on Tuesdays.")
    (tmp_path / "private.md").write_text("quuxprivate")
    (path.parent / "link.md").symlink_to(tmp_path / "private.md")

    warnings = " ".join(ours.recall("deploys").warnings)

    assert texts(ours) == ["Deploys are on Tuesdays.", TEXT]
    assert all(part in warnings for part in ("bad.md", "link.md", f"{path.name}:1: it has a conflict marker"))
    briefing = ours.agent("a", hooked=True).briefing().prompt_context
    assert "bad.md" in briefing and without_own_blocks(briefing) == ""
    assert "conflict marker" in ours.update(note.id, pinned=True).warnings[0] and path.read_text() == conflict
    assert [one.file.rpartition("/")[2] for one in Memory.check_files(shop).stale] == [
        "bad.md",
        "link.md",
        path.name,
    ]


def test_no_personal_fact_message_or_secret_is_shared(ours, shop, tmp_path):
    fact = ours.personal.record(["I live in Ghent."]).memories[0]
    with pytest.raises(InvalidInputError, match="no active project note"):
        ours.project.share(fact.id)
    with Memory(tmp_path / "unmasked", mask_credentials=False) as store:
        secret = store.in_project(shop).project.record(["Deploy with DB_PASSWORD=hunter2x9."]).memories[0]
        with pytest.raises(InvalidInputError, match="secret"):
            store.project.share(secret.id)
    assert not (shop / ".wellkept").exists()


def test_forgetting_a_project_leaves_its_files(memory, ours, note):
    path = ours.project.share(note.id)
    memory.projects.forget("shop")
    assert path.exists()


def test_a_change_says_that_it_has_reached_the_file(ours, note):
    path = ours.project.share(note.id)
    assert path.name in ours.update(note.id, response="Use bunx.").warnings[0]
    newer = ours.project.record(["Use pnpm dlx."], replaces=[note.id])
    lost, written = newer.warnings
    assert "`npx`" in lost and f"{path.name} now has the new version" in written
    assert f"{path.name} was deleted" in ours.archive(newer.memories[0].id).warnings[0]


def test_the_users_own_note_goes_only_with_a_deletion(ours, note, shop):
    path = ours.project.share(note.id)
    git(shop, "clean", "-fd")
    assert texts(ours) == [TEXT] and not path.exists()
    git(shop, "switch", "-c", "side")
    ours.project.share(note.id)
    commit(shop, "Share a note", {})
    git(shop, "switch", "main")
    assert texts(ours) == [TEXT]
    assert "another branch" in ours.update(note.id, response="Use bunx.").warnings[0]
    assert texts(ours) == ["Use bunx."] and not path.exists()
    git(shop, "switch", "side")
    assert texts(ours) == ["Use bunx."] and "Use bunx.\n" in path.read_text()
    commit(shop, "Shorten it", {})
    git(shop, "switch", "main")
    assert texts(ours) == ["Use bunx."]
    git(shop, "merge", "side")
    git(shop, "rm", path)
    commit(shop, "Drop it", {})
    assert texts(ours) == []


def test_a_mistyped_key_is_named(ours, shop):
    files = {"a.md": "---\navoids: [tox]\n---\nUse nox.", "b.md": "---\nauthor: Oda\n---\nUse uv."}
    commit(shop, "Add notes", {f".wellkept/notes/{name}": text for name, text in files.items()})
    assert "a.md: `avoids` is not known. Write `avoid`." in ours.recall("nox").warnings[0]
    assert texts(ours) == ["Use uv."]


@pytest.mark.parametrize("change", [{"response": "Use bunx."}, {"state": "archived"}])
@pytest.mark.parametrize("reason", ["another branch", "a conflict"])
def test_a_change_that_had_to_wait_never_overwrites_a_later_edit(ours, note, shop, change, reason):
    git(shop, "switch", "-c", "side")
    path = ours.project.share(note.id)
    commit(shop, "Share a note", {})
    if reason == "a conflict":
        path.write_text("<<<<<<< HEAD\nUse bunx.\n=======\nUse npx.\n>>>>>>> main\n")
    else:
        git(shop, "switch", "main")
    ours.update(note.id, **change)
    git(shop, "switch", "side")
    path.write_text("Use pnpm dlx.")

    assert "has changed too" in ours.recall("pnpm").warnings[0]
    assert path.read_text() == "Use pnpm dlx." and texts(ours) == ["Use pnpm dlx."]
    assert change.get("response", TEXT) in [one.response for one in ours.history(note.id)]


def test_forgetting_says_that_another_branch_keeps_the_file(ours, note, shop):
    git(shop, "switch", "-c", "side")
    ours.project.share(note.id)
    commit(shop, "Share a note", {})
    git(shop, "switch", "main")
    assert "it comes back" in ours.erase(note.id).warnings[0]
