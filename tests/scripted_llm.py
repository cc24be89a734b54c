"""An OpenAI-compatible server that follows a script."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

from helpers import local_site

SILENCE = object()


@contextmanager
def scripted_llm(embed=None):
    """Each item of `script` is a reply's JSON, its text, a whole message, a raw body, a status or SILENCE.

    With `serve` set, that is asked for the status and the body of each reply instead.
    """
    llm = SimpleNamespace(script=[], requests=[], keys=[], headers=[], embed=embed, serve=None)
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            llm.requests.append(request)
            llm.keys.append(self.headers["Authorization"])
            llm.headers.append(self.headers)
            if llm.serve:
                return self.reply(*llm.serve(request))
            if "input" in request and llm.embed:
                vectors = [
                    {"index": n, "embedding": llm.embed(text)} for n, text in enumerate(request["input"])
                ]
                return self.reply(200, {"data": vectors})
            item = llm.script.pop(0) if llm.script else 500
            if item is SILENCE:
                return over.wait()
            if isinstance(item, int):
                return self.reply(item, {"error": {"message": f"Refused {self.headers['Authorization']}"}})
            if isinstance(item, bytes):
                return self.reply(200, item)
            if not (isinstance(item, dict) and "role" in item):
                item = {"role": "assistant", "content": item if isinstance(item, str) else json.dumps(item)}
            return self.reply(200, {"choices": [{"index": 0, "message": item}]})

        def reply(self, status, body):
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with local_site(Handler) as url:
        llm.url = f"{url}/v1"
        try:
            yield llm
        finally:
            over.set()
