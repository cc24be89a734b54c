"""The items of OpenAI's Responses API, as chat messages."""

from collections.abc import Mapping
from typing import Any

_UNSAID = ("reasoning", "item_reference", "mcp_list_tools", "mcp_approval_request", "mcp_approval_response")


def as_chat_message(item: Mapping[str, Any]) -> Mapping[str, Any]:
    """Anything that is no such item is returned as it is."""
    kind = item.get("type")
    if not isinstance(kind, str) or item.get("role"):
        return item
    call_id = item.get("call_id") or item.get("id")
    if kind.endswith("_call_output"):
        return {"role": "tool", "tool_call_id": call_id, "content": _content(item.get("output"))}
    if kind == "mcp_call":  # The server ran it, so the item holds its result too.
        use = {"type": "tool_use", "id": call_id, "name": item.get("name"), "input": item.get("arguments")}
        result = {"type": "tool_result", "tool_use_id": call_id, "is_error": bool(item.get("error"))}
        content = item.get("error") or item.get("output")
        return {"role": "assistant", "content": [use, result | {"content": content}]}
    if kind.endswith("_call"):
        call = {"name": item.get("name") or kind.removesuffix("_call"), "arguments": _arguments(item)}
        return {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": call}]}
    return {"role": "assistant", "content": ""} if kind in _UNSAID else item


def _arguments(item: Mapping[str, Any]) -> Any:
    action = item.get("action")
    if isinstance(action, Mapping) and isinstance(action.get("commands"), list):
        return {"command": "\n".join(map(str, action["commands"]))}
    return item.get("arguments") or item.get("input") or action or item.get("operation")


def _content(output: Any) -> Any:
    """A shell gives one result for each command, and the last says how the script ended."""
    is_shell = (
        isinstance(output, list) and output and isinstance(output[-1], Mapping) and "outcome" in output[-1]
    )
    return output[-1:] if is_shell else output
