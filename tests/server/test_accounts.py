"""Other accounts on the machine get nothing from a server, or from the files."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urljoin, urlsplit

import pytest
from helpers import announced_link, fetch, http_server, run

from wellkept import Memory
from wellkept.server import accounts

needs_root = pytest.mark.skipif(
    sys.platform == "win32" or os.geteuid() != 0, reason="only root can start a client as another account"
)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this table")
WAYS = [pytest.param(accounts.by_socket_table, marks=linux_only), accounts.by_processes]
UI = ("ui", "--no-browser")

# It becomes nobody only once it has started, as that account may not be allowed to read this Python.
CLIENT = """
import encodings.idna, http.client, json, os, pwd, sys
host, port, calls = json.loads(sys.argv[1])
os.setuid(pwd.getpwnam("nobody").pw_uid)
for method, path, headers in calls:
    client = http.client.HTTPConnection(host, port, timeout=60)
    client.request(method, path, "{}", headers)
    reply = client.getresponse()
    print(json.dumps([reply.status, reply.read().decode()]))
"""


@contextmanager
def as_nobody(host, port, *calls):
    command = [sys.executable, "-c", CLIENT, json.dumps([host, port, calls])]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def replies_to_nobody(url, *calls):
    with as_nobody(urlsplit(url).hostname, urlsplit(url).port, *calls) as client:
        return [tuple(json.loads(line)) for line in client.stdout]


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


@needs_root
def test_serve_answers_its_own_account_and_another_only_with_a_token(backend, no_models):
    paths = ["/api/list_memories", "/retrieve_personal_memory", "/mcp", "/messages/", "/ui/export"]
    with Memory() as memory, http_server() as url:
        memory.personal.record(["I take sertraline."])
        assert "sertraline" in str(fetch(f"{url}/api/list_memories", {}))
        (own := HTTPConnection(urlsplit(url).netloc)).connect()
        forwarded = {"X-Forwarded-For": "{}:{}".format(*own.sock.getsockname())}
        calls = [("POST", path, {}) for path in paths] + [("GET", "/sse", {}), ("POST", paths[0], forwarded)]
        refusals = replies_to_nobody(url, *calls)
        own.close()
        assert [status for status, _ in refusals] == [401] * len(calls)
        assert all("wellkept token create" in reason for _, reason in refusals)
        token = memory.tokens.create("nobody", ["default"])
        assert "sertraline" in replies_to_nobody(url, ("POST", paths[0], bearing(token)))[0][1]


def test_the_dashboard_needs_its_link_even_from_its_own_account(backend, no_models):
    with announced_link(command=UI) as link:
        for path in ("/api/list_memories", "/ui/overview", "/vector_store", "/mcp"):
            for sent in ({}, bearing(""), bearing("ui_other")):
                status, reply = fetch(urljoin(link, path), {}, **sent)
                assert status == 401 and "link" in reply["error"]
        assert fetch(urljoin(link, "/ui/overview"), {}, **bearing(link.partition("#token=")[2]))[0] == 200


@needs_root
def test_the_link_on_the_browsers_command_line_is_of_no_use_to_another_account(folder, no_models, tmp_path):
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "$1" > "$0.part"; mv "$0.part" "$0.link"')
    browser.chmod(0o700)
    with announced_link(command=["ui"], BROWSER=str(browser)) as printed:
        deadline = time.monotonic() + 60
        while not (opened := tmp_path / "browser.link").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        sent = [bearing(link.strip().partition("#token=")[2]) for link in (opened.read_text(), printed)]
        assert fetch(urljoin(printed, "/health"), **sent[0])[0] == 200
        replies = replies_to_nobody(printed, *(("GET", "/health", one) for one in sent))
        assert [status for status, _ in replies] == [401, 200]


@pytest.mark.parametrize("is_own", WAYS)
@pytest.mark.parametrize(
    ("bound", "dialled"), [("127.0.0.1", "127.0.0.1"), ("::1", "::1"), ("127.0.0.1", "::ffff:127.0.0.1")]
)
def test_a_connection_is_ours_until_it_is_closed(is_own, bound, dialled):
    try:
        listener = socket.create_server(
            (bound, 0), family=socket.AF_INET6 if ":" in bound else socket.AF_INET
        )
        client = socket.create_connection((dialled, listener.getsockname()[1]))
    except OSError:
        pytest.skip("needs IPv6")
    with listener, listener.accept()[0] as accepted:
        ends = accepted.getpeername()[:2], accepted.getsockname()[:2]
        with client:
            assert is_own(*ends)
        assert not is_own(*ends)


@needs_root
@pytest.mark.parametrize("is_own", WAYS)
def test_another_accounts_connection_is_not_ours(is_own):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        as_nobody(*listener.getsockname(), ("GET", "/", {})),
    ):
        listener.settimeout(60)
        with listener.accept()[0] as accepted:
            assert not is_own(accepted.getpeername(), accepted.getsockname())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_every_file_that_holds_memories_is_for_its_owner_alone(tmp_path, no_models, monkeypatch):
    event = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}
    before = os.umask(0)
    try:
        (open_to_all := tmp_path / "open").mkdir()
        monkeypatch.setenv("WELLKEPT_DIR", str(open_to_all))
        with Memory() as memory, http_server() as url:
            memory.personal.record(["I keep bees."])
            assert fetch(f"{url}/vector_store", {"action": "dump", "path": "./"})[1]["success"]
            assert run("export", open_to_all / "out/all.jsonl").returncode == 0
            assert run("backup", open_to_all / "out/copy.db").returncode == 0
        assert run("hook", input=json.dumps(event | {"session_id": "one"})).returncode == 0
    finally:
        os.umask(before)
    files = [path for path in open_to_all.rglob("*") if path.is_file() and path.stat().st_size]
    assert {".db", ".jsonl", ".json"} <= {path.suffix for path in files}
    assert [path for path in files if path.stat().st_mode & 0o077] == []
