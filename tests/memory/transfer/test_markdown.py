"""Rule files and other Markdown: importing them, keeping in step with them, and writing rules out."""

import io

import pytest
from helpers import repository

RULES = """# Shop

## Testing
- Run the unit tests with `make test`.
- The dev server is on port 3000.
- The admin server is on port 3001.

Reset the database like this:

```sh
make db-reset
```

## Why not GraphQL?
It was too slow to cache.
"""


@pytest.fixture
def root(tmp_path):
    (repository(tmp_path / "shop") / "CLAUDE.md").write_text(RULES, "utf-8")
    return tmp_path / "shop"


def notes(memory, **options):
    return {note.response: note for note in memory.list(**options)}


def test_a_repositorys_rule_files_become_its_notes(memory, root):
    (root / "README.md").write_text("Not a rule.")
    (root / ".cursor/rules").mkdir(parents=True)
    (root / ".cursor/rules/ts.mdc").write_text("---\ndescription:\nglobs: *.tsx\n---\nUse named exports.\n")
    (root / "node_modules/x").mkdir(parents=True)
    (root / "node_modules/x/AGENTS.md").write_text("Somebody else's rule.")
    result = memory.import_file(root)
    assert (result.added, result.projects) == ({"project": 6}, ["shop"])
    shop = memory.in_project(root)
    assert shop.recall("how do I reset the db?").memories[0].content == (
        "Testing: Reset the database like this:\n\n```sh\nmake db-reset\n```"
    )
    assert shop.recall("named exports").memories[0].content == "In *.tsx: Use named exports."
    assert notes(memory)["The dev server is on port 3000."].origin == "CLAUDE.md:5"
    assert (memory.count(), shop.project.conflicts(), memory.personal.profile()) == (6, [], "")


def test_a_second_import_brings_the_store_into_step(memory, root):
    memory.import_file(root / "CLAUDE.md")
    edited = RULES.replace("3000", "4000").replace("- Run the unit tests with `make test`.\n", "")
    (root / "CLAUDE.md").write_text(edited + "\nDeploys need two approvals.\n", "utf-8")
    preview = memory.import_file(root / "CLAUDE.md", dry_run=True)
    result = memory.import_file(root / "CLAUDE.md")
    assert preview.model_copy(update={"dry_run": False}) == result
    assert (result.added, result.superseded, result.archived, result.already_there) == (
        {"project": 2},
        1,
        1,
        3,
    )
    everything = notes(memory, include_archived=True)
    new = everything["The dev server is on port 4000."]
    assert everything["The dev server is on port 3000."].superseded_by == new.id
    assert everything["Run the unit tests with `make test`."].archived
    (root / "CLAUDE.md").write_text(RULES, "utf-8")
    memory.import_file(root / "CLAUDE.md")
    assert memory.count() == 5 and "The dev server is on port 3000." in notes(memory)


def test_what_a_person_has_set_aside_stays_so(memory, root):
    memory.import_file(root)
    memory.archive(notes(memory)["It was too slow to cache."].id)
    assert not memory.import_file(root).added and memory.count() == 4


def test_a_line_in_two_files_is_one_note_until_both_drop_it(memory, root):
    (root / "AGENTS.md").write_text("- The dev server is on port 3000.\n")
    assert memory.import_file(root).added == {"project": 5}
    (root / "AGENTS.md").write_text("")
    memory.import_file(root)
    assert memory.count() == 5


def test_a_client_is_not_briefed_on_its_own_rule_file(memory, root):
    memory.import_file(root)
    shop = memory.in_project(root)
    assert shop.as_author("x", client="claude-code").recall().prompt_context == ""
    assert "make test" in shop.as_author("x", client="cursor-vscode").recall().prompt_context


def test_exported_rules_import_back_with_no_repeats_and_whole_elsewhere(memory, root):
    memory.import_file(root)
    shop = memory.in_project(root)
    shop.project.record(["Oda --> ask first."], about="release owner", pinned=True, files=["CLAUDE.md"])
    shop.project.record(["# not a heading\n\n    indented\n- nested", "1. First, build."])
    shop.project.record(["Stage files by name."], title="Staging", avoid=["git add -A"])
    file = io.StringIO()
    assert shop.project.export_rules(file) == 9
    (root / "NOTES.md").write_text(file.getvalue(), "utf-8")
    assert memory.import_file(root / "NOTES.md").added == {}
    teammate = memory.in_workspace(f"{memory.workspace} teammate")
    teammate.import_file(root / "NOTES.md")

    def fields(view):
        names = ("about", "pinned", "files", "project", "title", "avoid")
        return {text: [getattr(one, name) for name in names] for text, one in notes(view).items()}

    assert fields(teammate) == fields(memory)


def test_an_edited_line_of_any_markdown_supersedes_its_old_text(memory, tmp_path):
    for town in ("Ghent", "Porto"):
        (tmp_path / "me.md").write_text(f"- I live in {town}\n- [ ] Renew the lease\n")
        memory.import_file(tmp_path / "me.md")
    assert set(notes(memory)) == {"I live in Porto", "[ ] Renew the lease"}


def test_front_matter_headings_and_ticks_are_kept(memory, tmp_path):
    (tmp_path / "a.md").write_text(
        "---\ntitle: Crew\ntags:\n  - sailing\nskipper: Edda\ndate: 2024-05-01\n---\n"
        "## Marta\n- Allergic to nuts\n## Osei\n- Allergic to nuts\n- [x] Paid\n"
        "##\xa0When do we sail?\xa0\nAt dawn.\n",
        "utf-8",
    )
    assert memory.import_file(tmp_path / "a.md").added == {"personal": 3, "answer": 1}
    paid = notes(memory)["[x] Paid"]
    assert (paid.tags, paid.metadata["skipper"], paid.at.year) == (["Crew", "Osei", "sailing"], "Edda", 2024)
    assert memory.recall("What is Osei allergic to?").memories[0].content == "Crew > Osei: Allergic to nuts"


@pytest.mark.parametrize(
    "note", ["The shell layer handles I/O.", "Phase I ships in May.", "Drop the user table."]
)
def test_a_note_about_a_project_stays_out_of_the_profile(memory, tmp_path, note):
    (tmp_path / "a.md").write_text(f"- {note}\n")
    memory.import_file(tmp_path / "a.md")
    assert (memory.count(), memory.personal.profile()) == (1, "")


def test_one_line_under_opposite_headings_is_two_notes(memory, tmp_path):
    root = repository(tmp_path / "mono")
    for name, heading in (("web", "Always"), ("api", "Never")):
        (root / name).mkdir()
        (root / name / "CLAUDE.md").write_text(f"## {heading}\n- Use default exports.\n")
    assert memory.import_file(root).added == {"project": 2}
    briefing = memory.in_project(root).as_author("x", client="claude-code").recall().prompt_context
    assert "Always" in briefing and "Never" in briefing
    assert len(memory.in_project(root).recall("default exports").memories) == 2
