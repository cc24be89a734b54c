"""The dashboard: one page with no outside parts, and the calls that it makes."""

import functools
import secrets
from importlib import resources
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from wellkept.memory.facade import Memory
from wellkept.server.dashboard.views import EXPORT, VIEWS
from wellkept.server.rest import endpoint

PAGES = ("/", "/ui", "/ui/")
_STATIC = "/ui/static/"
_MEDIA_TYPES = {"js": "text/javascript", "css": "text/css"}


def routes(*, local: bool = False) -> list[Route]:
    def view(memory: Memory, request: Request, body: dict[str, Any]) -> Response:
        if not (found := VIEWS.get(request.path_params["name"])):
            return JSONResponse({"error": "There is no such view."}, 404)
        return JSONResponse(found.call(memory.for_remote_caller(read_known_folders=local), body))

    return [
        Route("/", lambda _: RedirectResponse("ui")),
        Route("/ui", lambda _: page()),
        Route(_STATIC + "{name}", _static),
        Route("/ui/export", endpoint(_export), methods=["POST"]),
        Route("/ui/{name}", endpoint(view, author="dashboard"), methods=["POST"]),
    ]


def page(path: str = "/ui", status: int = 200) -> Response:
    """It holds no data, so it can also be the body of a 401, and ask for a token."""
    nonce = secrets.token_urlsafe()  # A module passes it on to those that it imports.
    # Relative, since a proxy may serve all of this under a prefix.
    folder = "static" if path == "/ui/" else "ui/static"
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    )
    html = _files()["index.html"].format(nonce=nonce, folder=folder)
    return HTMLResponse(html, status, {"Content-Security-Policy": policy, "Cache-Control": "no-store"})


def is_static(path: str) -> bool:
    """Whether it is one of the page's scripts or styles, which are the same for everyone."""
    name = path.removeprefix(_STATIC)
    return path.startswith(_STATIC) and name in _files() and name.rpartition(".")[2] in _MEDIA_TYPES


@functools.cache
def _files() -> dict[str, str]:
    files = (resources.files(__name__) / "static").iterdir()
    return {file.name: file.read_text("utf-8") for file in files if not file.name.startswith(".")}


def _static(request: Request) -> Response:
    if not is_static(_STATIC + (name := request.path_params["name"])):
        return JSONResponse({"error": "There is no such file."}, 404)
    headers = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
    return Response(_files()[name], 200, headers, _MEDIA_TYPES[name.rpartition(".")[2]])


def _export(memory: Memory, _: Request, body: dict[str, Any]) -> Response:
    return Response(EXPORT.call(memory, body)["text"], media_type="application/octet-stream")
