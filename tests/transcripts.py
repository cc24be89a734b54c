"""Invented conversations, in the forms in which clients write them down."""

import json
from datetime import UTC, datetime

ERROR = "Exit code 1\nError: Cannot find module './generated/client'"


def shell(number, command, output, failed=False):
    call = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": output, "is_error": failed}
    return [("assistant", [call]), ("user", [result])]


def edit(number, path, content):
    call = {
        "type": "tool_use",
        "id": f"t{number}",
        "name": "Write",
        "input": {"file_path": path, "content": content},
    }
    return [
        ("assistant", [call]),
        ("user", [{"type": "tool_result", "tool_use_id": f"t{number}", "content": content}]),
    ]


def a_days_work(folder):
    return [
        ("user", "Add a gift card field to the checkout form."),
        (
            "assistant",
            [{"type": "thinking", "thinking": "quuxthought"}, {"type": "text", "text": "I will look."}],
        ),
        *edit(0, f"{folder}/src/checkout.ts", "quuxcontents"),
        *shell(1, "yarn test", ERROR, failed=True),
        *shell(2, "yarn codegen", "Generated 4 files"),
        *shell(3, "yarn test", "41 passed"),
        *shell(4, "make deploy", "Exit code 2\nerror: the registry refused the image", failed=True),
        ("user", "no, we never use default exports in this repo, always named ones"),
        ("assistant", "The gift card field is in. Still to do: refuse expired cards."),
    ]


def claude_code(session, folder, turns, at=None, ids=None):
    shared = {"sessionId": session, "cwd": str(folder), "gitBranch": "gift-cards"}
    shared["timestamp"] = at or datetime.now(UTC).isoformat()
    return [
        shared
        | {"type": role, "uuid": f"{ids or session}-{number}", "message": {"role": role, "content": content}}
        for number, (role, content) in enumerate(turns)
    ]


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    return path
