"""`wellkept serve`."""

from typing import Literal

from wellkept.cli.common import Listed, StoreOptions
from wellkept.cli.serving import open_as_a_server, serve_stdio, serving
from wellkept.models.settings import Settings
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
    chosen = choose_toolsets(toolsets or ())
    if transport == "stdio":
        serve_stdio(_settings(store), chosen, wire.early or wire.Wire())
        return
    from wellkept.server.http import build_app, serve_http

    with serving(_settings(store)) as (memory, _):
        serve_http(build_app(memory, chosen, host), host, port, "/sse" if transport == "sse" else "/mcp")


def ui(*, port: int = 8003, browser: bool = True, store: StoreOptions = _DEFAULT_STORE) -> None:
    """Open the dashboard, for whoever has the link that this prints.

    Args:
        port: 0 takes a free one.
        browser: Open it in the default browser.
    """
    import webbrowser

    from wellkept.server.guard import LinkKeys
    from wellkept.server.http import build_app, serve_http

    keys = LinkKeys()

    def visit(address: str) -> None:
        webbrowser.open(f"{address}/ui#token={keys.for_the_browser}")

    with open_as_a_server(_settings(store)) as memory:
        app = build_app(memory, choose_toolsets(()), "127.0.0.1", keys)
        serve_http(app, "127.0.0.1", port, f"/ui#token={keys.printed}", visit if browser else None)


def _settings(store: StoreOptions) -> Settings:
    settings = store.settings()
    return settings.model_copy(update={"workspace": store.workspace.strip()}) if store.workspace else settings
