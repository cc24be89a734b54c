"""Reading what other calls have left in the queues: for want of time, of a model, or because they ended."""

from contextlib import suppress

from wellkept.memory.conversations.drawing import draw
from wellkept.memory.core.engine import Engine
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import waiting
from wellkept.memory.facts.comparing import compare_waiting
from wellkept.models.errors import StoreError
from wellkept.models.personal import Recorded

_ON_THE_SPOT = 2.0  # Seconds.


def read_the_backlog(space: Workspace, shift: waiting.Shift) -> bool:
    """Whatever waits and is not claimed, the facts first. Returns whether it came to the end."""
    while not shift.has_ended:
        if facts := waiting.unclaimed(space, waiting.FACTS):
            compare_waiting(space, facts, Recorded(), shift)
        elif messages := waiting.unclaimed(space, waiting.MESSAGES):
            drawn = draw(space, messages, Recorded(), shift)
            compare_waiting(space, [fact.id for fact in drawn], Recorded(), shift)
        else:
            return True
    return False


def read_on_opening(engine: Engine) -> None:
    """Where no server is at it. A recall writes nothing, and must not serve as true what is outdated."""
    with suppress(StoreError):  # Neither a full disk nor a busy writer must stop a read.
        compare_on_the_spot(*(Workspace(engine, name) for name in engine.store.waiting_workspaces()))


def compare_on_the_spot(*spaces: Workspace) -> None:
    """As many of the waiting facts as a caller can wait for."""
    shift = waiting.Shift(_ON_THE_SPOT)
    for space in spaces:
        while not shift.has_ended and (facts := waiting.unclaimed(space, waiting.FACTS)):
            compare_waiting(space, facts, Recorded(), shift)
