"""Working through the queue of messages and facts that wait for the readers."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from wellkept.inference.judge import Judge
from wellkept.memory.conversations.drawing import draw
from wellkept.memory.core.assist import Assistant
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import waiting
from wellkept.memory.facts.reconcile import reconcile
from wellkept.memory.facts.records import in_order
from wellkept.models.errors import ModelError, StoreError
from wellkept.models.personal import Recorded
from wellkept.models.records import Record

_AT_ONCE = 16
# Seconds that a call gives to reading. A server's thread does the rest, and so does the next call.
_AFTER_A_WRITE = {"library": math.inf, "command": math.inf, "server": 4.0, "hook": 0.0}
_BEFORE_A_READ = {"library": 10.0, "command": 2.0, "server": 0.0, "hook": 0.0}


class Reading:
    """One call's reading. What it finds, and why it stopped early, goes into `result`."""

    def __init__(
        self, space: Workspace, result: Recorded, seconds: float, *, wait_for_models: bool = False
    ) -> None:
        self._space, self._result = space, result
        self._deadline = time.monotonic() + seconds
        self._wait = wait_for_models
        self._assistant = Assistant(space, result.warnings)
        self.drawn: list[Record] = []
        self.problem = ""

    def of_these(self, messages: Sequence[str], facts: Sequence[str]) -> bool:
        """Those ids, in their order. Returns whether it came to the end."""
        try:
            if not all(self._draw(part) for part in _in_parts(messages)):
                return False
            drawn = [fact.id for fact in self.drawn]
            return all(self._reconcile(part) for part in _in_parts([*facts, *drawn]))
        except (ModelError, StoreError) as error:
            self.problem = str(error).removeprefix("Searching by keywords only: ").rstrip(".")
            return False

    def of_the_rest(self) -> bool:
        """Whatever waits and is not claimed. Returns whether it came to the end."""
        while True:
            facts = waiting.unclaimed(self._space, waiting.FACTS, _AT_ONCE)
            messages = [] if facts else waiting.unclaimed(self._space, waiting.MESSAGES, _AT_ONCE)
            self.drawn = []
            if not (facts or messages):
                return True
            if not self.of_these(messages, facts):
                waiting.release(self._space, [fact.id for fact in self.drawn])
                return False

    def _draw(self, ids: Sequence[str]) -> bool:
        if time.monotonic() >= self._deadline:
            return False
        if messages := waiting.records(self._space, waiting.MESSAGES, ids):
            self.drawn += draw(self._space, messages, self._reader, self._assistant)
        return True

    def _reconcile(self, ids: Sequence[str]) -> bool:
        if time.monotonic() >= self._deadline:
            return False
        if facts := waiting.records(self._space, waiting.FACTS, ids):
            self._space.engine.embedder.get(wait=self._wait)
            reconcile(self._space, sorted(facts, key=in_order), self._reader, self._assistant, self._result)
        return True

    def _reader(self) -> Judge:
        readers = self._space.engine.readers
        if not (reader := readers.get(wait=self._wait)):
            raise ModelError(readers.problem)
        return reader


def read_after_a_write(
    space: Workspace, messages: Sequence[str], facts: Sequence[str], result: Recorded
) -> list[Record]:
    """Returns the facts that were drawn from the messages."""
    reading = Reading(space, result, _AFTER_A_WRITE[space.engine.role])
    if not reading.of_these(messages, facts):
        with suppress(StoreError):  # The claim runs out by itself.
            waiting.release(space, [*messages, *facts, *(fact.id for fact in reading.drawn)])
        reason = reading.problem or "there is much to read"
        result.warnings.append(f"All is stored. The full check for facts and changes comes later: {reason}.")
        space.engine.worker.wake()
    return reading.drawn


def read_before_a_read(space: Workspace) -> None:
    """So that what a missing model or an ended process has left unread is not served stale."""
    if not space.read_only and (seconds := _BEFORE_A_READ[space.engine.role]):
        with suppress(StoreError):  # Neither a full disk nor a busy writer must stop a read.
            if waiting.count(space):
                Reading(space, Recorded(), seconds, wait_for_models=True).of_the_rest()


def _in_parts(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    return (ids[start : start + _AT_ONCE] for start in range(0, len(ids), _AT_ONCE))
