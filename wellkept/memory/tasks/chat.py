"""A run with no tool calls, such as a debugging chat. Which advice helped is for its reader to see."""

from itertools import pairwise

from wellkept.language.chunks import shorten
from wellkept.memory.tasks.cues import says_something
from wellkept.models.runs import Run

_MOST_REPLIES = 3
_ALL_REPLIES, _LONGEST_ANSWER = 480, 90  # Characters.


def exchanges(run: Run) -> list[str]:
    """The agent's last replies, each with what the user said to it."""

    def quoted(text: str, size: int) -> str:
        return f'"{shorten(" ".join(run.generaliser.text(text[:1500]).split()), size)}"'

    replies = [
        (turn.text, following.text if following and following.role == "user" else "")
        for turn, following in pairwise([*run.turns, None])
        if turn and turn.role == "assistant" and says_something(turn.text[:1500])
    ][-_MOST_REPLIES:]
    return [
        f"- {quoted(reply, _ALL_REPLIES // len(replies))}"
        + (answer and f" The user: {quoted(answer, _LONGEST_ANSWER)}")
        for reply, answer in replies
    ]
