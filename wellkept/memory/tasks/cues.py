"""What a run was asked to do, as the cue of its lessons."""

import re

from wellkept.language.chunks import sentences, shorten
from wellkept.language.placeholders import gist
from wellkept.language.terms import terms
from wellkept.models.runs import Run

_OPENING_TURNS = 2
_LONGEST_CUE = 240
_FEWEST_TERMS = 3  # A greeting has fewer, and so has a sentence that only gives an id.


def opening(run: Run) -> str:
    """How the task began, for matching later ones against."""
    text = run.task or " ".join(run.said_by("user")[:_OPENING_TURNS])
    return shorten(" ".join(re.sub(r"<\w+>", "", gist(run.generaliser.text(text[:2000]))).split()), 600)


def when_to_use(run: Run) -> str:
    """The task's name, or else the user's first words. Empty if the run has neither."""
    if run.task:
        return shorten(" ".join(run.generaliser.text(run.task[:1000]).split()), _LONGEST_CUE)
    turns = [sentences(run.generaliser.text(turn[:1500])) for turn in run.said_by("user")[:4]]
    telling = [[one for one in turn if says_something(one)] for turn in turns]
    brief = [[one for one in turn if terms(one)] for turn in turns]  # "Fix CI"
    said = " ".join(next(filter(None, telling + brief), []))
    return said and f'When the user says "{shorten(said, _LONGEST_CUE)}"'


def says_something(text: str) -> bool:
    return len(terms(gist(text).replace("<name>", ""))) >= _FEWEST_TERMS
