"""Any order of operations leaves memory agreeing with a model made of two sets."""

import itertools
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from engine import Engine
from tests.support import Clock, stored_bytes
from tests.trust.helpers import rows, turn

SESSIONS = st.sampled_from(["s1", "s2"])


class Memory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.file = self.folder / "workspace" / "MEMORY.md"
        self.file.parent.mkdir()
        self.clock = Clock("2026-03-04T12:00:00Z")
        self.engine = Engine(self.folder / "home", workspace=self.file.parent, clock=self.clock)
        self.codes = (f"zq{number}x" for number in itertools.count(1000))
        self.said, self.written, self.deleted, self.forgotten = set(), set(), set(), set()
        self.turns = []

    def teardown(self):
        self.engine.close()
        shutil.rmtree(self.folder)

    @rule(session=SESSIONS)
    def record(self, session):
        self.said.add(code := next(self.codes))
        messages = turn(
            self.engine, f"Parcel {code} came today.", f"I will watch for {code}.", session=session
        )
        self.turns.append((session, messages))

    @precondition(lambda self: self.turns)
    @rule()
    def backfill(self):
        for session, messages in self.turns:
            assert self.engine.record(messages=messages, session_id=session).recorded == 0

    @rule()
    def remember(self):
        self.written.add(code := next(self.codes))
        self.engine.remember(f"Locker {code} is mine")

    @rule()
    def type_a_line(self):
        self.written.add(code := next(self.codes))
        with self.file.open("a") as file:
            file.write(f"- Shelf {code} is full\n")

    @precondition(lambda self: self.written)
    @rule(data=st.data())
    def delete_a_line(self, data):
        code = data.draw(st.sampled_from(sorted(self.written)))
        self.file.write_text(
            "".join(line for line in self.file.read_text().splitlines(True) if code not in line)
        )
        self.written.remove(code)
        self.deleted.add(code)

    @precondition(lambda self: self.said or self.written)
    @rule(data=st.data(), by_ref=st.booleans())
    def forget(self, data, by_ref):
        code = data.draw(st.sampled_from(sorted(self.said | self.written)))
        hits = [hit for hit in self.engine.recall(code).hits if code in hit.raw_excerpt]
        named = {"ref": data.draw(st.sampled_from(hits)).ref} if by_ref else {"query": code}
        # A reply does not take the prompt before it, which is listed instead.
        also = [each.ref for each in self.engine.forget(**named).related if code in each.text]
        assert self.engine.forget(**named, also=also, yes=True).ok
        self.said.discard(code)
        self.written.discard(code)
        self.forgotten.add(code)

    @precondition(lambda self: self.turns)
    @rule()
    def cleanse_and_distil(self):
        self.engine.cleanse(session_id=self.turns[-1][0])
        self.engine.distill(mode="norm")

    @rule()
    def ask(self):
        self.engine.assemble("Which parcel came, and which locker is mine?", session_id="s3")

    @rule()
    def rebuild(self):
        self.engine.rebuild()

    @rule()
    def reopen(self):
        self.engine.close()

    @invariant()
    def agrees_with_the_model(self):
        for code in self.said | self.written | self.deleted:
            is_found = any(code in hit.raw_excerpt for hit in self.engine.recall(code).hits)
            assert is_found == (code not in self.deleted), code
        assert {fact.text.split()[1] for fact in self.engine.facts().facts} == self.written
        assert rows(self.engine, "SELECT 1 FROM keyword_counts WHERE passages < 1") == []
        if self.forgotten:
            content = stored_bytes(self.folder)
            assert [code for code in self.forgotten if code.encode() in content] == []


TestMemory = Memory.TestCase
TestMemory.settings = settings(max_examples=6, stateful_step_count=20)
