"""Handing a step to the optional LLM. Every step has a local form, which takes over on any fault."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel

from wellkept.language.terms import terms
from wellkept.memory.core.workspace import Workspace
from wellkept.models.errors import ModelError

Reply = TypeVar("Reply", bound=BaseModel)

# Names of tools, figures, links, paths, flags and code.
_CHECKABLE = re.compile(
    r"\b[a-z]+(?:_[a-z]+)+\b|\b[A-Za-z][a-z]+(?:[A-Z][a-z]+)+\b|\b\d{2,}\b|\b\w[\w-]{1,60}\.[a-z]{2,}[\w/.-]*"
    r"|(?<!\S)(?:--?[a-z]+|/[\w/.-]*)|(?<=`)\w[\w-]*"
)


class Assistant:
    """For one call. After a fault it asks nothing more, so that a slow model is waited for only once."""

    def __init__(self, space: Workspace, warnings: list[str]) -> None:
        self._chat = space.engine.chat
        self._warnings = warnings

    @property
    def available(self) -> bool:
        return self._chat is not None

    def ask(
        self,
        step: str,
        instructions: str,
        data: Any,
        shape: type[Reply],
        check: Callable[[Reply], None] = lambda _: None,
    ) -> Reply | None:
        """None if there is no LLM or it failed. `check` raises a ValueError to refuse the reply."""
        if not self._chat:
            return None
        try:
            check(reply := self._chat.ask(instructions, data, shape))
        except (ModelError, ValueError) as error:
            self._chat = None
            self._warnings.append(f"The LLM failed to {step}, so the local step was used: {error}.")
            return None
        return reply


def require_grounded(text: str, source: str, least_shared: float = 0.25) -> None:
    """Refuse a text that names a tool, figure or link that its source lacks, or that strays from it."""
    if any(token.rstrip(".,)") not in source for token in _CHECKABLE.findall(text)):
        raise ValueError("it named something that its input does not hold")
    words = set(terms(text))
    if len(words & set(terms(source))) < least_shared * len(words):
        raise ValueError("its reply had little to do with its input")
