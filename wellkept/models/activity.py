"""What `activity` returns."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel

Occasion = Literal["briefing", "resumption", "prompt", "failure"]


class Told(BaseModel):
    id: str
    title: str  # As it is now.
    form: Literal["whole", "title", "pointer", "suggestion"]
    occasion: Occasion
    at: datetime


class ConversationActivity(BaseModel):
    id: str | None  # For `get_memory`, once the conversation has been captured.
    title: str | None
    at: datetime
    session_id: str | None
    project: str | None
    client: str | None
    tokens: int = 0
    told: list[Told] = []


class Opened(BaseModel):
    id: str
    title: str
    times: int


class Activity(BaseModel):
    since: datetime
    tokens: int  # Of all that was added to prompts, at 3.5 bytes a token.
    days: dict[date, int]  # Those tokens by day, in the user's zone.
    conversations: list[ConversationActivity]  # The latest first.
    opened: list[Opened]  # The most often opened first.
