"""Telling an error from a result in what a tool returned, and finding the line that says what it is."""

import builtins
import re
from enum import IntEnum
from typing import Any

from wellkept.language.arguments import parsed
from wellkept.language.chunks import shorten
from wellkept.language.outputs import fields_of, unwrap

_SOUNDS_LIKE_ONE = re.compile(
    r"(?i)\W{0,5}(?:(?:tool_use_)?error\b(?![./_-]\w| (?:handling|rate|log|code)s?\b)|traceback \(|fatal:"
    r"|(?:\w+ )?failed(?: to\b| with\b|[:(.]| \(|$)|[\w.]*(?:error|exception):|\w+ ERR!"
    r"|panic:|HTTP[/\d.]* [45]\d\d\b|[45]\d\d (?-i:[A-Z])[A-Za-z ]{5,30}(?:$"
    r"|[\n:])"
    r"|(?:\w+ )?timed out|rate limit (?:exceeded|reached)|permission denied|unauthori[sz]ed\W*$"
    r"|[^\n]{0,120}: (?:command not found|permission denied|no such file or directory))"
)
_FAILED_TESTS = re.compile(
    r"\n(?:=+ |Tests: +)?[1-9]\d* failed(?:, \d.*| in \d.*)?$|\nFAILED \(.*$"
)  # A runner's last line.


_TEST_SUMMARY = re.compile(
    r"(?m)\b[1-9]\d* (?:failed|failing|failures?)\b|\bfailures[=:] ?[1-9]|^FAILED \(|^\s*--- FAIL|\[FAIL\]$"
    r"|\b\d+ passed\b|^Ran \d+ tests? in"
)
_TASK_LABEL = re.compile(r"^(?:\[[\w:.@/ -]{1,40}\] |\d{4}-\d\d-\d\dT[\d:.]+Z |E {3,}|#\d+ [\d.]+ )+")
_EXCEPTION = re.compile(
    r"(?:Uncaught |Caused by: )?(?P<module>(?:\w+(?:\.|::))+)?"
    r"(?P<name>\w*(?:Error|Exception)|(?(module)[A-Z][a-z]+[A-Z]\w+|(?!)))\b(?: \[\w+\])?(?::|$)"
)
_LOCATED = re.compile(
    r"[^\s:(]+\.\w{1,6}(?::\d+(?::\d+)?(?::| -) |\(\d+,\d+\): )(?!warning|note|\w+Warning)\S"
)
_LABELLED = re.compile(
    r"(?i)(?:^|: |^\S+ )(?:error|fatal|panic)(?: ?\[?[A-Z]*\d+\]?)?: *\S"
    r"|(?-i:^(?:\S+ )?(?:ERROR|FATAL|ERR!|ERR_\w+|error) +\S|^CONFLICT \(|^! \[[a-z ]+\] )| panicked at "
)
_NO_SUCH = r"(?:unknown|unrecognized|invalid|illegal|no such|unexpected)"
NO_SUCH_FLAG = re.compile(rf"(?i){_NO_SUCH} (?:option|flag|arg)")
# The fixed words of shells, the C library, argument parsers and module loaders.
_SYSTEM = re.compile(
    r"(?i)command not found|: not found$|is not recognized as|no such file or directory|permission denied"
    r"|no module named|cannot find (?:module|package)|connection refused|address already in use"
    rf"|{_NO_SUCH} (?:option|flag|argument|(?:sub)?command)"
    r"|(?-i:\bE(?:NOENT|ACCES|PERM|ADDRINUSE|CONNREFUSED|RESOLVE)\b)"
)
_FAILED_TEST = re.compile(
    r"(?:--- )?FAIL(?:ED)?:? +\S|ERROR(?:: \w+ \(| \S+\.py\b)|[●✕✗×] \S|not ok \d|test \S+ \.\.\. FAILED"
)
_COMPLAINT = re.compile(
    r"(?i)\b(?:errors?|fail(?:s|ed|ure)?|cannot|can't|could ?n[o']t|unable|invalid|denied|not found"
    r"|missing)\b"
)
_NOISE = re.compile(
    r"(?i)(?:warning|warn|npm warn|hint|note|info|debug|ok|at|raise|except|usage)\b|(?:===|---) (?:RUN|PASS)"
    r"|[$>^✓]|File \"|Traceback \(|\S+ \S+ (?:INFO|DEBUG|WARN)\b|.* PASSED\b"
)
# What make, npm and other task runners print whatever went wrong.
_ONLY_THAT_IT_FAILED = re.compile(
    r"(?i)\*\*\* \[.*|\bcode \w+|\b(?:errors?|err|fatal|fail\w*|command|task|script|process|build|job"
    r"|exit\w*|status|with|non-zero|npm|yarn|make|mise|e?lifecycle|tests?|in|an?|occurred)\b"
    r"|\b(?:passed|skipped|warnings?)\b|`[^`]*`|(?<!\S)[^\s/\d]*+[/\d]\S*"
)
_PASSING = re.compile(
    r"(?i)time[d ]*out|deadline exceeded|connection reset|temporar(?:y|ily)|try again|rate limit|is locked"
    r"|\b(?:429|50[0234])\b|(?:could not|unable to) resolve host|(?-i:\bE(?:CONNRESET|AI_AGAIN|AGAIN|BUSY)\b)"
)
_SURROUNDINGS = (ImportError, OSError)
_LONGEST_LINE, _MOST_LINES = 240, 2000


