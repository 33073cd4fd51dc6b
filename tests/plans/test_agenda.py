"""The agenda, from ordinary chat."""

from datetime import date

import pytest
from icalendar import Calendar

from engine.errors import InputError, NotFound
from tests.plans.telling import open_texts, states, tell

DENTIST, MOVED = "Dentist booked for 9 March at 10:00.", "They've moved me to Thursday 12th at 14:00."
DINNER, OFF = "Dinner with Priya on 10 March.", "Dinner with Priya is cancelled."
INSURANCE, PLUMBER = "The car insurance is due on the 31st.", "I need to call the plumber about the tap."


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


def test_the_owners_word_overrules_a_guess_and_can_be_undone(engine):
    tell(engine, DINNER, OFF, PLUMBER)
    engine.agenda_reopen("m1")
    done = engine.agenda_done("m3")
    assert states(engine) == {DINNER: "open", PLUMBER: "done"}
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
