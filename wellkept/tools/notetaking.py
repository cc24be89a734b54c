"""The job of `wellkept learn` as a prompt, for a client that has no command line."""

from collections.abc import Mapping

from wellkept.memory.facade import Memory
from wellkept.models.arguments import without_blanks

ARGUMENTS = {
    "project": "A path or a name. Default: the server's own",
    "conversation": "Its id, or `any`. Default: the latest unread one that was held in this client",
}


def learn_prompt(memory: Memory, client: str | None, arguments: Mapping[str, str]) -> str:
    """A conversation goes to no other vendor than the one that it was held with, unless the user says so."""
    given = without_blanks(arguments)
    memory = memory.in_project(given["project"]) if "project" in given else memory
    if (wanted := given.get("conversation", "").strip()) not in ("", "any"):
        return memory.learning.hand_over(wanted)
    waiting = memory.learning.waiting()
    ours = [
        one
        for one in waiting
        if wanted or (one.client and one.client.split("-")[0] in (client or "").lower())
    ]
    if ours:
        return memory.learning.hand_over(ours[-1].id)
    others = f" {len(waiting)} were held in other clients: give `any` as the conversation to read those here."
    return "Tell the user that no conversation from this client is left to learn from." + others * bool(
        waiting
    )
