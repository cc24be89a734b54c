"""A token holds on every route, and reaches no other workspace."""

import json
from types import SimpleNamespace
from urllib.request import Request, urlopen

import pytest
from fastmcp import Client
from fastmcp.client.transports import SSETransport
from helpers import TOOLS, Stdio, fetch, files_holding, http_server, run, run_json
from postgres_server import BACKENDS
from runs import a_return

from wellkept import Memory
from wellkept.server.dashboard.views import VIEWS
from wellkept.server.rest import FLOWS

SECRET = "quuxsecret"
CALL = {"tool_name": "vault", "output": "x"}


@pytest.fixture(scope="module", params=BACKENDS)
def team(request, tmp_path_factory):
    """A server whose default workspace, `theirs`, holds a secret in memories of every kind."""
    folder = tmp_path_factory.mktemp("team")
    url = request.getfixturevalue("postgres").empty_database() if request.param == "postgres" else None
    with Memory(folder, workspace="theirs", database_url=url) as theirs:
        ids = [theirs.remember("What is the vault code?", SECRET).id]
        ids += [theirs.personal.record([f"My vault code is {SECRET}."]).memories[0].id]
        ids += [
            theirs.tasks.record(lessons=[{"when_to_use": "The vault code", "content": SECRET}]).memories[0].id
        ]
        theirs.tools.record([CALL | {"input": {"code": SECRET}}])
        theirs.short_term().add({"content": SECRET})
        theirs.resolve(f"Is the vault code {SECRET}?")
        tokens = theirs.tokens
        keys = {
            "ours": tokens.create("ann", ["ours"]),
            "reader": tokens.create("bot", ["theirs"], read_only=True),
        }
        env = {
            "WELLKEPT_DIR": str(folder),
            "WELLKEPT_DATABASE_URL": url or "",
            "WELLKEPT_WORKSPACE": "theirs",
        }
        with http_server(**env) as base:

            def post(key, path, body=None):
                return fetch(base + path, body, Authorization=f"Bearer {keys.get(key, key)}")

            def everything():
                found = []
                theirs._space.store.dump(["theirs"], found.append)
                return found

            yield SimpleNamespace(
                post=post, ids=ids, everything=everything, env=env, base=base, folder=folder
            )


def every_call(memory_id, workspace):
    """The path and a valid body of every tool, over MCP and plainly, and of every other route."""
    values = {"query": "What is the vault code?", "response": "x", "memory_id": memory_id, "helpful": False}
    values |= {
        "memory_ids": [memory_id],
        "messages": a_return(),
        "calls": [CALL],
        "score": 1,
        "content": ["I ski."],
        "subject": "vault",
        "spelling": "safe",
        "seen": "2100-01-01",
        "code": "of a preview",
    }
    for prefix, tools in (("/api/", TOOLS), ("/ui/", VIEWS)):
        for name, tool in tools.items():
            body = {key: values[key] for key in tool.schema["properties"] if key in values} | {
                "workspace": workspace
            }
            yield prefix + name, body
            if tools is TOOLS:
                yield rpc("tools/call", name=name, arguments=body)
    yield "/ui/export", {"workspace": workspace}
    yield rpc("resources/read", uri=f"wellkept://profile/{workspace}".rstrip("/"))
    yield rpc("prompts/get", name="profile", arguments={"workspace": workspace})
    body = values | {
        "workspace_id": workspace,
        "trajectories": [{"messages": a_return(), "score": 1}],
        "path": "./",
    }
    body |= {"memory_dicts": [{"memory_id": memory_id}], "update_utility": False, "tool_call_results": [CALL]}
    body |= {"freq_threshold": 1, "utility_threshold": 1, "tool_names": "vault", "src_workspace_id": "theirs"}
    for name in FLOWS:
        actions = ["list", "copy", "dump", "load", "delete_ids", "delete"] if name == "vector_store" else [""]
        yield from ((f"/{name}", body | {"action": action}) for action in actions)


def rpc(method, **params):
    return "/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


