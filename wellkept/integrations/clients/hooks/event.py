"""One hook event, in the same terms whichever client sent it."""

import json
import os
from typing import Any, NamedTuple

COMPACTION = "compaction"
START, PROMPT, CALL, FAILURE, TURN_END, CHECK = "start", "prompt", "call", "failure", "turn end", "check"
_KINDS = {
    "sessionstart": START,
    "userpromptsubmit": PROMPT,
    "beforeagent": PROMPT,
    "beforesubmitprompt": PROMPT,
    "posttooluse": CALL,
    "aftertool": CALL,
    "posttoolusefailure": FAILURE,
    "wellkeptdoctor": CHECK,
    **dict.fromkeys(["stop", "afteragent", "precompact", "precompress", "sessionend"], TURN_END),
}


class Event(NamedTuple):
    name: str
    kind: str  # Empty for one that is of no interest.
    client: str
    session_id: str
    folder: str
    fields: dict[str, Any]

    def text(self, *names: str) -> str:
        """The first of those fields that is given."""
        return next(
            (value for name in names if isinstance(value := self.fields.get(name), str) and value), ""
        )

    @property
    def compacts(self) -> bool:
        """Gemini CLI's PreCompress is not taken for it, since that comes before every request."""
        return self.name.lower() == "precompact"

    def reply(self, notes: str) -> dict[str, Any]:
        if not notes:
            return {}
        if self.name[:1].islower():  # Cursor's names begin in lower case.
            return {"additional_context": notes} | ({"continue": True} if self.kind == PROMPT else {})
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": notes}}


def read_event(content: bytes, installed_for: str | None) -> Event:
    fields = json.loads(content.decode("utf-8-sig", "replace"))
    fields = json.loads(
        json.dumps(fields, ensure_ascii=False).encode(errors="replace"), parse_constant=str
    )  # No half emoji.
    if not isinstance(fields, dict):
        raise ValueError("the event is not a JSON object")
    event = Event("", "", "", "", "", fields)
    name = event.text("hook_event_name", "hookEventName")
    # Cursor and VS Code also run the hooks that were installed for Claude Code.
    client = installed_for or "claude-code"
    if name[:1].islower() or "cursor_version" in fields:
        client = "cursor"
    elif "hookEventName" in fields:
        client = "vscode"
    roots = fields.get("workspace_roots")
    root = str(roots[0]) if isinstance(roots, list) and roots else ""
    if root[:1] == "/" and root[2:3] == ":":  # Cursor writes /c:/Users on Windows.
        root = root[1:]
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or root or event.text("cwd")
    session_id = event.text("conversation_id", "session_id", "sessionId")[:200]
    return Event(name, _KINDS.get(name.lower(), ""), client, session_id, folder, fields)
