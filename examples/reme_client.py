"""A client written for ReMe. Start `wellkept serve --transport http` first."""

import json
import sys
from urllib.request import Request, urlopen

BASE_URL = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8002"


def post(route, **body):
    data = json.dumps({"workspace_id": "example", **body}).encode()
    with urlopen(Request(f"{BASE_URL}/{route}", data, {"Content-Type": "application/json"})) as response:
        return json.load(response)


post(
    "summary_personal_memory",
    trajectories=[{"messages": [{"role": "user", "content": "I love oolong tea."}]}],
)
print(post("retrieve_personal_memory", query="What do I like to drink?")["answer"])
