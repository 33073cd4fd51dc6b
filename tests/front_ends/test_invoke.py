"""Arguments and callers are treated alike, whichever way a command is reached."""

import pytest

from engine import InputError, NotAllowed
from tests.support import GROUP, chat, found, message


def test_python_arguments_are_converted_as_any_others_are(engine):
    engine.remember("The skip comes on Friday", priority="p2")
    assert engine.facts().facts[0].priority == "P2"
    with pytest.raises(InputError, match="limit must be a whole number"):
        engine.recall("skip", limit=0)


def test_a_session_key_parameter_is_the_callers_key(engine):
    engine.remember("My boiler is a Vaillant", scope="shared")
    turn = {"session_id": "g", "query": "Which is my boiler?", "options": {"bootstrap_chars": 9000}}
    # The host gives MEMORY.md to the main session, and not to a group.
    assert "Vaillant" in engine.context_engine(session_key=GROUP, **turn).packet
    assert "Vaillant" not in engine.context_engine(**turn).packet


@pytest.mark.parametrize("day", ["9999-12-31", "0001-01-01"])
def test_any_date_can_be_asked_about(engine, day):
    engine.remember("My boiler is a Vaillant")
    assert len(engine.recall("boiler", as_of=day).hits) == (day > "2026")
    assert len(engine.facts(as_of=day).facts) == (day > "2026")


@pytest.mark.parametrize("guest", [{"session_key": GROUP}, {"sender_is_owner": False, "owner_named": True}])
def test_only_the_owner_queries_forgets_or_recalls_the_owners_words(engine, guest):
    chat(engine, "My cat is called Miso.")
    stranger = engine.as_caller(**guest)
    for refused in (lambda: stranger.sql("SELECT 1"), stranger.sql, lambda: stranger.forget("m1")):
        with pytest.raises(NotAllowed):
            refused()
    assert stranger.recall("Miso").hits == []


def test_what_is_not_remembered_is_not_reported_as_done(engine):
    assert not engine.remember("Hello!").ok


def test_what_the_host_itself_starts_on_the_main_session_stays_the_owners(engine):
    by_host = {"provenance": {"kind": "inter_session"}, "__openclaw": {"senderIsOwner": False}}
    now = engine.store.now()
    turn = [
        message("user", "A subagent is done.", now, **by_host),
        message("assistant", "The ferry is booked.", now + 1),
    ]
    engine.as_caller(owner_named=True).record(messages=turn, session_id="s1")
    assert found(engine, "ferry") == ["The ferry is booked."]