@pytest.mark.parametrize("workspace", ["theirs", "ours,theirs", '["ours", "theirs"]'])
def test_every_tool_and_route_refuses_the_wrong_workspace_as_it_does_an_unknown_one(team, workspace):
    before = team.everything()
    unknown = every_call(team.ids[0], workspace.replace("theirs", "nobodys"))
    for (path, body), (_, other) in zip(every_call(team.ids[0], workspace), unknown, strict=True):
        reply = team.post("ours", path, body)
        assert "This token is only for" in str(reply[1]) and reply[0] == (200 if path == "/mcp" else 403), (
            path
        )
        assert reply == team.post("ours", path, other)
    assert team.everything() == before


@pytest.mark.parametrize("workspace", ["", "ours"])
def test_an_id_from_another_workspace_leads_nowhere(team, workspace):
    before = team.everything()
    for memory_id in team.ids:
        for path, body in every_call(memory_id, workspace):
            status, reply = team.post("ours", path, body)
            assert status < 500 and SECRET not in str(reply) and "theirs" not in str(reply), (path, body)
    assert team.everything() == before


def test_a_read_only_token_reads_and_changes_nothing(team):
    before, seen = team.everything(), ""
    for memory_id in team.ids:
        for path, body in every_call(memory_id, "theirs"):
            status, reply = team.post("reader", path, body)
            tool = (TOOLS | VIEWS).get(path.rpartition("/")[2])
            assert not tool or (status == 403) == (tool.effect != "reads"), path
            seen += str(reply)
    assert SECRET in seen and team.everything() == before
    assert not list(team.folder.rglob("theirs.jsonl"))


def test_a_memory_bears_its_writers_name(team):
    entry = team.post("ours", "/api/remember_memory", {"query": "Who am I?", "response": "Ann."})[1]
    assert (entry["author"], entry["workspace"]) == ("ann", "ours")


def test_a_token_is_stored_hashed_and_revoked_at_once(team):
    key = run("token", "create", "temp", "--workspaces", "a,b", **team.env).stdout.strip()
    assert team.post(key, "/ui/overview", {})[1]["workspaces"] == ["a", "b"]
    assert "exists already" in run("token", "create", "temp", "--workspaces", "a", **team.env).stderr
    assert key not in json.dumps(run_json("token", "list", **team.env)) and not files_holding(
        team.folder, key
    )
    run("token", "revoke", "temp", **team.env)
    for path, body in [("/health", None), ("/sse", None), ("/ui", None), *every_call("x", "a")]:
        assert team.post(key, path, body)[0] == fetch(team.base + path, body)[0] == 401, path


async def test_a_token_holds_over_sse(team):
    key = run("token", "create", "stream", "--workspaces", "ours", **team.env).stdout.strip()
    async with Client(
        SSETransport(f"{team.base}/sse", {"Authorization": f"Bearer {key}"}), mode="legacy"
    ) as client:
        assert (await client.call_tool("memory_status")).structured_content["workspace"] == "ours"
        assert (
            await client.call_tool("list_memories", {"workspace": "theirs"}, raise_on_error=False)
        ).is_error


def test_the_first_token_closes_a_running_server_and_revoking_it_does_not_open_it(folder):
    with http_server() as base:
        assert fetch(f"{base}/health")[0] == 200
        assert "workspaces" in run("token", "create", "ann").stderr
        for command in (("create", "ann", "--workspace", "a"), ("revoke", "ann")):
            assert run("token", *command).returncode == 0
            assert fetch(f"{base}/health")[0] == 401


def test_without_a_token_the_author_is_the_client(folder):
    with Stdio() as server:
        assert server.call("remember_memory", query="Who?", response="Me.")["author"] == "test"


def test_one_token_cannot_post_into_anothers_stream(team):
    key = run("token", "create", "listener", "--workspaces", "ours", **team.env).stdout.strip()
    with urlopen(Request(f"{team.base}/sse", headers={"Authorization": f"Bearer {key}"})) as stream:
        address = next(line for line in stream if line.startswith(b"data:")).decode().split()[1]
        assert [team.post(who, address, rpc("ping")[1])[0] for who in ("reader", key)] == [404, 202]
