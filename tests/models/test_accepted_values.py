"""Whatever is accepted can be read, exported and imported."""

import io
import json
import uuid
from contextlib import suppress

from helpers import call
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from wellkept import InvalidInputError

leaves = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.sampled_from([2**63, -(2**70), 2**1024, 10**3000]),
    st.floats(),
    st.text(max_size=8),
    st.sampled_from(["\0", "\u2028", "\ud800", "a,b"]),
)
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def nested(value, depth):
    return nested({"a": value}, depth - 1) if depth else value


@settings(
    max_examples=40, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
@given(values, leaves, st.integers(0, 34))
@example("leaf", 2**1024, 30)
def test_what_is_accepted_can_be_read_exported_and_imported(shared, tmp_path, value, leaf, depth):
    memory, deep = shared.in_workspace(uuid.uuid4().hex), {"a": nested(value, depth)}
    writes = [
        lambda: memory.remember("Which?", "This.", metadata=deep),
        lambda: memory.remember("Until when?", "Soon.", ttl=leaf, tags=[leaf]),
        lambda: memory.tools.record([{"tool_name": "calc", "input": deep, "output": value}] * 4),
        lambda: memory.tools.record([{"tool_name": "calc", "time_cost": leaf, "token_cost": leaf}]),
        lambda: memory.short_term().add({"content": "Hello.", "metadata": deep}),
        lambda: memory.project.record([leaf], about=leaf),
    ]
    for write in writes:
        with suppress(InvalidInputError):
            write()
    memory.tools.record([{"tool_name": "calc", "input": {"a": 1}, "success": False}])
    for tool in ("list_memories", "tool_guidelines", "get_messages", "recall_memory"):
        json.dumps(call(memory, tool), allow_nan=False)
    memory.export(file := io.StringIO())
    (tmp_path / "all.jsonl").write_text(file.getvalue(), "utf-8")
    copy = shared.in_workspace(uuid.uuid4().hex)
    copy.import_file(tmp_path / "all.jsonl", workspace=copy.workspace)
    assert [one.metadata for one in copy.list()] == [one.metadata for one in memory.list()]
    assert copy.short_term().get() == memory.short_term().get()
