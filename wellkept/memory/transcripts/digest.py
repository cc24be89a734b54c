"""A conversation's digest: what was asked, what was touched, what failed and what was left open."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from wellkept.language.actions import acts
from wellkept.language.chunks import sentences, shorten
from wellkept.language.errors import telling_line
from wellkept.memory.tool_use.commands import (
    Effect,
    action_of,
    command_of,
    commands_of,
    edits_a_file,
    effect_of,
)
from wellkept.memory.transcripts.events import Called
from wellkept.models.details import Digest
from wellkept.models.tool_calls import ToolCall

# It masks credentials and drops private spans. It comes before any cut, which could hide a secret's form.
Clean = Callable[[str], str]
_FIRST_REQUEST, _LATER_REQUEST, _REPLY = 340, 150, 480  # Characters.
_MOST_REQUESTS, _MOST_FILES, _MOST_SHOWN_FILES, _MOST_OF_OTHERS = 4, 60, 6, 2
_MOST_COMMITS = 30
_LEAST_WORDS = 4  # A shorter request, such as "yes, go on", says nothing by itself.
_PATH_ARGUMENTS = ("file_path", "path", "notebook_path", "target_file", "filePath")
_DELEGATING = ("task", "agent", "spawn_agent", "runsubagent")
_PATCHED = re.compile(r"^\*\*\* (?:Update|Add|Delete) File: (.+)", re.MULTILINE)
_COMMIT = re.compile(
    r"""\bgit commit\b[^\n]{0,80}? -\w*m ?(?:"\$\(cat <<\S+\n\s*([^\n]+)|"([^"\n]+)|'([^'\n]+))"""
)
_FENCED = re.compile(r"```.*?(?:```|\Z)|^[ \t]*\|[^\n]*", re.DOTALL | re.MULTILINE)
_FILE = re.compile(r"[\w./-]*\w\.[a-z]{1,4}\b")
_MARKUP = re.compile(r"\*\*|^#+ |^[ \t]*[-*] |^\s*(?:-{3,}|={3,})\s*$", re.MULTILINE)


def note_request(digest: Digest, text: str) -> None:
    if digest.asked and len(text.split()) < _LEAST_WORDS:
        return
    if digest.asked and len(digest.asked[0].split()) < _LEAST_WORDS:
        digest.asked = []
    request = _flat(text[:2000]) or " ".join(text[:2000].split())
    digest.asked.append(shorten(request, _LATER_REQUEST if digest.asked else _FIRST_REQUEST))
    digest.asked[1:] = digest.asked[1:][1 - _MOST_REQUESTS :]
    digest.last_reply = ""


def note_reply(digest: Digest, text: str) -> None:
    """A reply opens with what was done, and ends with what is left."""
    parts = sentences(_flat(text[-20_000:]))
    if len(whole := " ".join(parts)) <= _REPLY:
        digest.last_reply = whole or digest.last_reply
        return
    opening, ending = shorten(parts[0], _REPLY // 3), list[str]()
    for sentence in reversed(parts[1:]):
        if len(" ".join([opening, sentence, *ending])) > _REPLY:
            break
        ending.insert(0, sentence)
    digest.last_reply = f"{opening} … {' '.join(ending) or shorten(parts[-1], _REPLY // 2)}"


def note_call(digest: Digest, call: Called, folder: str, clean: Clean) -> bool:
    """For a call that is not known to have failed. Returns whether any of its words were taken.

    It has its contents still, which name files and commits.
    """
    arguments = call.arguments if isinstance(call.arguments, dict) else {"input": call.arguments}
    texts = [_as_text(arguments.get(name)) for name in ("command", "cmd", "input", "patch")]
    paths = [path for text in texts for path in _PATCHED.findall(text)]
    has_contents = any(name not in (*_PATH_ARGUMENTS, "offset", "limit") for name in arguments)
    if acts(call.tool) and (has_contents or "delete" in call.tool.lower()):
        paths += [arguments[name] for name in _PATH_ARGUMENTS if isinstance(arguments.get(name), str)]
    for path in filter(None, (_within(folder, clean(path)) for path in paths)):
        digest.files = [*(other for other in digest.files if other != path), path][-_MOST_FILES:]
    commits = [found for text in texts if "git commit" in text and (found := _COMMIT.search(clean(text)))]
    for commit in commits:
        subject = shorten(next(filter(None, commit.groups())).strip(), _LATER_REQUEST)
        if any(map(str.isalpha, subject)):
            digest.commits = list(dict.fromkeys([*digest.commits, subject]))[-_MOST_COMMITS:]
    if isinstance(items := arguments.get("todos") or arguments.get("plan"), list):
        left = [
            item
            for item in items
            if isinstance(item, dict) and item.get("status") in ("pending", "in_progress")
        ]
        digest.to_do = [
            shorten(clean(str(item.get("content") or item.get("step") or item.get("description"))), 80)
            for item in left[:4]
        ]
    return bool(paths or commits or isinstance(items, list))


def note_task(digest: Digest, call: Called, output: str, clean: Clean) -> bool:
    """Claude Code makes and closes its to-dos one by one, by their numbers. Returns whether it was one."""
    arguments, before = call.arguments if isinstance(call.arguments, dict) else {}, digest.to_do
    if call.tool == "TaskCreate" and (number := re.search(r"#\d+", output[:100])):
        digest.to_do = [*before, shorten(f"{number[0]} {clean(str(arguments.get('subject')))}", 80)][
            -_MOST_FILES:
        ]
    elif call.tool == "TaskUpdate" and arguments.get("status") in ("completed", "deleted"):
        digest.to_do = [item for item in before if not item.startswith(f"#{arguments.get('taskId')} ")]
    return digest.to_do != before


def may_edit(called: Called) -> bool:
    """A subagent's own calls are not seen, so handing work to one counts."""
    call = ToolCall.model_construct(tool_name=called.tool, input=called.arguments)
    if commands := commands_of(call):
        return any(
            effect_of(one) in (Effect.EDITS, Effect.ARRANGES) or one.is_inline or one.action == "git commit"
            for one in commands
        )
    return edits_a_file(call) or called.tool.lower() in _DELEGATING


def note_outcome(digest: Digest, call: ToolCall, clean: Clean) -> bool:
    """A command counts as failed until it has worked. Returns whether any of its words were taken."""
    if not (command := command_of(call)) or not acts(action := action_of(call)):
        return False
    for failed, shown in list(digest.failed.items()):
        if call.success and _settles(call, action, failed, shown):
            del digest.failed[failed]
    if not call.success:
        digest.failed.pop(action, None)
        error = telling_line(clean(str(call.output)))
        digest.failed[action] = f"`{shorten(clean(command), 70)}`: {shorten(error, 110)}"
        digest.failed = dict(list(digest.failed.items())[-_MOST_OF_OTHERS:])
    return not call.success


def _settles(call: ToolCall, action: str, failed: str, shown: str) -> bool:
    """Other tests passing settles nothing, while a commit ends a merge or a rebase that had a conflict."""
    if failed in ("git merge", "git rebase", "git pull", "git cherry-pick") and failed != action:
        return any(one.action in ("git commit", "git push") for one in commands_of(call))
    before, now = (set(_FILE.findall(text)) for text in (shown.partition("`: ")[0], command_of(call)))
    return failed == action and not (before and now and before.isdisjoint(now))


def as_text(digest: Digest) -> str:
    return "\n".join(f"{label}: {' | '.join(items)}" for label, items in parts_of(digest).items())


def parts_of(digest: Digest) -> dict[str, list[str]]:
    files = digest.files[-_MOST_SHOWN_FILES:]
    others = f" and {len(digest.files) - len(files)} more" if len(digest.files) > len(files) else ""
    parts = {
        "Asked": digest.asked[:1],
        "Later": digest.asked[1:],
        "Branch": [digest.branch],
        "Changed": [_listed(files) + others],
        "Committed": digest.commits[-_MOST_OF_OTHERS:],
        "Failed": list(digest.failed.values()),
        "Open to-dos": digest.to_do[:4],
        "Last reply": [digest.last_reply],
    }
    return {label: items for label, items in parts.items() if any(items)}


def _listed(files: list[str]) -> str:
    """Each folder once."""
    folders: dict[str, list[str]] = {}
    for path in map(PurePosixPath, files):
        folders.setdefault(f"{path.parent}/".removeprefix("./"), []).append(path.name)
    return ", ".join(
        f"{folder}{{{', '.join(names)}}}" if folder and len(names) > 1 else folder + ", ".join(names)
        for folder, names in folders.items()
    )


def _within(folder: str, path: str) -> str:
    """From the conversation's folder. Empty for a file elsewhere, such as a scratch file."""
    path, folder = path.strip().replace("\\", "/")[:300], folder.replace("\\", "/").rstrip("/")
    if folder and path.lower().startswith(f"{folder.lower()}/"):
        return path[len(folder) + 1 :]
    return "" if folder and (path.startswith("/") or path[1:2] == ":") else path


def _flat(text: str) -> str:
    """On one line, without code or tables. A heading or an item of a list ends as a sentence does."""
    lines = filter(
        None, (" ".join(line.split()) for line in _MARKUP.sub("", _FENCED.sub("", text)).splitlines())
    )
    return " ".join(line if line[-1] in ".?!:,;" else f"{line}." for line in lines)


def _as_text(value: Any) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else value if isinstance(value, str) else ""
