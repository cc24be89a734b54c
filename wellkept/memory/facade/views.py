"""Views of one store: from another workspace, in a project, or under another name."""

import copy
import json
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

from wellkept.memory.core.access import open_workspace
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.registry import locate
from wellkept.models.errors import InvalidInputError
from wellkept.models.tokens import Token


class Views:
    """A view shares its store and its models with the object that it came from, and costs nothing to make."""

    _base: Workspace  # Without its project.
    _project: str | None
    _project_named = False

    @property
    def workspace(self) -> str:
        return self._base.name

    @property
    def read_only(self) -> bool:
        return bool(self._base.read_only)

    @property
    def is_placed(self) -> bool:
        """Whether it was told where it is, even if that is `*` or a home folder, which are no project."""
        return bool(self._project and self._project.strip())

    @property
    def token(self) -> Token | None:
        """The token that limits this view, if one does."""
        return self._base.token

    def require_writable(self) -> None:
        """Raises the error that a write through this view would."""
        self._base.require_writable()

    def workspaces(self) -> list[str]:
        """Those that hold anything; for a token's bearer, those that the token is for."""
        return list(self.token.workspaces) if self.token else self._base.store.workspaces()

    def in_workspace(self, name: str, *, literal: bool = False) -> Self:
        """The same store, seen from another workspace.

        Names joined by commas give a read-only view of them all. With `literal`, a comma is part of the name.
        """
        names = json.dumps([name.replace(",", "%2C")]) if literal else name
        view = copy.copy(self)
        view._base = open_workspace(self._base, names)
        return view

    def in_project(self, project: str | os.PathLike[str], *, by_default: bool = False) -> Self:
        """A view in a project, given by a path or a name; `*` is a view of all projects.

        Reads see that project's memories and those that have none. Answers, lessons and tool calls that are
        written through the view belong to it. `by_default` is for a project that nobody asked for, such as
        the working folder's: then only project notes and answers with the scope `project` belong to it.
        """
        if not isinstance(project, str | os.PathLike):
            raise InvalidInputError("project: must be a path or a name.")
        view = copy.copy(self)
        view._project = project if isinstance(project, str) else os.path.abspath(project)  # noqa: PTH100
        view._project_named = not by_default
        return view

    def as_author(self, author: str | None, *, client: str | None = None) -> Self:
        """A view whose writes bear that name, unless a token or a setting has given them one.

        `client` is the program that the agent runs in. A briefing leaves out the rule files that it reads.
        """
        return self._with(author=self._base.author or author, client=client or self._base.client)

    def as_trial(self) -> Self:
        """A read-only view, whose reads are neither counted nor logged."""
        return self._with(read_only=self._base.read_only or "a trial only reads")

    def for_remote_caller(self, token: Token | None = None, *, read_known_folders: bool = False) -> Self:
        """A view in which paths are only names. No further view can widen what a `token` allows.

        With `read_known_folders` and no token, notes are still checked against the files in the folders that
        their projects have on record. A remote caller cannot put a folder on record for this.
        """
        view = self._with(remote=True, reads_known_folders=read_known_folders and not (token or self.token))
        if token:
            name = self.workspace if self.workspace in token.workspaces else token.workspaces[0]
            view._base = open_workspace(
                replace(view._base, author=token.name, token=token), json.dumps([name])
            )
        return view

    def _with(self, **changes: Any) -> Self:
        view = copy.copy(self)
        view._base = replace(self._base, **changes)
        return view

    @property
    def _space(self) -> Workspace:
        """The project is looked up for each call, since another process may have renamed or merged it."""
        if not self._project:
            return self._base
        return replace(self._base, project=locate(self._base, self._project, named=self._project_named))


class Part:
    """The methods of one kind of memory, such as `memory.personal`."""

    def __init__(self, get_space: Callable[[], Workspace]) -> None:
        self._get_space = get_space

    @property
    def _space(self) -> Workspace:
        return self._get_space()
