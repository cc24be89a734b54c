"""Real git repositories, and conversations that were held in them."""

import subprocess
import uuid
from datetime import UTC, datetime


def git(folder, *arguments):
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"]
    command = ["git", *settings, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, message, files, author="t <t@example.com>"):
    """A text of None removes its file."""
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.unlink() if text is None else path.write_text(text, "utf-8")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", message, f"--author={author}")
    return git(folder, "rev-parse", "HEAD")


def repo(folder, url=None, first=True):
    """With a history of its own."""
    folder.mkdir(parents=True)
    git(folder, "init", "--initial-branch=main")
    if first:
        git(folder, "commit", "--allow-empty", "-m", uuid.uuid4())
    if url:
        git(folder, "remote", "add", "origin", url)
    return folder


def codex(session, folder, url, prompt):
    header = {"id": session, "cwd": str(folder), "git": {"repository_url": url}}
    said = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": prompt}]}
    now = datetime.now(UTC).isoformat()
    return [
        {"timestamp": now, "type": "session_meta", "payload": header},
        {"timestamp": now, "type": "response_item", "payload": said},
    ]
