"""The dashboard: one page with no outside parts, and the calls that it makes."""

import base64
import functools
import hashlib
import io
from importlib import resources
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from wellkept.memory.facade import Memory
from wellkept.server.dashboard.views import VIEWS
from wellkept.server.rest import endpoint

PAGES = ("/", "/ui", "/ui/")
_SCRIPTS = ("core.js", "detail.js", "memories.js", "review.js", "decisions.js", "learning.js", "app.js")


def routes() -> list[Route]:
    return [
        Route("/", lambda _: RedirectResponse("ui")),
        Route("/ui", lambda _: page()),
        Route("/ui/export", endpoint(_export), methods=["POST"]),
        Route("/ui/{name}", endpoint(_view), methods=["POST"]),
    ]


def page(status: int = 200) -> Response:
    """It holds no data, so it can also be the body of a 401, and ask for a token."""
    html, policy = _assembled()
    return HTMLResponse(html, status, {"Content-Security-Policy": policy, "Cache-Control": "no-store"})


@functools.cache
def _assembled() -> tuple[str, str]:
    def read(name: str) -> str:
        return (resources.files(__name__) / "static" / name).read_text("utf-8")

    def digest(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    style, script = read("style.css"), "\n".join(map(read, _SCRIPTS))
    html = read("index.html").replace("/* style */", style).replace("/* script */", script)
    return html, (
        f"default-src 'none'; script-src {digest(script)}; style-src {digest(style)}; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )


def _view(memory: Memory, request: Request, body: dict[str, Any]) -> Response:
    if not (view := VIEWS.get(request.path_params["name"])):
        return JSONResponse({"error": "There is no such view."}, 404)
    return JSONResponse(view.call(memory, body))


def _export(memory: Memory, _: Request, body: dict[str, Any]) -> Response:
    memory = memory.in_workspace(body["workspace"]) if body.get("workspace") else memory
    memory.export(file := io.StringIO(), markdown=body.get("format") == "markdown")
    return Response(file.getvalue(), media_type="application/octet-stream")
