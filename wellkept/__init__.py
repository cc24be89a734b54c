"""Long-term memory for AI agents. The names in `__all__` are the public API.

They are imported on first use, so that a hook, which runs on every prompt, does not pay for them.
"""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from wellkept.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        is_public = name[:1].isupper() or name == "__all__"  # The others are modules.
        if is_public and hasattr(public := importlib.import_module("wellkept.public"), name):
            return getattr(public, name)
        raise AttributeError(f"module 'wellkept' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))
