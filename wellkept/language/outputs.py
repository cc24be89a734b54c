"""Taking a command's exit code and its text out of the wrappings that clients put round them."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from wellkept.language.arguments import as_text, parsed

_CODE = r"(-?\d{1,10})(?!\d)"
_EXIT = rf"""(?: (?:the[ ])? (?:command|process) [ ] (?:exited|finished|failed|completed) [ ] with [ ] )?
    (?: (?:non-zero[ ])? (?:exit|return) [ _]? (?:code|status) | (?<=with[ ]) (?:code|status) )
    [:=]? [ ]? {_CODE}"""
_TAGGED = re.compile(rf"\s*<(?:return_?code|exit_?code)>\s*{_CODE}\s*</\w+>")
# Only a client's own header lines may come before the code, or a log that quotes one would count.
_HEADER = r"(?:(?:Chunk[ ]ID|Wall[ ]time|Command|Directory|Original[ ]token[ ]count|Total[ ]output.*):.*\n)*"
_LEADING = re.compile(rf"(?ix) \s* {_HEADER} (?:error:[ ])? \[? {_EXIT} [.\]]* [:\s]* {_HEADER}")
_TRAILING = re.compile(
    rf"""(?imx) ^ (?: <(?:shellId:[ ]\S+[ ]completed|exited)[ ]with[ ] | [\[(<] )?
    {_EXIT} [.\])>]* (?:\n(?:Signal|Background|Process[ ]Group).*)* \s* \Z"""
)
_LABEL = re.compile(r"\A(?:Command output|Output):\s*")
_TAGS = re.compile(r"</?(?:output|output_head|output_tail|stdout|stderr|tool_use_error|error)>")
_COLOURS = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_CODE_FIELDS = ("exitcode", "returncode", "exitstatus")
_TEXT_FIELDS = ("stdout", "output", "aggregatedoutput", "stderr", "error", "errors", "message", "detail")
_STOPPED = re.compile(
    r"""(?ix) \W{0,3} (?:tool_use_error>|error:[ ])? (?:
        the[ ]user[ ](?:doesn't[ ]want[ ]to[ ](?:proceed|take)|denied[ ]this|chose[ ]to[ ]skip|cancell?ed)
      | (?:request[ ]|exec[ ]command[ ]|patch[ ]|command[ ]|tool[ ](?:call|use|execution)[ ])? (?:was[ ])?
        (?:interrupted|rejected|aborted|cancell?ed|denied|skipped)[ ]by[ ](?:the[ ])?user
      | user[ ](?:rejected|denied|cancell?ed|aborted)[ ](?:the[ ]|this[ ])?(?:tool|command|edit|permission)
      | permission[ ](?:to[ ]use[ ](?s:.){1,2000}?|for[ ]this[ ][\w ]{1,20})[ ](?:has[ ]been|was)[ ]denied
      | claude[ ]requested[ ]permissions | this[ ]command[ ]requires[ ]approval
      | sibling[ ]tool[ ]call[ ]errored | cancelled:[ ]parallel[ ]tool[ ]call | operation[ ]cancelled\]
      | (?-i:aborted)\Z )"""
)
_SHORT = 4000  # Characters.
_CONTROL_C = 130


class Output(NamedTuple):
    code: int | None  # None if it does not say.
    text: str


def unwrap(output: Any) -> Output:
    if isinstance(result := parsed(output), dict):
        return _from_fields(result)
    text = "" if result is None else as_text(result)
    return _from_short_text(text) if len(text) <= _SHORT else _from_text(text)


def _from_text(text: str) -> Output:
    text = _COLOURS.sub("", text).replace("\r\n", "\n")
    code = None
    if found := _TAGGED.match(text) or _LEADING.match(text):
        code, text = int(found[1]), _LABEL.sub("", text[found.end() :])
    elif found := _TRAILING.search(text, max(0, len(text) - 300)):
        code, text = int(found[1]), text[: found.start()]
    return Output(code, _TAGS.sub("", text).strip())


# Each output is asked whether it was stopped, whether it failed, and why.
_from_short_text = lru_cache(maxsize=512)(_from_text)


def of_gemini(content: str, *, is_a_command: bool) -> str:
    """Gemini CLI wraps what a tool gave, and names a command's exit code only if that is not 0."""
    text = re.sub(r"(?s)</?untrusted_context>|<hook_context>.*", "", content).strip()
    if not is_a_command or not (
        ran := re.fullmatch(r"(?s)Output: ?(.*?)(?:\nProcess Group PGID: \S+)?", text)
    ):
        return text
    code, output = unwrap(ran[1])
    return ran[1] if code is None and "\nSignal: " in output else f"Exit code {code or 0}\n{output}"


def fields_of(result: dict[str, Any]) -> dict[str, Any]:
    """Under names that are the same for exit_code and exitCode."""
    return {str(key).lower().replace("_", ""): value for key, value in result.items()}


def was_stopped(output: Any) -> bool:
    """Whether the user or the client denied or interrupted the call, going by the clients' fixed phrases."""
    if isinstance(result := parsed(output), dict) and result.get("interrupted") is True:
        return True
    code, text = unwrap(result)
    interrupted = text.endswith("[Request interrupted by user for tool use]")
    return code == _CONTROL_C or interrupted or bool(_STOPPED.match(text))


def _from_fields(result: dict[str, Any]) -> Output:
    fields = fields_of(result)
    for name in ("metadata", "outcome"):
        if isinstance(inner := fields.get(name), dict):
            fields = fields_of(inner) | fields
    codes = [str(fields[name]) for name in _CODE_FIELDS if name in fields]
    code = next((int(one) for one in codes if re.fullmatch(_CODE, one)), None)
    parts = [unwrap(fields[name]) for name in _TEXT_FIELDS if fields.get(name)]
    if code is None and not parts and "stdout" not in fields:
        return Output(None, as_text(result))
    if code is None:
        code = next((part.code for part in parts if part.code is not None), None)
    return Output(code, "\n".join(part.text for part in parts))
