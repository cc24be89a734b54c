"""The public API. Import these names from `wellkept` itself."""

from wellkept import __version__
from wellkept.inference.endpoint import Endpoint
from wellkept.inference.supplied import Encoder, Entailment
from wellkept.memory.answers.policy import DecisionPolicy, DefaultPolicy
from wellkept.memory.core.tokens import Tokens
from wellkept.memory.facade import Memory
from wellkept.memory.facade.agent import Agent
from wellkept.memory.facade.bookmarks import Bookmarks
from wellkept.memory.facade.browsing import Browsing
from wellkept.memory.facade.learning import Learning
from wellkept.memory.facade.personal import PersonalMemory
from wellkept.memory.facade.project import ProjectMemory
from wellkept.memory.facade.projects import Projects
from wellkept.memory.facade.reme import RemeObjects
from wellkept.memory.facade.short_term import ShortTermMemory
from wellkept.memory.facade.subjects import Subjects
from wellkept.memory.facade.tasks import TaskMemory
from wellkept.memory.facade.tools import ToolMemory
from wellkept.models.activity import Activity, ConversationActivity, Opened, Told
from wellkept.models.decisions import LoggedDecision, MemoryDecision, RetrievalResult
from wellkept.models.entries import (
    Excerpt,
    Feedback,
    Finding,
    Forgotten,
    Found,
    Imported,
    MemoryEntry,
    Page,
    Retired,
    SearchResults,
    Status,
)
from wellkept.models.enums import MemoryAction, MemoryKind, MemoryScope, MemoryState, MemoryType, Mode
from wellkept.models.erasure import Change, Erasure
from wellkept.models.errors import (
    AccessError,
    ChangedError,
    InvalidInputError,
    ModelError,
    NotFoundError,
    StoreError,
    WellkeptError,
)
from wellkept.models.messages import Message
from wellkept.models.notetaking import Assignment, Unlearnt
from wellkept.models.personal import Conflict, Fact, Recalled, Recorded
from wellkept.models.projects import FilesChecked, Project, Stale
from wellkept.models.recollection import RecalledMemory, Recollection
from wellkept.models.settings import Settings
from wellkept.models.subjects import Neighbour, Subject
from wellkept.models.tasks import Advice, Learnt, Lesson, NewLesson
from wellkept.models.tokens import Token
from wellkept.models.tool_calls import CallsRecorded, Guideline, Statistics, ToolCall
from wellkept.ready import ReadyBriefing
from wellkept.store import Store

MemoryManager = Memory

__all__ = [
    "AccessError",
    "Activity",
    "Advice",
    "Agent",
    "Assignment",
    "Bookmarks",
    "Browsing",
    "CallsRecorded",
    "Change",
    "ChangedError",
    "Conflict",
    "ConversationActivity",
    "DecisionPolicy",
    "DefaultPolicy",
    "Encoder",
    "Endpoint",
    "Entailment",
    "Erasure",
    "Excerpt",
    "Fact",
    "Feedback",
    "FilesChecked",
    "Finding",
    "Forgotten",
    "Found",
    "Guideline",
    "Imported",
    "InvalidInputError",
    "Learning",
    "Learnt",
    "Lesson",
    "LoggedDecision",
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
    "Mode",
    "ModelError",
    "Neighbour",
    "NewLesson",
    "NotFoundError",
    "Opened",
    "Page",
    "PersonalMemory",
    "Project",
    "ProjectMemory",
    "Projects",
    "ReadyBriefing",
    "Recalled",
    "RecalledMemory",
    "Recollection",
    "Recorded",
    "RemeObjects",
    "Retired",
    "RetrievalResult",
    "SearchResults",
    "Settings",
    "ShortTermMemory",
    "Stale",
    "Statistics",
    "Status",
    "Store",
    "StoreError",
    "Subject",
    "Subjects",
    "TaskMemory",
    "Token",
    "Tokens",
    "Told",
    "ToolCall",
    "ToolMemory",
    "Unlearnt",
    "WellkeptError",
    "__version__",
]
