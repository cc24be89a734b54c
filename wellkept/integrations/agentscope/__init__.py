"""Long-term memory for AgentScope: three classes for 1.x, and a middleware for 2.x.

With 1.x, import this module before `agentscope` itself.
"""

from importlib import import_module, metadata
from typing import Any

__all__ = ["MemoryMiddleware", "PersonalLongTermMemory", "TaskLongTermMemory", "ToolLongTermMemory"]

try:
    _LINE = metadata.version("agentscope").partition(".")[0]
except metadata.PackageNotFoundError:
    raise ImportError(
        "This needs the `agentscope` extra: pip install '.[agentscope]' in the clone."
    ) from None

if _LINE == "1":  # It imports a name that mcp 2 has dropped, and fails without it.
    _http = import_module("mcp.client.streamable_http")
    vars(_http).setdefault("streamablehttp_client", _http.streamable_http_client)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(name)
    if (name == "MemoryMiddleware") == (_LINE == "1"):
        offered = "the LongTermMemory classes" if _LINE == "1" else "MemoryMiddleware"
        raise ImportError(f"{name} is not for AgentScope {_LINE}.x. Use {offered}.")
    return getattr(import_module(f"{__name__}.{'v1' if _LINE == '1' else 'v2'}"), name)
