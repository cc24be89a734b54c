"""A tool is a typed function: its schema, its checks and its description all come from there."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, Field

from wellkept.memory.facade import Memory
from wellkept.models.arguments import arguments_model, validate, without_blanks
from wellkept.models.errors import InvalidInputError
from wellkept.tools.schemas import flatten
from wellkept.tools.unfiled import as_unfiled, would_be_unfiled

Reply = dict[str, Any]
Effect = Literal["reads", "adds", "changes", "destroys"]


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Reply]
    effect: Effect
    takes_project: bool = False
    unlisted: frozenset[str] = frozenset()  # Arguments that it takes, though a client is not told of them.

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = flatten(self._model.model_json_schema())
        if self.takes_project:
            schema["properties"]["project"] = {"type": "string"}
        schema["properties"]["workspace"] = {"type": "string"}
        return schema

    @cached_property
    def listed_schema(self) -> dict[str, Any]:
        listed = {name: one for name, one in self.schema["properties"].items() if name not in self.unlisted}
        return self.schema | {"properties": listed}

    @cached_property
    def _model(self) -> type[BaseModel]:
        return arguments_model(self.function)

    def call(self, memory: Memory, arguments: Mapping[str, Any]) -> Reply:
        """Raises a WellkeptError whose message is fit for the caller."""
        given = without_blanks(arguments)
        if unknown := given.keys() - self.schema["properties"].keys():
            valid = ", ".join(self.schema["properties"])
            raise InvalidInputError(
                f"{min(unknown)[:60]}: {self.name} has no such argument. It takes {valid}."
            )
        if "workspace" in given:
            memory = memory.in_workspace(given.pop("workspace"))
        if "project" not in given:
            if would_be_unfiled(self.name, memory, given):
                return as_unfiled(memory, lambda view: self.function(view, **validate(self._model, given)))
            return self.function(memory, **validate(self._model, given))
        memory = memory.in_project(given.pop("project"))
        reply = self.function(memory, **validate(self._model, given))
        if self.effect == "reads" and (warning := memory.project.warning):
            reply["warnings"] = list(dict.fromkeys([warning, *reply.get("warnings", ())]))
        return reply


def tool(effect: Effect, *, takes_project: bool = False) -> Callable[[Callable[..., Reply]], Tool]:
    return lambda function: Tool(function, effect, takes_project)


def described(description: str) -> Any:
    return Field(description=description)