class Weight(IntEnum):
    """How much a line says about why a call failed."""

    NOTHING = 0
    TEXT = 1
    COMPLAINT = 2
    FAILED_TEST = 3
    CAUSE = 4


def is_error(output: Any) -> bool:
    result = parsed(output)
    code, text = unwrap(result)
    if isinstance(result, dict):
        fields = fields_of(result)
        return bool(
            code
            or any(fields.get(key) for key in ("error", "errors", "iserror"))
            or False in (fields.get("success", True), fields.get("ok", True))
            or re.fullmatch(r"(?i)error|failed|[45]\d\d", str(fields.get("statuscode", fields.get("status"))))
        )
    if code is not None or not isinstance(result, str):
        return bool(code)
    return bool(_SOUNDS_LIKE_ONE.match(result[:300]) or _FAILED_TESTS.search(text[-200:]))


def has_failed(output: Any, arguments: Any) -> bool | None:
    """None for a command whose output has no exit code and no error: what is not known is no success."""
    is_a_command = isinstance(arguments, dict) and bool(arguments.keys() & {"command", "cmd"})
    return is_error(output) or (None if is_a_command and unwrap(output).code is None else False)


def telling_line(output: Any) -> str:
    """The one line of a failed call's output that says what went wrong. Empty if it printed nothing."""
    text = unwrap(output).text
    if raised := _raised(text):
        return shorten(raised, _LONGEST_LINE)
    lines = lines_of(text)
    weights = [weigh(line) for line in lines]
    if not lines:
        return ""
    at = weights.index(best := max(weights))
    if best <= Weight.TEXT and len(lines) > 3:  # A long report ends with its verdict.
        at = len(lines) - 1 - weights[::-1].index(best)
    line, following = lines[at], lines[at + 1 : at + 2]
    if following and line.endswith(":"):
        line = f"{line} {following[0]}"
    elif (
        following
        and weights[at + 1] == best
        and len(substance_of(line)) <= 3 < len(substance_of(following[0]))
    ):
        line = line if _LOCATED.match(line) or _SYSTEM.search(line) else following[0]  # A heading, then why.
    return shorten(line, _LONGEST_LINE)


def lines_of(text: str) -> list[str]:
    """Without the labels of task runners. Of a very long text, the start and the end."""
    lines = text.splitlines()
    if len(lines) > _MOST_LINES:
        lines = lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :]
    bare = (" ".join(_TASK_LABEL.sub("", line[:600].strip()).split()) for line in lines)
    return [line for line in bare if any(map(str.isalpha, line))]


def weigh(line: str) -> Weight:
    if _NOISE.match(line):
        return Weight.NOTHING
    if line.startswith(("___", "===", "!!!")):  # A test runner's heading or summary.
        return Weight.COMPLAINT if _COMPLAINT.search(line) else Weight.NOTHING
    if _FAILED_TEST.match(line):
        return Weight.FAILED_TEST
    if _LOCATED.match(line):
        return Weight.CAUSE
    if _EXCEPTION.match(line) or _LABELLED.search(line) or _SYSTEM.search(line):
        return Weight.CAUSE if substance_of(line) else Weight.NOTHING
    if _COMPLAINT.search(line):
        return Weight.COMPLAINT if substance_of(line) else Weight.NOTHING
    return Weight.TEXT


def blames_the_code(line: str, text: str) -> bool:
    """Whether the command ran, and found fault with the code that it was given.

    Such an error belongs to the work in hand. The others come from the surroundings, and will be met again.
    """
    if _SYSTEM.search(line):
        return False
    if named := _EXCEPTION.match(line):
        kind = getattr(builtins, named["name"], None)
        # Most languages share these names.
        if isinstance(kind, type) and kind not in (Exception, RuntimeError):
            return not issubclass(kind, _SURROUNDINGS)
    return bool(_LOCATED.match(line) or _FAILED_TEST.match(line) or _TEST_SUMMARY.search(text[-4000:]))


def may_pass_by_itself(line: str) -> bool:
    """A time-out or a busy server. Whatever is done before the next try seems to cure it."""
    return bool(_PASSING.search(line))


def substance_of(line: str) -> list[str]:
    """The words that say more than that something failed."""
    return re.findall(r"[^\W\d_]{2,}", _ONLY_THAT_IT_FAILED.sub(" ", line))


def _raised(text: str) -> str:
    """The exception that ends Python's last traceback."""
    _, found, frames = text.rpartition("Traceback (most recent call last):\n")
    ends = (line for line in frames.splitlines() if re.match(r"[A-Za-z_][\w.]*(?::|$)", line))
    return " ".join(next(ends, "")[:600].split()) if found else ""
