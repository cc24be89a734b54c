"""A server's process. This needs no command parser, so that a client's start can do without one."""

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from wellkept.integrations.clients.folders import in_the_working_project
from wellkept.integrations.clients.hooks.answers import serving_hooks
from wellkept.memory.facade import Memory
from wellkept.models.errors import WellkeptError
from wellkept.models.heap import return_freed_memory, share_one_heap
from wellkept.models.settings import Settings, load_settings
from wellkept.server.stdio import StdioServer
from wellkept.server.wire import Wire
from wellkept.tools import choose_toolsets


def serve_by_the_environment(toolset: str, wire: Wire) -> None:
    try:
        serve_stdio(load_settings(), choose_toolsets([toolset]), wire)
    except WellkeptError as error:
        sys.exit(f"wellkept: {error}")


def serve_stdio(settings: Settings, toolsets: Sequence[str], wire: Wire) -> None:
    with serving(settings) as (memory, offers):
        StdioServer(in_the_working_project(memory), toolsets, offers, wire).serve()


@contextmanager
def serving(settings: Settings) -> Iterator[tuple[Memory, list[str]]]:
    """The store, open to hooks too, and what there is to say of other programs' stores beside it."""
    with open_as_a_server(settings) as memory, serving_hooks(memory):
        for offer in (offers := memory.import_offers()):
            print(offer, file=sys.stderr)
        yield memory, offers


def open_as_a_server(settings: Settings) -> Memory:
    gc.freeze()  # What is imported stays for good, and going through it again would pause a call.
    gc.enable()
    return_freed_memory()
    share_one_heap()
    return Memory(settings=settings, role="server")
