"""The cause of a failure. Many causes end in the same general line, so it is read from the whole output."""

import re
from typing import Any

from wellkept.language.errors import Weight, lines_of, telling_line, weigh
from wellkept.language.outputs import unwrap
from wellkept.language.signatures import names_what_is_missing, particulars
from wellkept.models.records import fingerprint

# Where an error came from differs from one time to the next, and why it came does not.
_FRAME = re.compile(r'(?m)^[ \t]*(?:File "[^\n]*|\S+:\d+: in \S+)\n(?:    [^\n]*\n)*')
_WARNING = re.compile(r"(?i)^warn(?:ing)?\W+")
_NEAR = 5  # Lines.


def cause_of(output: Any) -> str:
    """A hash of the lines that complain, then one for each plain line near the telling one."""
    line = telling_line(output)
    lines = lines_of(_FRAME.sub("", unwrap(output).text))
    weights = [weigh(_WARNING.sub("", one)) for one in lines]
    least, near = Weight.CAUSE, set()
    if not names_what_is_missing(line):  # Or the line says it all, whatever is printed round it.
        at = next((at for at, one in enumerate(lines) if line.startswith(one[:80])), 0)
        window = range(max(0, at - _NEAR), min(len(lines), at + _NEAR + 1))
        least, near = Weight.COMPLAINT, {particulars(lines[n]) for n in window if weights[n] is Weight.TEXT}
    telling = {particulars(one) for one, weight in zip(lines, weights, strict=True) if weight >= least}
    if weigh(line) < Weight.CAUSE:  # Then any of the plain lines may be the cause.
        telling, near = telling | near, set()
    key = fingerprint(*sorted({particulars(line), *telling} - {""}))
    return " ".join([key, *sorted(fingerprint(one)[:8] for one in near if one)])


def same_cause(one: str, other: str) -> bool:
    """One output may have a banner that the other lacks. If each has lines of its own, they differ."""
    (key, *near), (other_key, *other_near) = one.split(), other.split()
    return key == other_key and (set(near) <= set(other_near) or set(other_near) <= set(near))
