"""The notes that an event gets. This runs in a server, or in the hook itself if there is none."""

from contextlib import AbstractContextManager, suppress

from wellkept import spool
from wellkept.integrations.clients.hooks import relay
from wellkept.integrations.clients.hooks.event import FAILURE, PROMPT, START
from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.errors import StoreError

# Seconds for what earlier hooks have queued. A briefing needs the last conversation, and a cure the last
# calls.
_FOR_THE_SPOOL = {START: 2.5, FAILURE: 0.3}


def answer(memory: Memory, request: relay.Request) -> str:
    kind, text = request["kind"], request["text"][: limits.QUERY].strip()
    memory = memory.as_author("hook", client=request["client"]).in_project(request["project"] or "*")
    if kind in _FOR_THE_SPOOL:
        with suppress(StoreError):
            memory.read_spool(_FOR_THE_SPOOL[kind])
    if kind == FAILURE:
        return memory.tools.cures(text).prompt_context if text else ""
    if kind == START or (kind == PROMPT and text):
        session_id = request["session_id"].strip() or None
        return memory.context(
            text or None, tokens=request["tokens"], with_briefing=kind == START, session_id=session_id
        )
    return ""


def serving_hooks(memory: Memory) -> AbstractContextManager[None]:
    """While this is open, the hooks of clients that are set up as this server is ask it."""
    settings = memory.settings
    folder = spool.folder_for(
        settings.dir, settings.database_url.get_secret_value() if settings.database_url else None
    )
    setup = [memory.workspace, settings.also_read, settings.timezone]
    return relay.listening(folder, setup, lambda request: answer(memory, request))
