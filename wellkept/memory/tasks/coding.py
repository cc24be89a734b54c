"""Runs that work on code. Their steps (read, edit, test) are the same each time, and teach nothing."""

from wellkept.memory.tool_use.commands import Effect, commands_of, edits_a_file, effect_of, path_of
from wellkept.models.runs import Run

_LONGEST_PROCEDURE = 8  # Commands. A longer run is a search for the way, and no procedure to repeat.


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
