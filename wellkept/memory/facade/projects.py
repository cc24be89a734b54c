"""The projects of a workspace."""

from wellkept.memory.facade.views import Part
from wellkept.memory.forgetting.erase import delete_project
from wellkept.memory.projects import exclusion, manage
from wellkept.memory.tool_use.upkeep import join_guidelines
from wellkept.memory.transcripts.spooled import drain
from wellkept.models.arguments import Name, Text, checked
from wellkept.models.entries import Forgotten
from wellkept.models.errors import InvalidInputError
from wellkept.models.projects import Project


class Projects(Part):
    """Each method takes a project by its name or by a path in it."""

    def all(self) -> list[Project]:
        """The last changed first."""
        return manage.listed(self._space)

    def names(self) -> list[str]:
        """In alphabetical order. Unlike `all`, it counts no memories, so it is quick in a large store."""
        return manage.names(self._space)

    @checked
    def get(self, project: Text) -> Project:
        return manage.described(self._space, manage.existing(self._space, project))

    @checked
    def rename(self, project: Text, name: Name) -> None:
        """The old name keeps working."""
        space = self._space
        with space.writing(index=False):
            manage.rename(space, manage.existing(space, project), name)

    @checked
    def merge(self, project: Text, into: Text) -> None:
        """Make two projects one. Where both have a value for a subject or a question, the later holds."""
        space = self._space
        with space.writing():
            source, target = manage.on_record(space, project), manage.existing(space, into)
            if source == target:
                raise InvalidInputError(f"Both of those are the project {target!r}.")
            manage.relabel(space, source, target)
            manage.keep_the_later(space, target)
            join_guidelines(space, target)
        exclusion.tell_hooks(space)

    @checked
    def exclude(self, project: Text, excluded: bool = True) -> str:
        """Capture nothing more from the project or the folders inside it, or begin again. Returns its name.

        What was said in the meantime stays out.
        """
        space = self._space
        if not excluded:
            drain(space.engine)
        with space.writing(index=False):
            name = manage.on_record(space, project)
            if excluded:
                exclusion.exclude(space, name)
            else:
                exclusion.capture_again(space, name, project)
        exclusion.tell_hooks(space)
        return name

    @checked
    def forget(self, project: Text) -> Forgotten:
        """Erase the project, with every memory and tool call that belongs to it, for good."""
        space = self._space
        drain(space.engine)
        with space.writing(index=False):
            forgotten = delete_project(space, manage.existing(space, project))
        forgotten.warnings += space.store.scrub()
        return forgotten
