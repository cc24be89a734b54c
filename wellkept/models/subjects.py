"""What is known of a subject, such as a service, a file or a colleague."""

from pydantic import BaseModel

from wellkept.models.entries import MemoryEntry


class Neighbour(BaseModel):
    name: str
    memory_ids: list[str]  # Those that name both subjects.
    memories: int  # How many name this one.


class Subject(BaseModel):
    name: str
    spellings: list[str]
    memories: list[MemoryEntry]  # What holds now, the latest first.
    history: list[MemoryEntry]  # What has been superseded.
    neighbours: list[Neighbour]
