"""A store with a little of everything."""

from runs import a_return


def fill(memory):
    old = memory.remember("Which port?", "80", tags=["net"], metadata={"a": [1]}, ttl="30d")
    memory.update(old.id, response="8443 \u2028 ☃")
    memory.archive(memory.remember("Which host?", "alpha").id)
    memory.personal.record(["I live in Ghent."], at="2025-01-10")
    said = memory.personal.record(
        messages=[{"id": "1", "content": "I moved to Porto. I am allergic to nuts."}]
    )
    memory.erase(said.memories[1].id)
    memory.report_outcome([memory.tasks.record(a_return(), 1).memories[0].id], True)
    memory.in_workspace("other").short_term("team").add_batch([{"content": "one"}, {"content": "two"}])
