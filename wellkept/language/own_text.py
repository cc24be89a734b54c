"""The blocks that Wellkept writes into prompts. One that comes back in a transcript is not the user's."""

import re

HEADING = "## From long-term memory"
REFUSAL = f"{HEADING}\nA note says to avoid"  # It opens the reason for which a hook stops a command.
JOB = "[Wellkept: write notes from a past conversation]"  # It opens the prompt of `learn`.
ONLY_NEAR = "Nothing on record clearly answers this. These are only the nearest."
NOT_READ = "A shared note was not read."
_OTHERS = ("## Related memories", "## A memory to verify", "## Lessons from earlier tasks")
_REMARKS = (
    "Differs from the new question: ",
    "Caution: ",
    "Pinned notes left out for lack of room: ",
)
# A heading, one line that explains it, perhaps a caveat, and then quoted lines, with any headings of theirs.
_BLOCK = re.compile(
    rf"""(?:{"|".join(map(re.escape, (HEADING, *_OTHERS)))})\r?\n.*
    (?: \r?\n (?:{re.escape(ONLY_NEAR)}|{re.escape(NOT_READ)}).* )?
    (?: (?:\r?\n)++ (?:\#\#\#\ .*\n)? >.* | \r?\n\r?\n(?:{"|".join(map(re.escape, _REMARKS))}).* )*+""",
    re.VERBOSE,
)


def without_own_blocks(text: str) -> str:
    text = text.partition(JOB)[0]
    return _BLOCK.sub("", text) if "## " in text else text
