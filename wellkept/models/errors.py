"""Errors whose message is written for the person or agent who made the call."""


class WellkeptError(Exception):
    """The base of every error that Wellkept raises on purpose."""


class InvalidInputError(WellkeptError, ValueError):
    """An argument or a setting was refused. Nothing was changed."""


class ChangedError(InvalidInputError):
    """The memory is no longer as the caller saw it."""

    def __init__(self) -> None:
        super().__init__("The memory has changed since you saw it, so nothing was done.")


class AccessError(WellkeptError):
    """The caller's token does not allow it. Says nothing of what exists."""


class NotFoundError(WellkeptError, LookupError):
    """No memory has that id in this workspace."""

    def __init__(self, memory_id: str) -> None:
        super().__init__(f"No memory has the id {memory_id[:80]!r} in this workspace.")


class StoreError(WellkeptError):
    """The database could not be read or written."""


class DamagedStoreError(StoreError):
    """The database's own structure is broken."""


class ModelError(WellkeptError):
    """A model is missing, damaged or out of reach."""
