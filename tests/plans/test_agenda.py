"""The agenda, from ordinary chat."""

from datetime import date

import pytest
from icalendar import Calendar

from engine.errors import InputError, NotFound
from tests.plans.telling import DENTIST, DINNER, INSURANCE, MOVED, OFF, PLUMBER, open_texts, states, tell


def test_a_plan_knows_what_became_of_it(engine):
    tell(engine, DENTIST, MOVED, DINNER, OFF, INSURANCE, PLUMBER)
    items = engine.agenda().items
    assert [(item.ref, item.state, item.when, item.time) for item in items] == [
        ("m2", "open", date(2026, 3, 12), "14:00"),
        ("m5", "open", date(2026, 3, 31), None),
        ("m6", "open", None, None),
        ("m1", "moved", date(2026, 3, 9), "10:00"),
        ("m3", "cancelled", date(2026, 3, 10), None),
    ]
    assert (items[0].about.text, items[3].ended_by.text, items[4].ended_by.text) == (DENTIST, MOVED, OFF)


def test_somebody_elses_cancelled_dinner_changes_nothing(engine):
    tell(engine, DINNER, "My brother's dinner with his boss got cancelled.")
    assert states(engine) == {DINNER: "open"}


@pytest.mark.parametrize(
    ("plan", "news", "state"),
    [
        (INSURANCE, "Paid the insurance this morning.", "done"),
        (DENTIST, "The dentist can't fit me in until Thursday 12th.", "moved"),
        (DINNER, "I nearly cancelled dinner with Priya.", "open"),
        (DINNER, "Dinner with Tom is cancelled.", "open"),
        (PLUMBER, "I still haven't called the plumber.", "open"),
        ("El 10 de marzo ceno con Irene.", "Irene tiene gripe, así que se cancela la cena.", "cancelled"),
        ("我得去交电费。", "电费交完了。", "done"),
    ],
)
def test_news_comes_days_later_in_another_chat(engine, clock, plan, news, state):
    tell(engine, plan, "What is a good substitute for buttermilk?")
    clock.advance(days=2)
    tell(engine, news, session="s2")
    assert states(engine)[plan] == state


def test_a_plan_said_again_is_one_item_and_its_like_is_another(engine):
    tell(engine, PLUMBER, "I need to call the bank.", "I really must call the plumber about that tap.")
    assert sorted(open_texts(engine)) == ["I need to call the bank.", PLUMBER]


def test_a_plan_in_a_chat_and_in_a_note_is_one_item_and_a_plain_fact_is_none(engine):
    for text in (
        PLUMBER,
        "The spare key is in the blue tin behind the shed.",
        "The booking reference is LX-48213.",
    ):
        tell(engine, text)
        engine.remember(text)
    assert [item.text for item in engine.agenda().items] == [PLUMBER]


def test_an_event_passes_and_a_task_stays_overdue(engine, clock):
    tell(engine, DINNER, "I have to pay the gas bill by 10 March.")
    clock.advance(days=10)
    assert open_texts(engine) == ["I have to pay the gas bill by 10 March."]


def test_the_owners_word_overrules_a_guess_and_can_be_undone(engine):
    tell(engine, DINNER, OFF, PLUMBER)
    engine.agenda_reopen("m1")
    done = engine.agenda_done("m3")
    assert states(engine) == {DINNER: "open", PLUMBER: "done"}
    assert str(engine.history().changes[0]) == f"Marked as done: {PLUMBER}"
    engine.undo(done.audit)
    assert open_texts(engine) == [DINNER, PLUMBER]


def test_days_narrow_the_list_and_bad_input_is_named(engine):
    tell(engine, DINNER, INSURANCE)
    assert open_texts(engine, since="2026-03-09", until="2026-03-15") == [DINNER]
    with pytest.raises(InputError, match="after until"):
        engine.agenda(since="2026-03-09", until="2026-03-08")
    with pytest.raises(NotFound, match="no item m9"):
        engine.agenda_done("m9")


def test_the_calendar_holds_what_is_open(engine):
    tell(engine, DENTIST, MOVED, DINNER, OFF, PLUMBER)
    calendar = Calendar.from_ical(engine.agenda(ics=True).calendar)
    [event], [todo] = calendar.walk("VEVENT"), calendar.walk("VTODO")
    assert event["dtstart"].dt.isoformat() == "2026-03-12T14:00:00+00:00"
    assert "Dentist" in event["summary"] and todo["summary"] == PLUMBER
