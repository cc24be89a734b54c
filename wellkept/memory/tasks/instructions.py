"""The rules in a run's own instructions that govern one of its calls."""

import re

import numpy as np

from wellkept.inference.embedder import Embedder
from wellkept.language.chunks import sentences
from wellkept.language.placeholders import gist
from wellkept.language.terms import terms
from wellkept.memory.tool_use.commands import action_of
from wellkept.models.errors import ModelError
from wellkept.models.runs import Run

# Routine, such as "first ask for the order number", is seldom the fault.
_RESTRICTS = re.compile(
    r"(?i)\b(?:cannot|can't|only|at most|never|don't|unless|(?:do|must|may|should|but) not"
    r"|not (?:be )?(?:allow|permitt)ed)\b|^if .*\b(?:can|may)\b"
)
_CONTINUES = re.compile(r"(?i)(?:other(?:wise)?|in that case|however)\b")
_LIST = re.compile(r":(?:\n[ \t]*[-*•] [^\n]+)+")
_MOST_RULES, _MOST_HEARD, _MOST_SHOWN, _LONGEST = 60, 12, 2, 400
_LEAST_FIT, _MARGIN = 0.25, 0.25  # In units of cosine.


class Rulebook:
    def __init__(self, run: Run, embedder: Embedder | None) -> None:
        self._run, self._embedder = run, embedder
        self._headings = _rules(run.instructions)

    def governing(self, at: int) -> list[str]:
        """Those closest to the call and to what the user had said. None without the embedder."""
        rules = list(self._headings)
        if not (rules and self._embedder):
            return []
        action = action_of(self._run.calls[at])
        try:
            worded, headed, (named, *heard) = (
                np.array(self._embedder.embed_all(texts))
                for texts in (rules, [self._headings[r] or r for r in rules], [action, *self._heard(at)])
            )
        except ModelError:
            return []
        to_call = worded @ named
        to_dialogue = np.sort(worded @ np.array(heard or [named]).T)[:, -2:].mean(axis=1)
        fit = to_call + 2 * to_dialogue
        # The call alone picks the section, as the talk covers other calls too.
        section = self._headings[rules[np.argmax(to_call + headed @ named)]]
        words = set(terms(action))
        ranked = [
            n
            for n in np.argsort(-fit)
            if to_call[n] >= _LEAST_FIT
            and (self._headings[rules[n]] == section or words <= set(terms(rules[n])[:4]))
        ]
        best = [rules[n] for n in ranked[:_MOST_SHOWN] if fit[n] >= fit[ranked[0]] - _MARGIN]
        return [self._run.generaliser.text(rule) for rule in best]

    def _heard(self, at: int) -> list[str]:
        turns = [turn.text for turn in self._run.turns if turn.role == "user" and turn.calls_before <= at]
        said = [gist(sentence[:300]) for text in (self._run.task, *turns) for sentence in sentences(text)]
        return [sentence for sentence in said if len(terms(sentence)) >= 4][-_MOST_HEARD:]


def _rules(instructions: str) -> dict[str, str]:
    """Each with the heading above it."""
    statements: list[tuple[str, str]] = []
    heading = ""
    for sentence in sentences(_LIST.sub(_on_one_line, instructions)):
        text = sentence.lstrip("-*• ")
        if text.startswith("#"):
            heading = text.lstrip("# ")
        elif statements and _CONTINUES.match(text) and len(statements[-1][0]) + len(text) < _LONGEST:
            statements[-1] = (f"{statements[-1][0]} {text}", heading)
        else:
            statements.append((text, heading))
    rules = [one for one in statements if 20 <= len(one[0]) <= _LONGEST and _RESTRICTS.search(one[0])]
    return dict(rules[:_MOST_RULES])


def _on_one_line(found: re.Match[str]) -> str:
    """A rule that ends in a colon needs its list, if that is short."""
    items = [line.strip("-*•. \t") for line in found[0].splitlines()[1:]]
    return f": {'; '.join(items)}." if sum(map(len, items)) <= _LONGEST // 2 else found[0]
