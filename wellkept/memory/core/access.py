"""Which workspaces a name stands for, and what may be done there. Every view of the store is made here."""

from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from wellkept.memory.core.workspace import Workspace
from wellkept.models.arguments import Name, Names, explain
from wellkept.models.errors import AccessError, InvalidInputError

_NAMES = TypeAdapter(Names[Name])


def open_workspace(caller: Workspace, names: str) -> Workspace:
    """Another workspace, for the same caller."""
    engine, token = caller.engine, caller.token
    try:
        first, *others = _NAMES.validate_python(names)
    except ValidationError as error:
        raise InvalidInputError(f"workspace: {explain(error).removeprefix('[0]: ')}") from None
    except ValueError:
        raise InvalidInputError("workspace: must not be blank.") from None
    if token and not {first, *others} <= set(token.workspaces):
        raise AccessError(f"This token is only for these workspaces: {', '.join(token.workspaces)}.")
    settings, read_only = engine.settings, "this token is read-only" if token and token.read_only else ""
    if others:
        read_only = "several can be read together, but a write names one"
    elif settings.workspace == first:
        others = [
            name for name in settings.also_read if name != first and (not token or name in token.workspaces)
        ]
    elif settings.workspace and first in settings.also_read:
        read_only = f"{first!r} is in WELLKEPT_ALSO_READ, so it is only read"
    return replace(caller, name=first, also_read=others, read_only=read_only)
