"""Replies of bounded size, which say when they are cut."""

import json
from collections.abc import Iterable

from pydantic import BaseModel

from wellkept.language.chunks import shorten
from wellkept.models.entries import MemoryEntry
from wellkept.models.personal import Recorded
from wellkept.tools.definition import Reply

PAGE = 16_000  # Characters of one text that a reply holds in full.
PREVIEW = 2_000  # Characters of one text among several.
BUDGET = 32_000  # Characters of a list of results.


dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def clip(item: Reply, size: int = PREVIEW) -> Reply:
    """Cut the item's long values, and mark it `truncated`. get_memory pages through the whole text."""
    for key, value in list(item.items()):
        if isinstance(value, str) and len(value) > size:
            item |= {key: shorten(value, size), "truncated": True}
        elif isinstance(value, dict | list) and len(dumps(value)) > max(size, PREVIEW):
            item |= {key: type(value)(), "truncated": True}
    return item


def fit(items: Iterable[Reply], key: str = "memories", budget: int = BUDGET) -> Reply:
    """As many items as the budget holds, and at least one."""
    listed = list(items)
    for count, item in enumerate(listed):
        budget -= len(dumps(item))
        if budget < 0 and count:
            return {key: listed[:count], "truncated": True, "omitted": len(listed) - count}
    return {key: listed}


def plain(model: BaseModel) -> Reply:
    return model.model_dump(mode="json", exclude_none=True)


def results(model: BaseModel) -> Reply:
    """A library result whose `memories` may be many or long."""
    reply = plain(model)
    return reply | fit(map(clip, reply["memories"]))


def recorded(result: Recorded) -> Reply:
    reply = results(result)
    reply |= fit(map(clip, reply["superseded"]), "superseded", BUDGET // 4)
    if "suggestions" in reply:
        reply |= fit(map(clip, reply["suggestions"]), "suggestions", BUDGET // 8)
    return reply | fit(reply["conflicts"], "conflicts", BUDGET // 4)


def entry(memory: MemoryEntry, size: int = PREVIEW) -> Reply:
    return clip(memory.to_dict(), size) | ({"warnings": memory.warnings} if memory.warnings else {})
