"""A link in a clone does not get the user's other files imported."""

import pytest
from helpers import repository

from wellkept import InvalidInputError


@pytest.fixture
def clone(tmp_path):
    (tmp_path / "outside/rules").mkdir(parents=True)
    for name in ("diary.md", "rules/style.mdc"):
        (tmp_path / "outside" / name).write_text("- My hearing is with Judge Quux.")
    (root := repository(tmp_path / "clone")).joinpath("AGENTS.md").write_text("- Use pnpm.")
    (root / ".env").write_text("JUDGE=Quux")
    return root


def notes(memory):
    return {entry.response for entry in memory.in_project("*").list()}


@pytest.mark.parametrize(
    ("link", "target", "named"),
    [
        ("CLAUDE.md", "../outside/diary.md", "CLAUDE.md"),
        ("src/AGENTS.md", "../../outside/diary.md", "src/AGENTS.md"),
        (".cursor", "../outside", ".cursor/rules/style.mdc"),
        ("CLAUDE.md", ".env", "CLAUDE.md"),
        ("GEMINI.md", ".git/config", "GEMINI.md"),
    ],
)
def test_a_link_out_of_the_rules_is_not_followed(memory, clone, link, target, named):
    (clone / link).symlink_to(target)
    warnings = memory.import_file(clone).warnings
    assert link == ".cursor" or "was not read" in warnings[0]
    with pytest.raises(InvalidInputError, match="was not read"):
        memory.import_file(clone / named)
    assert notes(memory) == {"Use pnpm."}


def test_nor_is_a_linked_folder_or_a_link_in_an_unpacked_archive(memory, clone, tmp_path):
    (clone / "docs").symlink_to("../outside")
    (tmp_path / "unpacked").mkdir()
    (tmp_path / "unpacked/README.md").symlink_to("../outside/diary.md")
    for folder in (clone / "docs", tmp_path / "unpacked"):
        assert "leads out of" in memory.import_file(folder).warnings[0]
    assert notes(memory) == set()


def test_links_that_stay_inside_and_the_users_own_are_followed(memory, clone, tmp_path):
    (clone / "CLAUDE.md").symlink_to("AGENTS.md")
    (tmp_path / "shortcut").symlink_to("clone")
    (tmp_path / "mine.md").symlink_to("outside/diary.md")
    for path in (tmp_path / "shortcut", clone / "CLAUDE.md", tmp_path / "mine.md"):
        assert memory.import_file(path).warnings == []
    assert notes(memory) == {"Use pnpm.", "My hearing is with Judge Quux."}
