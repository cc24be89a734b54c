"""Memory by subject: a service, a file, a colleague."""

from collections import defaultdict

from wellkept.memory.facade.views import Part
from wellkept.memory.subjects.about import about
from wellkept.memory.subjects.graph import Graph
from wellkept.models.arguments import Name, Names, checked
from wellkept.models.subjects import Subject


class Subjects(Part):
    """Spellings that differ only in case, spaces, dashes or a plural are one subject by themselves."""

    @checked
    def get(self, name: Name) -> Subject:
        """What is known of it now, what was known before, and the subjects that are named beside it."""
        return about(self._space, name)

    @checked
    def named_in(self, memory_ids: Names[Name]) -> list[str]:
        """The subjects that these memories name, the most often named first."""
        space = self._space
        graph, spellings = Graph(space), defaultdict(list)
        for record in space.store.find(space.readable(ids=memory_ids)):
            for key, spelling in graph.subjects_of(record, doubtful=False).items():
                spellings[key].append(spelling)
        return [named[0] for named in sorted(spellings.values(), key=len, reverse=True)]

    @checked
    def merge(self, name: Name, other: Name) -> None:
        """Treat two names as one subject, such as k8s and Kubernetes."""
        space = self._space
        with space.writing(index=False):
            Graph(space).merge([name, other])

    @checked
    def part(self, spelling: Name) -> None:
        """Treat exactly this spelling as a subject by itself."""
        space = self._space
        with space.writing(index=False):
            Graph(space).part(spelling)
