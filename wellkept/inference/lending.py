"""One judge for all the servers on a store. Each open window has a server, and the judge takes 200 MB.

The first server that needs it loads it, and answers the others. If it ends or hangs, the next takes over.
"""

import json
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from wellkept import relay
from wellkept.inference.judge import Inference
from wellkept.inference.statements import Statement

_SETUP = ["judge", 1]  # A release whose judge answers otherwise takes the next number.
_PATIENCE, _LONGEST_ANSWER = 3, 30  # Seconds. A server that is loading a model does nothing else meanwhile.


class Lending:
    def __init__(self, folder: Path | None, run_here: Callable[..., Any]) -> None:
        """`run_here` takes the name of one of the judge's methods, and its arguments.

        No folder, no lending.
        """
        self._folder, self._run_here = folder, run_here
        self._listening = ExitStack()
        self._is_here = not folder

    def _is_elsewhere(self) -> bool:
        """Whether another server runs the judge. If none does, this one does from now on."""
        if self._is_here or not self._folder:
            return False
        with suppress(OSError), FileLock(self._folder / "lending.lock", timeout=2 * _PATIENCE):
            if not self._is_here and self._ask("") is not None:
                return True
            self._lend(self._folder)
        self._is_here = True
        return False

    def run(self, method: str, *arguments: str) -> Any:
        reply = None if self._is_here else self._ask(method, *arguments)
        if reply is None and self._is_elsewhere():
            reply = self._ask(method, *arguments)
        return self._run_here(method, *arguments) if reply is None else json.loads(reply)

    def close(self) -> None:
        self._listening.close()

    def _ask(self, method: str, *arguments: str) -> str | None:
        request = {"method": method, "arguments": arguments}
        if not self._folder:
            return None
        return relay.ask(self._folder, _SETUP, request, patience=_PATIENCE, seconds=_LONGEST_ANSWER)

    def _lend(self, folder: Path) -> None:
        def answer(request: relay.Request) -> str:
            return json.dumps(request["method"] and self._run_here(request["method"], *request["arguments"]))

        if not self._is_here:
            self._is_here = True
            self._listening.enter_context(relay.listening(folder, _SETUP, answer))


class BorrowedJudge:
    def __init__(self, lending: Lending) -> None:
        self._run = lending.run

    def weigh(self, premise: str, hypothesis: str) -> Inference:
        return Inference(*self._run("weigh", premise, hypothesis))

    def outdates(self, older: str, newer: str) -> float:
        return float(self._run("outdates", older, newer))

    def lasting(self, message: str) -> list[Statement]:
        return [Statement(*one) for one in self._run("lasting", message)]

    def reads(self, text: str) -> bool:
        return bool(self._run("reads", text))

    def fits(self, first: str, second: str) -> bool:
        return bool(self._run("fits", first, second))
