"""Telling from the name of a tool or a program whether it only looks, or may change something."""

import re

_LOOKS_ONLY = re.compile(
    r"(?i)(?:^|[_. ])(?:get|list|search|find|read|fetch|look_?up|query|view|show|describe|check|grep|glob)"
    r"(?![a-z])|^(?:ls|cat|echo|head|tail|rg|pwd|which|wc|tree|git (?:status|diff|log))\b"
)
_CHANGES = re.compile(
    r"(?i)(?:^|__|_(?:and|or)_| )(?:add|append|create|delete|remove|update|set|put|write|save|send|replace"
    r"|insert|drop|alter|truncate|clear|check_?(?:in|out))(?![a-z])| >$"
)


def acts(action: str) -> bool:
    """Whether it may change something, going by its name."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", action)
    return bool(_CHANGES.search(name)) or not _LOOKS_ONLY.search(name)
