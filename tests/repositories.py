"""Real git repositories, and conversations that were held in them."""

import subprocess
import uuid
from datetime import UTC, datetime


def git(folder, *arguments):
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *settings, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def repo(folder, url=None):
    """With a history of its own."""
    folder.mkdir(parents=True)
    git(folder, "init")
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
