"""`wellkept hook`. Whatever happens here, the client must go on: it always prints JSON and succeeds."""

import gc
import getopt
import json
import os
import sys
import threading
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wellkept import ready, repository, spool
from wellkept.integrations.clients.environment import server_environment
from wellkept.integrations.clients.hooks.event import (
    CALL,
    CHECK,
    COMMAND,
    COMPACTION,
    FAILURE,
    PROMPT,
    START,
    TURN_END,
    Event,
    read_event,
)
from wellkept.models.folders import default_dir, expand

if TYPE_CHECKING:
    from wellkept.language.credentials import Masker

_SECONDS, _TOKENS = 5, 2400
_PATIENCE = 0.4  # Seconds. Doing without a server takes about twice that.
_OPTIONS = ["tokens=", "config=", "client=", "data-dir=", "workspace=", "plugin="]
_OFF = ("0", "false", "no", "off", "f", "n")
_SAME_EVENT_SECONDS = 10


def run(arguments: list[str]) -> None:
    replies: list[dict[str, Any]] = []

    def work() -> None:
        try:
            options = {
                name.lstrip("-"): value for name, value in getopt.gnu_getopt(arguments, "", _OPTIONS)[0]
            }
            replies.append(_Hook(options).handle(sys.stdin.buffer.read()))
        except Exception as error:  # noqa: BLE001
            print(f"wellkept: {error}", file=sys.stderr, flush=True)

    (worker := threading.Thread(target=work, daemon=True)).start()
    worker.join(_SECONDS)
    print(json.dumps(replies[0] if replies else {}), flush=True)
    gc.freeze()  # Spares the last collection at exit.
    if worker.is_alive():
        os._exit(0)


