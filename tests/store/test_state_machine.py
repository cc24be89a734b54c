"""Any sequence of operations leaves the store as a plain model says that it should."""

import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import time_machine
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from wellkept import Memory

QUESTIONS = ["Which port?", "which port?", "What does -d do?", "What does -D do?"]
questions, answers = st.sampled_from(QUESTIONS), st.sampled_from(["one", "two", "'; --", "☃"])


@dataclass
class Answer:
    query: str
    response: str
    expires: datetime | None


class Store(RuleBasedStateMachine):
    """The model is a dict of the answers that have been neither superseded nor forgotten."""

    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.travel = time_machine.travel(self.now, tick=False)
        self.clock = self.travel.start()
        self.memory = Memory(tempfile.mkdtemp(dir=self.scratch.name))
        self.current, self.superseded, self.forgotten = {}, set(), set()

    def teardown(self):
        self.memory.close()
        self.travel.stop()
        self.scratch.cleanup()

    def live(self):
        return {key: a for key, a in self.current.items() if not a.expires or a.expires > self.now}

    def pick(self, data):
        return data.draw(st.sampled_from(list(self.live())))

    def pass_time(self, span):
        self.now += span
        self.clock.move_to(self.now)

    @rule(query=questions, response=answers, ttl=st.none() | st.just(timedelta(hours=1)))
    def remember(self, query, response, ttl, replaces=None):
        self.pass_time(timedelta(seconds=1))
        repeats = [key for key, a in self.live().items() if (a.query, a.response) == (query, response)]
        entry = self.memory.remember(query, response, ttl=ttl, replaces=replaces)
        assert [entry.id] == repeats or (not repeats and entry.id not in self.current)
        expires = self.now + ttl if ttl else self.current[entry.id].expires if repeats else None
        for key in [key for key, a in self.current.items() if a.query == query or key == replaces]:
            del self.current[key]
            self.superseded.add(key)
        self.superseded.discard(entry.id)
        self.current[entry.id] = Answer(query, response, expires)

    @precondition(live)
    @rule(data=st.data(), query=questions, response=answers)
    def supersede(self, data, query, response):
        self.remember(query, response, None, self.pick(data))

    @precondition(live)
    @rule(data=st.data(), response=answers)
    def update(self, data, response):
        self.memory.update(key := self.pick(data), response=response)
        self.current[key].response = response

    @precondition(live)
    @rule(data=st.data())
    def forget(self, data):
        erased = set(self.memory.erase(key := self.pick(data)).erased)
        assert erased & self.current.keys() == {key}
        del self.current[key]
        self.superseded -= erased
        self.forgotten |= erased

    @rule(minutes=st.sampled_from([30, 61]))
    def expire(self, minutes):
        self.pass_time(timedelta(minutes=minutes))

    @rule(afresh=st.booleans())
    def export_and_import(self, afresh):
        path = Path(self.scratch.name, "export.jsonl")
        with path.open("w", encoding="utf-8") as file:
            count = self.memory.export(file)
        if afresh:
            self.memory.close()
            self.memory = Memory(tempfile.mkdtemp(dir=self.scratch.name))
        assert sum(self.memory.import_file(path).added.values()) == count * afresh

    @invariant()
    def agrees_with_the_model(self):
        live = self.live()
        assert {e.id: (e.query, e.response) for e in self.memory.list()} == {
            key: (a.query, a.response) for key, a in live.items()
        }
        assert all(self.memory.get(key).state == "superseded" for key in self.superseded)
        assert not any(map(self.memory.get, self.forgotten))
        for query in QUESTIONS[2:]:
            wanted = [a.response for a in live.values() if a.query == query]
            assert [self.memory.resolve(query).response] == (wanted or [None])
        assert self.memory._space.store.check() == []


def test_the_store_follows_its_model(no_models):
    bounded = settings(
        max_examples=40, stateful_step_count=25, deadline=None, derandomize=True, database=None
    )
    run_state_machine_as_test(Store, settings=bounded)
