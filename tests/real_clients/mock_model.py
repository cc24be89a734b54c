"""A model that speaks Anthropic's, OpenAI's and Google's APIs, logs each request, and answers from a script.

It runs as a program in a new network namespace, on the folder that it is given. Each turn takes the next step
from steps.json there:

    "text"                            the model says that
    {"call": NAME, "input": {...}}    it calls a tool; a string as the input is for Codex's free-form tools
    {"status": 401, "error": {...}}   the API refuses this turn and all later ones, as clients try again;
                                      with "once": true, only this one
    {"refuse": true}                  the vendor's filter stops this turn and all later ones
    {"hang": true}                    no answer comes

It also renews a ChatGPT sign-in, at /oauth/token.
"""

import fcntl
import json
import socket
import struct
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8399  # The namespace has no other user.
REFUSE = {"refuse": True}
RENEWED = {"access_token": "renewed-access", "refresh_token": "renewed-refresh"}
NO_STEP = {"status": 400, "error": {"message": "The script has no step left."}}


def anthropic(step, number):
    if step == REFUSE:
        start, *_, end, stop = anthropic("", number)
        return [start, end | {"delta": {"stop_reason": "refusal"}}, stop]
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step["call"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    reason = "end_turn" if isinstance(step, str) else "tool_use"
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(step, number):
    if step == REFUSE:
        error = {"code": "invalid_prompt", "message": "The prompt was flagged under our usage policy."}
        return [{"type": "response.failed", "response": {"id": f"resp_{number}", "error": error}}]
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    else:
        item = {"call_id": f"call_{number}", "name": step["call"], "namespace": step.get("namespace")}
        if isinstance(step["input"], str):
            item |= {"type": "custom_tool_call", "input": step["input"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step["input"])}
    response = {"id": f"resp_{number}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item | {"id": f"item_{number}"}},
        {"type": "response.completed", "response": response},
    ]


def google(step, number):
    if step == REFUSE:
        return [{"candidates": [{"finishReason": "SAFETY"}]}]
    if isinstance(step, str):
        part = {"text": step}
    else:
        part = {"functionCall": {"name": step["call"], "args": step["input"]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {"/v1/messages": anthropic, "/v1/responses": openai, ":streamGenerateContent": google}


class Handler(BaseHTTPRequestHandler):
    lock = threading.Lock()
    turns = 0

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        path = self.path.partition("?")[0]
        api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
        with self.lock:
            request = {"path": path, "headers": dict(self.headers), "turn": bool(api), "text": text}
            with (FOLDER / "requests.jsonl").open("a") as log:
                print(json.dumps(request), file=log)
            step = next_step() if api else {"status": 404, "error": {"message": "No such route."}}
            number = Handler.turns = Handler.turns + 1
        if path == "/oauth/token":
            self.answer(200, "application/json", json.dumps(RENEWED))
        elif isinstance(step, str) or "call" in step or step == REFUSE:
            events = [
                (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
                for event in api(step, number)
            ]
            self.answer(200, "text/event-stream", "".join(events))
        elif "hang" in step:
            threading.Event().wait()
        else:
            self.answer(step["status"], "application/json", json.dumps({"error": step["error"]}))

    def answer(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def next_step():
    step, *later = json.loads((FOLDER / "steps.json").read_text()) or [NO_STEP]
    if isinstance(step, str) or "once" in step or not step.keys() & {"status", "refuse"}:
        (FOLDER / "steps.json").write_text(json.dumps(later))
    return step


def bring_up_loopback():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "This is not a namespace of its own."
    set_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))


if __name__ == "__main__":
    FOLDER = Path(sys.argv[1])
    bring_up_loopback()
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print("ready", flush=True)
    sys.stdin.read()  # So it ends with the test, however that ends.
