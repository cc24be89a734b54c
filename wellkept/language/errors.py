"""Telling an error from a result, in what a tool returned."""

import re
from typing import Any

from wellkept.language.arguments import parsed

_SOUNDS_LIKE_ONE = re.compile(
    r"(?i)\W{0,5}(?:(?:tool_use_)?error\b(?![./_-]\w| (?:handling|rate|log|code)s?\b)|traceback \(|fatal:"
    r"|(?:\w+ )?failed(?: to\b| with\b|[:(.]| \(|$)|[\w.]*(?:error|exception):|\w+ ERR!"
    r"|(?:exit code|exit status):? [1-9]|HTTP[/\d.]* [45]\d\d\b|[45]\d\d (?-i:[A-Z])[A-Za-z ]{5,30}(?:$"
    r"|[\n:])"
    r"|(?:\w+ )?timed out|rate limit (?:exceeded|reached)|permission denied|unauthori[sz]ed\W*$"
    r"|[^\n]{0,120}: (?:command not found|permission denied|no such file or directory))"
)
_FAILED_TESTS = re.compile(
    r"\n(?:=+ |Tests: +)?[1-9]\d* failed(?:, \d.*| in \d.*)?$|\nFAILED \(.*$"
)  # A runner's last line.


def is_error(output: Any) -> bool:
    if isinstance(result := parsed(output), dict):
        fields = {key.lower().replace("_", ""): value for key, value in result.items()}
        return bool(
            any(fields.get(key) for key in ("error", "errors", "iserror"))
            or any(str(fields.get(key) or 0) != "0" for key in ("exitcode", "returncode"))
            or False in (fields.get("success", True), fields.get("ok", True))
            or re.fullmatch(r"(?i)error|failed|[45]\d\d", str(fields.get("statuscode", fields.get("status"))))
        )
    if not isinstance(result, str):
        return False
    return bool(_SOUNDS_LIKE_ONE.match(result[:300]) or _FAILED_TESTS.search(result[-200:].rstrip()))


def telling_line(output: Any) -> str:
    """The one line of a failed call's output that says what went wrong. Empty if none does."""
    return str(output).strip().rpartition("\n")[2]
