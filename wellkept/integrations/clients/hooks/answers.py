"""The notes that an event gets. This runs in a server, or in the hook itself if there is none."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wellkept import ready, relay, spool
from wellkept.integrations.clients.hooks.event import COMPACTION, FAILURE, PROMPT, START
from wellkept.language.own_text import without_own_blocks
from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.errors import StoreError, WellkeptError
from wellkept.models.folders import in_a_repository

# Seconds for what earlier hooks have queued. A briefing needs the last conversation, and a cure the last
# calls.
_FOR_TRANSCRIPTS, _FOR_CALLS = 1.5, 0.3
_QUIET_SECONDS = 1.5


def answer(memory: Memory, request: relay.Request) -> str:
    kind, text = request["kind"], without_own_blocks(request["text"][: limits.QUERY]).strip()
    memory = _as_its_client(memory, request)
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


def prepare(memory: Memory, question: ready.Question) -> None:
    """Leaves its briefing ready for the next start."""
    agent = _in_its_worktree(_as_its_client(memory, question), question).agent(None, hooked=True)
    with suppress(WellkeptError, OSError):
        if briefing := agent.briefing_ahead(question["tokens"]):
            ready.keep(spool.folder_of(memory.settings), question, briefing)


def _as_its_client(memory: Memory, request: relay.Request) -> Memory:
    return memory.as_author("hook", client=request["client"]).in_project(request["project"] or "*")


def _in_its_worktree(memory: Memory, request: relay.Request) -> Memory:
    """Only an event's `cwd` follows the agent into a worktree, which has its own branch and files."""
    if request["cwd"] in ("", request["project"]) or not in_a_repository(Path(request["cwd"])):
        return memory
    there = memory.in_project(request["cwd"])
    return there if there.project.name == memory.project.name else memory


@contextmanager
def serving_hooks(memory: Memory) -> Iterator[None]:
    """While this is open, the hooks of clients that are set up as this server is ask it."""
    setup, stopped = (
        [memory.workspace, memory.settings.also_read, memory.settings.timezone],
        threading.Event(),
    )
    preparing = threading.Thread(target=_keep_ready, args=[memory, setup, stopped], daemon=True)
    preparing.start()
    try:
        with relay.listening(
            spool.folder_of(memory.settings), setup, lambda request: answer(memory, request)
        ):
            yield
    finally:
        stopped.set()
        preparing.join()


def _keep_ready(memory: Memory, setup: list[object], stopped: threading.Event) -> None:
    """Once for each lull after a write, and by only one of the servers."""
    folder, before, done = spool.folder_of(memory.settings), None, None
    files = [memory.settings.dir / name for name in ("wellkept.db", "wellkept.db-wal")]
    while not (memory.settings.database_url or stopped.wait(_QUIET_SECONDS)):
        with suppress(OSError, WellkeptError):
            is_a_lull = before == (before := ready.versions(files)) != done and not spool.waiting(folder)
            questions = [one for one in ready.missing(folder) if one["setup"] == setup] if is_a_lull else []
            if questions and spool.claim(folder / "preparing.handled", str(os.getpid()), 2 * _QUIET_SECONDS):
                for question in questions:
                    prepare(memory, question)
                done = before
