"""A bearer token, as it is stored."""

from pydantic import AwareDatetime, BaseModel, Field

from wellkept.models import clock


class Token(BaseModel):
    digest: str  # Of the secret, which is shown once and never kept.
    name: str
    workspaces: list[str]
    read_only: bool
    created_at: AwareDatetime = Field(default_factory=clock.now)
    revoked_at: AwareDatetime | None = None
