"""What personal memory returns."""

from datetime import datetime

from pydantic import BaseModel


class Fact(BaseModel):
    id: str
    content: str
    at: datetime


class Recorded(BaseModel):
    memories: list[Fact]
    warnings: list[str] = []


class Recalled(BaseModel):
    memories: list[Fact]
    warnings: list[str] = []
