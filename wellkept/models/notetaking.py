"""What passes between Wellkept and the model that writes notes from a conversation."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints


class Unlearnt(BaseModel):
    id: str
    title: str
    at: datetime
    project: str
    session_id: str | None
    client: str | None  # The one that it was held in, if that is known.
    tokens: int  # About how many it takes to read.


class Assignment(BaseModel):
    conversation_id: str
    end: int  # The position after its last message.
    material: dict[str, Any]  # The messages, and the notes that exist.
    prompt: str
    tokens: int


class WrittenNote(BaseModel):
    title: Annotated[str, StringConstraints(strip_whitespace=True, min_length=3, max_length=200)]
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=10, max_length=3000)]
    quote: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    rule: bool = False
    replaces: list[str] = []


class Written(BaseModel):
    notes: Annotated[list[WrittenNote], Field(max_length=20)]
