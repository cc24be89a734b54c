"""Runs that work on code. Their steps (read, edit, test) are the same each time, and teach nothing."""

import re
from collections.abc import Sequence

from wellkept.language.arguments import without_home
from wellkept.language.chunks import sentences, shorten
from wellkept.memory.tool_use.commands import Effect, commands_of, edits_a_file, effect_of, path_of
from wellkept.models.runs import Run

_LONGEST_PROCEDURE = 8  # Commands. A longer run is a search for the way, and no procedure to repeat.
_LONGEST_REASON = 320


def works_on_code(run: Run) -> bool:
    """As against one that follows a procedure, such as a refund or a deployment."""
    effects = [effect_of(command) for call in run.calls for command in commands_of(call)]
    on_files = [call for call in run.calls if not commands_of(call) and (path_of(call) or edits_a_file(call))]
    if not effects:
        return 2 * len(on_files) > len(run.calls)
    if Effect.EDITS in effects or any(map(edits_a_file, on_files)):
        return True
    others = sum(not commands_of(call) for call in run.calls) - len(on_files)
    only_looks = not others and not {Effect.RUNS, Effect.ARRANGES} & set(effects)
    return only_looks or len(effects) + len(on_files) > _LONGEST_PROCEDURE


def reasons(run: Run, keys: Sequence[str]) -> dict[str, str]:
    """What the agent made of each failure, by the key of the failed call."""
    said = {}
    for turn in run.turns:
        at = turn.calls_before - 1
        if turn.role == "assistant" and at >= 0 and not run.calls[at].success and keys[at] not in said:
            text = re.sub(r"(?s)```.*?```|^[A-Z]+: ", "", turn.text[:2000])
            said[keys[at]] = _as_many_as_fit(sentences(without_home(" ".join(text.split()))))
    return said


def _as_many_as_fit(said: Sequence[str]) -> str:
    """An explanation opens by repeating the error, and ends with what to do."""
    kept = list(said)
    while len(kept) > 1 and len(" ".join(kept)) > _LONGEST_REASON:
        kept.pop(0)
    return shorten(" ".join(kept), _LONGEST_REASON)
