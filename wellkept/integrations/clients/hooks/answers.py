"""The notes that an event gets. This runs in a server, or in the hook itself if there is none."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path

from wellkept import spool
from wellkept.integrations.clients.hooks import relay
from wellkept.integrations.clients.hooks.event import COMPACTION, FAILURE, PROMPT, START
from wellkept.language.own_text import without_own_blocks
from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.errors import StoreError
from wellkept.models.folders import in_a_repository

# Seconds for what earlier hooks have queued. A briefing needs the last conversation, and a cure the last
# calls.
_FOR_TRANSCRIPTS, _FOR_CALLS = 1.5, 0.3


def answer(memory: Memory, request: relay.Request) -> str:
    kind, text = request["kind"], without_own_blocks(request["text"][: limits.QUERY]).strip()
    memory = memory.as_author("hook", client=request["client"]).in_project(request["project"] or "*")
    with suppress(StoreError):
        if kind == START:
            memory.read_spool(_FOR_TRANSCRIPTS, first_of=request["folder"])
        elif kind == FAILURE:
            memory.read_spool(_FOR_CALLS)
    agent = _in_its_worktree(memory, request).agent(request["session_id"].strip() or None, hooked=True)
    if kind == START:
        return agent.briefing(request["tokens"], resumed=request["source"] == "resume").prompt_context
    if kind == COMPACTION:
        agent.compacted()
    elif text and kind in (PROMPT, FAILURE):
        return agent.at_a_prompt(text, request["tokens"]) if kind == PROMPT else agent.at_a_failure(text)
    return ""


def _in_its_worktree(memory: Memory, request: relay.Request) -> Memory:
    """Only an event's `cwd` follows the agent into a worktree, which has its own branch and files."""
    if request["cwd"] in ("", request["project"]) or not in_a_repository(Path(request["cwd"])):
        return memory
    there = memory.in_project(request["cwd"])
    return there if there.project.name == memory.project.name else memory


def serving_hooks(memory: Memory) -> AbstractContextManager[None]:
    """While this is open, the hooks of clients that are set up as this server is ask it."""
    settings = memory.settings
    folder = spool.folder_for(
        settings.dir, settings.database_url.get_secret_value() if settings.database_url else None
    )
    setup = [memory.workspace, settings.also_read, settings.timezone]
    return relay.listening(folder, setup, lambda request: answer(memory, request))
