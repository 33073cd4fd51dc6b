"""Plans in packets and searches, with no watcher running."""

import threading

import pytest

from engine.recall.render import lines_of
from tests.plans.telling import DENTIST, DINNER, INSURANCE, MOVED, OFF, PLUMBER, tell
from tests.support import GROUP


@pytest.fixture
def life(engine):
    tell(engine, DENTIST, MOVED, DINNER, OFF, INSURANCE, PLUMBER, "The garage roof is made of tin.")
    engine.embed()
    engine.agenda()
    return engine


def packet(engine, prompt):
    return engine.context_engine(query=prompt, session_id="later").packet


def refs_served(engine, prompt):
    return [text.split()[1].strip("[]") for _, text in lines_of(packet(engine, prompt))]


@pytest.mark.parametrize(
    ("prompt", "refs"),
    [
        ("What's on next week?", ["m2"]),
        ("Was habe ich nächste Woche vor?", ["m2"]),
        ("What's still open?", ["m2", "m5", "m6"]),
        ("What's on my to-do list?", ["m2", "m5", "m6"]),
    ],
)
def test_a_question_about_plans_gets_what_is_live_in_order_of_time(life, prompt, refs):
    assert refs_served(life, prompt) == refs


def test_a_booking_is_told_what_that_day_holds(life):
    served = refs_served(life, "Book me a haircut on the 12th")
    assert "m2" in served and not {"m5", "m6"} & set(served)


def test_a_dead_plan_is_found_only_with_what_ended_it(life):
    life.agenda_done("m6")
    hits = {hit.ref: hit.text for query in ("dentist", "plumber") for hit in life.recall(query).hits}
    assert MOVED in hits["m1"] and "is done" in hits["m6"]
    assert MOVED in packet(life, "When is my dentist appointment?")


def test_a_plan_said_twice_is_marked_wherever_it_is_found(engine):
    tell(engine, PLUMBER, "I really must call the plumber before the kitchen floods.")
    engine.agenda_done("m1")
    assert [hit.ref for hit in engine.recall("kitchen floods").hits if "is done" in hit.text] == ["m2"]


def test_the_last_turn_counts_at_once(life):
    tell(life, "I paid the car insurance this morning.", session="s2")
    assert any("is done" in hit.text for hit in life.recall("car insurance").hits if hit.ref == "m5")
    assert "m5" not in refs_served(life, "What's still open?")


def test_a_group_is_served_none_of_the_owners_plans(life):
    assert packet(life.as_caller(session_key=GROUP, sender_id="8"), "What's on next week?") == ""


def test_a_reading_that_outlasts_a_turn_is_not_started_again(life, monkeypatch):
    started, may_end = [], threading.Event()

    def read_slowly(*_):
        started.append(threading.current_thread())
        may_end.wait()

    monkeypatch.setattr("engine.learn.plans.serving.update_plans", read_slowly)
    monkeypatch.setattr("engine.learn.plans.serving.wait", lambda *_: None)
    served = [refs_served(life, "What's on next week?") for _ in range(3)]
    may_end.set()
    life.context.runtime.catching_up.result()
    assert (served, len(started)) == ([["m2"]] * 3, 1)
