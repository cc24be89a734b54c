"""OpenCode's conversations, from its database."""

from datetime import UTC, datetime
from typing import Any

from wellkept.memory.transcripts.events import Called, Event, Returned, Said, Session, Titled

_NO_TITLE_YET = "New session - "


def read(conversation: dict[str, Any]) -> tuple[Session, list[Event]]:
    info = conversation["info"]
    session = Session(id=info["id"], folder=info.get("directory") or "", client="opencode")
    title = info.get("title") or _NO_TITLE_YET
    events: list[Event] = [] if title.startswith(_NO_TITLE_YET) else [Titled(title)]
    for message in conversation["messages"]:
        about = message["info"]
        at, by_user = datetime.fromtimestamp(about["time"]["created"] / 1000, UTC), about["role"] == "user"
        if not by_user and (about.get("summary") or not about["time"].get("completed")):
            continue  # It sums up for a compaction, or is still being written.
        for part in message["parts"]:
            if part["type"] == "text" and not (part.get("synthetic") or part.get("ignored")):
                events += [Said(part["id"], by_user, part["text"], at)] if part["text"].strip() else []
            elif part["type"] == "tool" and part["state"]["status"] in ("completed", "error"):
                events += _call(part, at)
    return session, [] if info.get("parentID") else events  # A subagent's prompts are not the user's.


def _call(part: dict[str, Any], at: datetime) -> list[Event]:
    state = part["state"]
    output = state.get("error") or state.get("output") or ""
    if isinstance(code := (state.get("metadata") or {}).get("exit"), int):
        output = f"Exit code {code}\n{output}"
    failed = True if state["status"] == "error" else None if part["tool"] == "bash" else False
    return [
        Called(part["callID"], part["tool"], state.get("input"), at),
        Returned(part["callID"], output, failed),
    ]
