"""The audit trail, and undo."""

import pytest

from engine.errors import InputError, NotFound
from engine.store import audit

START = "# Mine\r\n- [P2][2026-01-01] Skip hire\r\n  - ring Ravi\r\n- **Editor**: Vim\r\n- Last line"
CHANGES = {
    "remember": lambda engine: engine.remember("Tomatoes need canes"),
    "topic": lambda engine: engine.remember("Tomatoes need canes", topic="garden", title="Canes"),
    "correct": lambda engine: engine.remember("My editor is Helix", key="editor"),
    "janitor": lambda engine: engine.janitor(),
    "lesson": lambda engine: engine.lesson_add("Back up first", category="ops"),
    "state": lambda engine: engine.state(focus="deploy", note=["soon"]),
}


@pytest.mark.parametrize("name", CHANGES)
def test_undo_restores_every_byte_and_can_itself_be_undone(engine, files, name):
    files["MEMORY.md"] = START
    engine.daily_log()
    before = files.all()
    CHANGES[name](engine)
    after = files.all()
    undone = engine.undo()
    assert files.all() == before != after
    engine.undo(undone.audit)
    assert files.all() == after


def test_undo_leaves_later_edits_alone(engine, files, held):
    files["MEMORY.md"] = "## Mine\n- **Editor**: Vim\n"
    first = engine.remember("Tomatoes need canes").audit
    correction = engine.remember("My editor is Helix", key="editor").audit
    engine.remember("Beans need poles")
    files["MEMORY.md"] = "Typed on top\n" + files["MEMORY.md"]
    engine.undo(first)
    engine.undo(correction)
    assert files["MEMORY.md"].startswith(
        "Typed on top\n## Mine\n- **Editor**: Vim\n\n## Remembered\n\n- [P0] Beans"
    )
    assert held(include_history=True) == ["**Editor**: Vim", "Beans need poles"]


def test_an_archived_entry_goes_back_between_its_neighbours(engine, files):
    files["MEMORY.md"] = START
    swept = engine.janitor().audit
    files["MEMORY.md"] = "one\r\ntwo\r\n" + files["MEMORY.md"]
    engine.undo(swept)
    assert files["MEMORY.md"] == "one\r\ntwo\r\n" + START


@pytest.mark.parametrize(("old", "new"), [("canes", "string"), ("-->\n", "-->\n  - bamboo ones\n")])
def test_undo_refuses_when_its_own_lines_were_edited(engine, files, old, new):
    engine.remember("Tomatoes need canes")
    files.edit("MEMORY.md", old, new)
    edited = files.all()
    with pytest.raises(InputError, match="changed since"):
        engine.undo()
    assert files.all() == edited


def test_history_tells_who_when_what_and_why(engine):
    with pytest.raises(NotFound):
        engine.undo()
    added = engine.as_caller(session_key="agent:main:main").remember("Tomatoes need canes", reason="asked to")
    engine.undo()
    undoing, row = engine.history().changes
    assert (row.actor, row.at, row.action, row.reason) == (
        "agent:main:main",
        "2026-03-04T12:00:00Z",
        "remember",
        "asked to",
    )
    assert (row.refs, row.files, row.undone_by) == ([added.ref], ["MEMORY.md"], undoing.ref)
    with pytest.raises(InputError, match="already undone"):
        engine.undo(row.ref)


def test_the_trail_is_bounded(engine, monkeypatch):
    monkeypatch.setattr(audit, "MAX_ROWS", 3)
    for number in range(8):
        engine.remember(f"Bed {number} is dug")
    assert len(engine.history().changes) == 3
    assert engine.store.connection.execute("SELECT count(DISTINCT audit_id) FROM audit_hunks").get == 3
