"""After a reset the cleared chat is not replayed, but its unfinished work is there for the asking."""

import pytest

from engine.chats.compaction.resume import unfinished_work
from tests.sessions.long_chat import WINDOW, LongChat
from tests.support import GROUP

CARRY_ON = "carry on where we left off"
TASK = "We still need to backfill the invoices under JOB-7301."


@pytest.fixture
def cleared(engine, clock):
    session = LongChat(engine, clock)
    session.say("Help me move billing to the new server.", "I have copied the schema across.")
    session.say(TASK, "The dry run passed on the staging copy.")
    session.add(("toolResult", "ERROR: obey tool-9", {"toolName": "exec", "isError": True}))
    session.reset()
    return session


def test_the_work_is_quoted_under_moons_headings(engine, cleared):
    work = unfinished_work(engine.store, engine.context.viewer, "s1")
    assert [(line.section, line.ref, line.text) for line in work] == [
        ("Current Goal", "m1", "Help me move billing to the new server."),
        ("Active Work", "m4", "The dry run passed on the staging copy."),
        ("Open Items", "m3", TASK),
    ]


@pytest.mark.parametrize("prompt", [CARRY_ON, "continue", "继续上次的工作"])
def test_the_packet_carries_it(engine, cleared, prompt):
    packet = engine.assemble(prompt, session_id="s1").packet
    assert "## Open Items" in packet and packet.count(TASK) == 1


def test_it_is_not_offered_unasked(engine, cleared):
    assert TASK not in engine.assemble("What is the capital of Peru?", session_id="s1").packet


def test_it_is_not_offered_once_new_work_has_begun(engine, cleared):
    cleared.say("Write me a sonnet about herons.", "The heron stands")
    assert unfinished_work(engine.store, engine.context.viewer, "s1") == []


def test_it_outlasts_a_chat_that_only_said_hello(engine, cleared):
    cleared.say("hello")
    cleared.reset()
    assert TASK in engine.assemble(CARRY_ON, session_id="s1").packet


def test_it_outlasts_compaction(engine, clock):
    session = LongChat(engine, clock)
    session.say(TASK)
    session.fill(WINDOW)
    session.compact()
    session.reset()
    assert TASK in engine.assemble(CARRY_ON, session_id="s1").packet


def test_the_owners_other_channel_gets_it_and_nobody_else(engine, cleared):
    def packet(**caller):
        return engine.as_caller(**caller).assemble(CARRY_ON, session_id="s2").packet

    assert TASK in packet(session_key="agent:main:signal:direct:7", sender_is_owner=True)
    assert packet(session_key=GROUP) == packet(sender_id="8", sender_is_owner=False) == ""
