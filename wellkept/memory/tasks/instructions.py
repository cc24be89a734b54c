"""The rules in a run's own instructions that govern one of its calls."""

import math
import re
from collections import Counter

from wellkept.memory.tasks.run import Run
from wellkept.memory.text.chunks import sentences
from wellkept.memory.text.terms import terms
from wellkept.memory.tool_use.arguments import as_text
from wellkept.memory.tool_use.commands import action_of
from wellkept.models.tool_calls import ToolCall

_BINDING = re.compile(
    r"(?i)\b(?:cannot|can't|only|at most|not (?:be )?allowed|must|never|do not|don't|needs? to)\b"
)
_FORBIDDING = re.compile(
    r"(?i)\b(?:not|cannot|can't|don't|only|at most|never)\b"
)  # Routine is seldom the fault.
_MOST = 2


def governing(run: Run, call: ToolCall) -> list[str]:
    """Those that share the rarest words with the call, and with the talk that led up to it."""
    rules = _rules(run.instructions)
    spread = Counter(term for words in rules.values() for term in words)
    named, given = set(terms(action_of(call))), set(terms(as_text(call.input)[:2000]))
    heard = set(terms(" ".join(run.said_by("user"))))

    def fit(rule: str) -> float:
        weights = (
            math.log(len(rules) / spread[term]) * (2 * (term in named) + (term in given) + (term in heard))
            for term in rules[rule]
        )
        return (2 if _FORBIDDING.search(rule) else 1) * sum(weights) / math.sqrt(len(rules[rule]))

    touching = [rule for rule in rules if len(rules[rule] & (named | given)) >= 2]
    return [run.particulars.text(rule) for rule in sorted(touching, key=fit, reverse=True)[:_MOST]]


def _rules(instructions: str) -> dict[str, set[str]]:
    """Each with its words, and those of the heading above it."""
    rules, heading = {}, ""
    for sentence in sentences(instructions):
        if sentence.startswith("#"):
            heading = sentence
        elif _BINDING.search(sentence) and 30 <= len(sentence) <= 220:
            rules[sentence.lstrip("-*• ")] = set(terms(f"{heading} {sentence}"))
    return rules
