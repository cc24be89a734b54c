"""`wellkept serve`."""

import gc
import sys
import webbrowser
from typing import Literal

from wellkept.cli.common import Listed, StoreOptions
from wellkept.integrations.clients.folders import in_the_working_project
from wellkept.integrations.clients.hooks.answers import serving_hooks
from wellkept.memory.facade import Memory
from wellkept.models.heap import share_one_heap
from wellkept.server import wire
from wellkept.tools import choose_toolsets

_DEFAULT_STORE = StoreOptions()


def serve(
    *,
    transport: Literal["stdio", "sse", "http"] = "stdio",
    host: str = "127.0.0.1",
    port: int = 8002,
    toolsets: Listed = None,
    store: StoreOptions = _DEFAULT_STORE,
) -> None:
    """Run the MCP server.

    Args:
        transport: Both `sse` and `http` serve /sse and /mcp.
        host: Any address but loopback needs a token.
        port: 0 takes a free one.
        toolsets: Groups of tools to offer, with commas, or `core` for a short list. Default: all.
    """
    gc.disable()  # Importing makes many objects and no garbage.
    chosen = choose_toolsets(toolsets or ())
    from wellkept.server.mcp import build_server, serve_stdio

    gc.freeze()  # What is imported stays for good, and going through it again would pause a call.
    gc.enable()
    with _serving(store) as memory, serving_hooks(memory):
        for offer in (offers := memory.import_offers()):
            print(offer, file=sys.stderr)
        if transport == "stdio":
            serve_stdio(
                build_server(in_the_working_project(memory), chosen, offers), wire.early or wire.Wire()
            )
            return
        from wellkept.server.http import build_app, serve_http

        serve_http(build_app(memory, chosen, host), host, port, "/sse" if transport == "sse" else "/mcp")


def ui(*, port: int = 8003, browser: bool = True, store: StoreOptions = _DEFAULT_STORE) -> None:
    """Open the dashboard, for whoever has the link that this prints.

    Args:
        port: 0 takes a free one.
        browser: Open it in the default browser.
    """
    from wellkept.server.guard import LinkKeys
    from wellkept.server.http import build_app, serve_http

    keys = LinkKeys()

    def visit(address: str) -> None:
        webbrowser.open(f"{address}/ui#token={keys.for_the_browser}")

    with _serving(store) as memory:
        app = build_app(memory, choose_toolsets(()), "127.0.0.1", keys)
        serve_http(app, "127.0.0.1", port, f"/ui#token={keys.printed}", visit if browser else None)


def _serving(store: StoreOptions) -> Memory:
    share_one_heap()
    settings = store.settings()
    if store.workspace:
        settings = settings.model_copy(update={"workspace": store.workspace.strip()})
    return Memory(settings=settings, role="server")