class _Hook:
    """It reads the few settings that it needs itself, as loading them all takes longer than its whole job."""

    def __init__(self, options: dict[str, str]) -> None:
        self._options = options
        if config := options.get("config"):
            os.environ.update(server_environment(Path(config)))
        given = options.get("data-dir")
        self._dir = expand(given).absolute() if given else expand(_setting("DIR") or default_dir())
        if not self._dir.is_absolute():
            raise ValueError(f"WELLKEPT_DIR: {str(self._dir)!r} is relative. Give an absolute path.")
        self._spool = spool.folder_for(self._dir, None if given else _setting("DATABASE_URL"))
        home = _setting("WORKSPACE") or os.environ.get("AGENT_MEMORY_COLLECTION", "").strip()
        self._workspace = options.get("workspace", "").strip() or (
            home if home not in ("", "agent_memories") else "default"
        )
        self._also_read = [name.strip() for name in _setting("ALSO_READ").split(",") if name.strip()]

    def handle(self, content: bytes) -> dict[str, Any]:
        plugin = self._options.get("plugin")
        event = read_event(content, self._options.get("client") or (None if plugin == "any" else plugin))
        if not event.kind or _setting("LEARNING") or self._is_left_to_another(event):
            return {}
        if event.kind == COMMAND:
            from wellkept.integrations.clients.hooks.refusing import reason_to_refuse

            workspaces, project = [self._workspace, *self._also_read], _setting("PROJECT") or event.folder
            return event.refusal(reason_to_refuse(event, self._spool, workspaces, project))
        if event.kind == CHECK:
            self._notes(event, CHECK, "")
            return {what: spool.last_seen(self._spool, event.client, what) for what in spool.SIGHTINGS}
        if event.kind in (START, TURN_END):
            with suppress(OSError):
                spool.note_seen(self._spool, event.client, "ran")
        if event.kind == TURN_END:
            self._queue_transcript(event)
            if event.compacts:
                self._notes(event, COMPACTION, "")
            elif event.ends_the_session:
                self._start_learning(event)
            return {}
        if event.kind == PROMPT and event.text("agent_id"):  # A subagent's prompt is not the user's.
            return {}
        if event.kind == PROMPT:
            with suppress(OSError):
                spool.stop_mark(self._spool, event.session_id).unlink()
        if event.kind not in (CALL, FAILURE):  # With -p, Gemini CLI puts the briefing into the prompt.
            prompt = event.text("prompt").rpartition("</hook_context>")[2]
            return event.reply(self._notes(event, event.kind, prompt))
        from wellkept.integrations.clients.hooks.queueing import call_of

        if not (call := call_of(event, _masker())):
            return {}
        if not self._is_excluded(event):
            self._queue(event, call=call | {"create_time": time.time()})
        return {} if call["success"] else event.reply(self._notes(event, FAILURE, call.get("output", "")))

    def _queue_transcript(self, event: Event) -> None:
        if not (path := event.text("transcript_path") or _database_of(event.client)):
            if event.folder and not self._is_excluded(event):
                self._queue(event)
            return
        file, last_reply = Path(path).expanduser().absolute(), ""
        # Where capture is excluded, the path alone is queued, so that these lines stay out afterwards too.
        if event.text("last_assistant_message", "prompt_response") and not self._is_excluded(event):
            from wellkept.integrations.clients.hooks.queueing import last_reply_of

            last_reply = last_reply_of(event, _masker())
        size = file.stat().st_size if file.is_file() else None
        self._queue(
            event,
            transcript=str(file),
            session_id=event.session_id,
            client=event.client,
            last_reply=last_reply,
            size=size,
        )

    def _start_learning(self, event: Event) -> None:
        """In a process that outlives the hook and the client. What it has to say goes into learn.log."""
        if _setting("LEARN_DAILY") in ("", "0") or _setting("CAPTURE").lower() in _OFF or not event.folder:
            return
        import subprocess

        words = ["learn", f"--after={event.session_id}", f"--workspace={self._workspace}"]
        words += [f"--project={_setting('PROJECT') or event.folder}"]
        words += [f"--data-dir={self._dir}"] if self._options.get("data-dir") else []
        self._dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        log = os.open(self._dir / "learn.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        subprocess.Popen(
            [sys.executable, "-P", "-m", "wellkept", *words],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=self._dir,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def _queue(self, event: Event, **fields: Any) -> None:
        if _setting("CAPTURE").lower() not in _OFF:
            where = {
                "workspace": self._workspace,
                "also_read": self._also_read,
                "agent": _setting("AGENT") or "hook",
            }
            where |= {"project": _setting("PROJECT"), "folder": event.folder}
            checkout = repository.checkout_at(Path(event.folder)) if event.folder else None
            if checkout and checkout.git_dir.name == ".git" and checkout.main != checkout.root:
                where["repository"] = str(checkout.main)
            # The end of a session mostly follows the end of a turn, and must not spoil a ready briefing.
            mark = spool.stop_mark(self._spool, event.session_id)
            spool.put(self._spool, where | fields, is_news=not (event.ends_the_session and mark.exists()))
            if event.kind == TURN_END and not event.compacts:
                mark.unlink(missing_ok=True) if event.ends_the_session else mark.touch()

    def _is_excluded(self, event: Event) -> bool:
        keys = {
            key for name in (self._workspace, *self._also_read) for key in spool.excluded(self._spool, name)
        }
        return bool(keys) and any(
            repository.is_among(keys, given) for given in (event.folder, _setting("PROJECT")) if given
        )

    def _notes(self, event: Event, kind: str, text: str) -> str:
        setup = [self._workspace, self._also_read, _setting("TIMEZONE") or None]
        question: dict[str, Any] = {
            "setup": setup,
            "client": event.client,
            "folder": event.folder,
            "cwd": event.text("cwd"),
            "project": _setting("PROJECT") or event.folder,
            "tokens": int(self._options.get("tokens", _TOKENS)),
        }
        source = event.text("source")
        asked = question | {
            "kind": kind,
            "text": text[:100_000],
            "session_id": event.session_id,
            "source": source,
        }
        is_fresh = kind == START and source not in ("resume", "compact")
        with suppress(OSError):
            if is_fresh and (notes := ready.take(self._spool, question, event.session_id)):
                return notes
        from wellkept import relay

        notes = (
            None
            if kind == CHECK
            else relay.ask(self._spool, setup, asked, patience=_PATIENCE, seconds=_SECONDS)
        )
        if notes is not None:
            return notes
        gc.disable()  # Importing makes many objects and no garbage, and this process is about to end.
        from wellkept.integrations.clients.hooks.answers import answer, prepare
        from wellkept.memory.facade import Memory
        from wellkept.models.settings import load_settings

        local = {"offline": True, "llm_model": None}  # No download and no LLM may hold the client up.
        settings = load_settings(dir=self._dir if self._options.get("data-dir") else None).model_copy(
            update=local
        )
        with Memory(settings=settings, workspace=self._workspace, role="hook") as memory:
            notes = answer(memory, asked)
            if is_fresh:
                prepare(memory, question)
            return notes

    def _is_left_to_another(self, event: Event) -> bool:
        """One event may reach a plugin's hook, the client's own, and that of another client."""
        if "plugin" in self._options:
            from wellkept.integrations.clients.plugins import has_own_hooks

            if has_own_hooks(event.client, event.folder):
                return True
        config = self._options.get("config") or self._options.get("plugin")
        if not config or not event.may_come_twice or event.kind in (TURN_END, CHECK):
            return False
        what = [event.session_id, event.kind, *map(event.fields.get, ("prompt", "tool_use_id", "tool_input"))]
        mark = self._spool / f"{zlib.crc32(json.dumps(what, sort_keys=True).encode()):08x}.handled"
        return not spool.claim(mark, config, _SAME_EVENT_SECONDS)


def _setting(name: str) -> str:
    return os.environ.get(f"WELLKEPT_{name}", "").strip()


def _database_of(client: str) -> str:
    """OpenCode has one for all its conversations, and no event names it."""
    if client != "opencode":
        return ""
    from wellkept.integrations.clients.transcripts import with_transcripts

    return str(max(with_transcripts("opencode"), key=os.path.getmtime, default=""))


def _masker() -> "Masker":
    from wellkept.language.credentials import Masker

    return Masker(_setting("MASK_CREDENTIALS").lower() not in _OFF)
