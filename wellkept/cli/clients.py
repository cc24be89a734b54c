"""`wellkept context` and `hook`."""

import json
import os
import sys
import threading
from pathlib import Path

from wellkept.cli.common import IN_PROJECT, ProjectOptions, StoreOptions
from wellkept.integrations.clients import hooks as events
from wellkept.integrations.clients.environment import server_environment
from wellkept.memory.facade import Memory
from wellkept.tools import TOOLSETS

_HOOK_SECONDS = 5
_DEFAULT_STORE = StoreOptions()


def context(prompt: str = "", /, *, tokens: int = 600, options: ProjectOptions = IN_PROJECT) -> None:
    """Print the briefing and the memories that bear on a prompt, as notes for an agent.

    Args:
        tokens: The budget, at 3.5 bytes a token.
    """
    with options.open() as memory:
        notes = memory.context(prompt.strip() or None, tokens=tokens)
        warnings = memory.status().warnings if prompt.strip() else []
    options.show({"context": notes}, [notes] if notes else [], warnings)


def hook(
    *,
    tokens: int = 600,
    config: Path | None = None,
    client: str | None = None,
    store: StoreOptions = _DEFAULT_STORE,
) -> None:
    """Answer the Cursor or Claude Code hook event on standard input. It always succeeds, within 5 seconds.

    Args:
        config: The client's file that lists the server. The hook takes its settings from there.
        client: The client that the hook was installed for, by the name that `install` takes.
    """
    replies: list[dict[str, object]] = []

    def work() -> None:
        try:
            text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
            event = json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))
            os.environ.update(server_environment(config) if config else {})
            local = {"offline": True, "llm_model": None}  # No download and no LLM may hold the client up.
            settings = store.settings().model_copy(update=local)
            own = [tool.name for tools in TOOLSETS.values() for tool in tools]
            with Memory(settings=settings, workspace=store.workspace, role="hook") as memory:
                replies.append(events.answer(memory, event, tokens, own))
        except Exception as error:  # noqa: BLE001  Whatever happens here, the client must go on.
            print(f"wellkept: {error}", file=sys.stderr)

    (worker := threading.Thread(target=work, daemon=True)).start()
    worker.join(_HOOK_SECONDS)
    print(json.dumps(replies[0] if replies else {}), flush=True)
    if worker.is_alive():
        os._exit(0)
