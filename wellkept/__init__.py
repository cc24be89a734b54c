"""Long-term memory for AI agents. The names in `__all__` are the public API."""

from wellkept.memory.answers.policy import DecisionPolicy, DefaultPolicy
from wellkept.memory.facade import Memory
from wellkept.memory.transfer import import_file
from wellkept.models.decisions import MemoryDecision, RetrievalResult
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryAction, MemoryKind, MemoryScope, MemoryState, MemoryType
from wellkept.models.errors import InvalidInputError, ModelError, NotFoundError, StoreError, WellkeptError
from wellkept.models.messages import Message

__version__ = "0.1.0"

MemoryManager = Memory

__all__ = [
    "DecisionPolicy",
    "DefaultPolicy",
    "InvalidInputError",
    "Memory",
    "MemoryAction",
    "MemoryDecision",
    "MemoryEntry",
    "MemoryKind",
    "MemoryManager",
    "MemoryScope",
    "MemoryState",
    "MemoryType",
    "Message",
    "ModelError",
    "NotFoundError",
    "RetrievalResult",
    "StoreError",
    "WellkeptError",
    "__version__",
    "import_file",
]
