"""One hook event, in the same terms whichever client sent it."""

import json
import os
from typing import Any, NamedTuple

COMPACTION, COMMAND = "compaction", "command"
START, PROMPT, CALL, FAILURE, TURN_END, CHECK = "start", "prompt", "call", "failure", "turn end", "check"
_KINDS = {
    "sessionstart": START,
    "userpromptsubmit": PROMPT,
    "beforeagent": PROMPT,
    "beforesubmitprompt": PROMPT,
    "pretooluse": COMMAND,
    "beforetool": COMMAND,
    "posttooluse": CALL,
    "aftertool": CALL,
    "posttoolusefailure": FAILURE,
    "wellkeptdoctor": CHECK,
    **dict.fromkeys(["stop", "afteragent", "precompact", "precompress", "sessionend"], TURN_END),
}
_GEMINIS = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "PreCompress")
_COPILOTS = ("copilot-cli", "vscode")  # VS Code may run either its own harness or that of Copilot CLI.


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

    @property
    def ends_the_session(self) -> bool:
        return self.name.lower() == "sessionend"

    @property
    def may_come_twice(self) -> bool:
        """These clients also run the hooks that were installed for others."""
        return self.client in ("cursor", *_COPILOTS)

    def reply(self, notes: str) -> dict[str, Any]:
        if not notes:
            return {}
        if self.client == "cursor":
            return {"additional_context": notes} | ({"continue": True} if self.kind == PROMPT else {})
        return self._specific({"additionalContext": notes})

    def refusal(self, reason: str) -> dict[str, Any]:
        """With no reason, it says nothing. It never approves, since that would skip the user's own say."""
        if not reason:
            return {}
        if self.client == "cursor":
            return {"permission": "deny", "agent_message": reason, "user_message": reason}
        if self.client == "gemini-cli":
            return {"decision": "deny", "reason": reason}
        return self._specific({"permissionDecision": "deny", "permissionDecisionReason": reason})

    def _specific(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Copilot reads them at the top, where Codex refuses any key that it does not know."""
        nested = {"hookSpecificOutput": {"hookEventName": self.name} | fields}
        return nested | fields if self.client in _COPILOTS else nested


def read_event(content: bytes, installed_for: str | None) -> Event:
    fields = json.loads(content.decode("utf-8-sig", "replace"))
    whole = json.dumps(fields, ensure_ascii=False).encode(errors="replace")  # No half emoji.
    if not isinstance(fields := json.loads(whole, parse_constant=str), dict):
        raise ValueError("the event is not a JSON object")
    event = Event("", "", "", "", "", fields)
    name = event.text("hook_event_name", "hookEventName")
    roots = fields.get("workspace_roots")
    root = str(roots[0]) if isinstance(roots, list) and roots else ""
    if root[:1] == "/" and root[2:3] == ":":  # Cursor writes /c:/Users on Windows.
        root = root[1:]
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or root or event.text("cwd")
    session_id = event.text("conversation_id", "session_id", "sessionId")[:200]
    return Event(
        name, _KINDS.get(name.lower(), ""), _sender(name, fields, installed_for), session_id, folder, fields
    )


def _sender(name: str, fields: dict[str, Any], installed_for: str | None) -> str:
    """A plugin's hooks serve several clients, and some clients run those of Claude Code."""
    if name[:1].islower() or "cursor_version" in fields:
        return "cursor"
    if installed_for not in (None, "claude-code", *_COPILOTS):
        return installed_for or ""
    if name in _GEMINIS:
        return "gemini-cli"
    if "timestamp" in fields or "hookEventName" in fields:  # Neither Claude Code nor Codex dates an event.
        return "copilot-cli" if os.environ.get("COPILOT_CLI") or installed_for == "copilot-cli" else "vscode"
    is_a_rollout = os.path.basename(str(fields.get("transcript_path"))).startswith("rollout-")  # noqa: PTH119
    return installed_for or ("codex" if is_a_rollout or "turn_id" in fields else "claude-code")
