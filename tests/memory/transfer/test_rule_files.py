"""Which rule files a repository has, and which of them each client loads by itself."""

import pytest
from repositories import commit, repo

FILES = {
    "CLAUDE.md": "Alpha holds.\n\nSee @docs/more.md, and not `@docs/code.md`.\n",
    "docs/more.md": "Bravo holds.\n",
    "docs/code.md": "Never read.\n",
    ".claude/rules/db/all.md": "Charlie holds.\n",
    ".claude/rules/db.md": "---\npaths:\n  - 'db/**'\n---\nDelta holds.\n",
    "AGENTS.md": "Echo holds.\n",
    "AGENTS.override.md": "Foxtrot holds.\n",
    ".github/instructions/web/a.instructions.md": "---\napplyTo: '**'\n---\nGolf holds.\n",
    ".cursor/rules/a.mdc": "---\nalwaysApply: false\n---\nHotel holds.\n",
    "tests/fixtures/app/AGENTS.md": "Never read.\n",
    "third_party/lib/CLAUDE.md": "Never read.\n",
}
ALL = {"Alpha", "Bravo", "Charlie", "Delta", "Echo", "Foxtrot", "Golf", "Hotel"}


@pytest.fixture
def shop(memory, tmp_path):
    commit(folder := repo(tmp_path / "shop"), "Add rules", FILES)
    memory.import_file(folder)
    return folder


@pytest.mark.parametrize(
    ("client", "loaded"),
    [
        (None, ""),
        ("claude-code", "Alpha Bravo Charlie"),
        ("codex", "Foxtrot"),
        ("cursor", "Echo"),
        ("copilot-cli", "Alpha Charlie Echo Golf"),
    ],
)
def test_a_briefing_has_all_that_the_client_does_not_load(memory, shop, client, loaded):
    briefing = memory.as_author("a", client=client).in_project(shop).recall().prompt_context
    assert {word for word in ALL | {"Never"} if word in briefing} == ALL - set(loaded.split())


def test_the_notes_of_a_file_that_is_gone_are_archived(memory, shop):
    commit(shop, "Remove some", {"AGENTS.md": None, "docs/more.md": None})
    assert memory.import_file(shop).archived == 2
    assert not {"Echo holds.", "Bravo holds."} & {one.response for one in memory.list()}
