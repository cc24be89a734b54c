"""Everything that a program may rely on, as one line for each promise."""

import inspect
from enum import Enum

from cyclopts import App
from pydantic import BaseModel

import wellkept
from wellkept.cli.app import COMMANDS, app
from wellkept.models.settings import Settings
from wellkept.server import dashboard, rest
from wellkept.tools import TOOLSETS, UNLISTED_NAMES

KINDS_OF_MEMORY = ("personal", "tasks", "tools")


def public_surface(memory):
    lines = [f"setting WELLKEPT_{name.upper()}" for name in Settings.model_fields]
    for name in wellkept.__all__:
        lines += _describe(name, getattr(wellkept, name))
    for name in KINDS_OF_MEMORY:
        lines += _describe(f"Memory.{name}", type(getattr(memory, name)))
    lines += _describe("Memory.short_term()", type(memory.short_term()))
    for toolset, tools in TOOLSETS.items():
        for tool in tools:
            lines += _describe_tool(toolset, tool)
    lines += [f"tool {name}" for name in UNLISTED_NAMES]
    for route in [*dashboard.routes(), *rest.routes(list(TOOLSETS))]:
        lines += [f"route {method} {route.path}" for method in route.methods]
    for name in COMMANDS:
        lines += _describe_command(name, app[name])
    return sorted(set(lines))


def _describe(name, value):
    lines = [f"name {name}"]
    if inspect.isfunction(value):
        return lines + _describe_parameters(name, value)
    if not inspect.isclass(value):
        return lines
    if issubclass(value, Enum):
        return lines + [f"name {name}.{member.name} = {member.value}" for member in value]
    if issubclass(value, BaseModel):
        lines += [f"name {name}.{field}" for field in value.model_fields]
    elif "." not in name and not issubclass(value, Exception):
        lines += _describe_parameters(name, value.__init__)
    inherited = {*dir(BaseModel), *dir(Exception)} if issubclass(value, BaseModel | Exception) else set()
    for member in set(dir(value)) - inherited:
        if not member.startswith("_"):
            lines += _describe(f"{name}.{member}", inspect.getattr_static(value, member))
    return lines


def _describe_parameters(name, function):
    lines = []
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        optional = parameter.default is not parameter.empty or parameter.kind.name.startswith("VAR")
        lines.append(f"{'optional' if optional else 'required'} {name}({parameter.name})")
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            lines.append(f"position {name}({parameter.name}) = {position}")
    return lines


def _describe_tool(toolset, tool):
    lines = [f"tool {tool.name} in {toolset}"]
    for argument, schema in tool.schema["properties"].items():
        need = "required" if argument in tool.schema.get("required", ()) else "optional"
        lines.append(f"{need} {tool.name}({argument}: {schema['type']})")
        choices = schema.get("items", schema).get("enum", ())
        lines += [f"choice {tool.name}({argument} = {choice})" for choice in choices]
    return lines


def _describe_command(name, command: App):
    lines = [f"command {name}"]
    if command.default_command:
        for argument in command.assemble_argument_collection():
            if argument.parse and argument.show:
                lines += [f"flag {name} {flag}" for flag in argument.names]
    for inner in command:
        if not inner.startswith("-"):
            lines += _describe_command(f"{name} {inner}", command[inner])
    return lines
