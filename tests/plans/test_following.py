"""The agenda follows whatever happens to the words that it was read from."""

import pytest

from engine import Engine
from engine.errors import NotAllowed
from tests.plans.telling import DINNER, INSURANCE, OFF, PLUMBER, open_texts, states, tell
from tests.sessions.test_rewinds import Transcript
from tests.support import GROUP, stored_bytes

PROJECT = "agent:main:client:codex:shop-0a1b2c"


def test_a_forgotten_plan_leaves_no_word_and_a_forgotten_ending_ends_nothing(engine, home):
    tell(engine, DINNER, OFF, PLUMBER)
    engine.agenda_done("m3")
    engine.forget("m3", yes=True)
    assert states(engine) == {DINNER: "cancelled"}
    assert b"plumber" not in stored_bytes(home)
    engine.forget("cancelled", yes=True)
    assert states(engine) == {DINNER: "open"}


def test_a_deleted_chat_takes_its_plans_along(engine):
    tell(engine, DINNER)
    tell(engine, OFF, PLUMBER, session="s2", key=(key := "agent:main:dashboard:2"))
    assert open_texts(engine) == [PLUMBER]
    engine.as_caller(session_key=key).session_deleted()
    assert states(engine) == {DINNER: "open"}


def test_a_rebuild_keeps_every_state_and_ruling(engine):
    tell(engine, DINNER, OFF, PLUMBER, INSURANCE)
    engine.agenda_done("m3")
    before = engine.agenda().items
    engine.rebuild()
    assert engine.agenda().items == before


def test_a_merged_home_brings_its_rulings_once(engine, clock, tmp_path):
    tell(engine, PLUMBER, INSURANCE)
    engine.agenda_done("m1")
    engine.backup(tmp_path / "all.zip", all=True)
    (tmp_path / "notes").mkdir()
    with Engine(tmp_path / "other", workspace=tmp_path / "notes", clock=clock) as other:
        other.import_(tmp_path / "all.zip")
        assert states(other) == {INSURANCE: "open", PLUMBER: "done"}
        clock.advance(hours=1)
        other.agenda_reopen("m1")
        other.import_(tmp_path / "all.zip")
        assert open_texts(other) == [INSURANCE, PLUMBER]


def test_a_plan_stays_where_it_was_said(engine):
    tell(engine, DINNER)
    tell(engine, INSURANCE, OFF, session="g", key=GROUP)
    tell(engine, PLUMBER, session="p", key=PROJECT)
    guest, client = engine.as_caller(session_key=GROUP, sender_id="8"), engine.as_caller(session_key=PROJECT)
    assert states(engine) == {DINNER: "open", PLUMBER: "open"}
    assert (open_texts(guest), open_texts(client)) == ([INSURANCE], [PLUMBER])
    with pytest.raises(NotAllowed):
        guest.agenda_done("m2")


def test_checkboxes_follow_their_note(engine, workspace):
    note = workspace / "MEMORY.md"
    boxes = "- [ ] Test the parser\n- [ ] Test the printer\n- [-] Paint the shed\n```\n- [ ] Sample\n```\n"
    note.write_bytes(boxes.replace("\n", "\r\n").encode())
    assert states(engine) == {"Test the parser": "open", "Test the printer": "open"}
    note.write_text(boxes.replace("[ ] Test the parser", "[x] Test the parser"))
    assert open_texts(engine) == ["Test the printer"]
    note.write_text("Nothing here.\n")
    assert states(engine) == {}


def test_a_box_carried_from_day_to_day_is_one_item(engine, workspace):
    (days := workspace / "memory").mkdir()
    for day in ("02", "03"):
        (days / f"2026-03-{day}.md").write_text("- [ ] Send the lease\n- [ ] Buy stamps\n")
    (days / "2026-03-04.md").write_text("- [x] Send the lease\n")
    assert [(item.text, item.state) for item in engine.agenda().items] == [
        ("Buy stamps", "open"),
        ("Send the lease", "done"),
    ]


def test_a_work_log_gives_its_list_and_nothing_else(engine, workspace):
    (workspace / "memory").mkdir()
    (workspace / "memory/2026-03-03.md").write_text(
        "## Search\n- Switched the index to `bm25`\n- Goal: answers within 50 ms\n- Cache hit rate is poor\n"
        "## Decisions\n- Snake case in the database\n"
        "## Next steps\n- Icons for the settings page\n- ✅ Release notes\n"
    )
    assert open_texts(engine) == ["Icons for the settings page"]


def test_plain_remarks_need_no_model(home, workspace, clock):
    home.mkdir()
    (home / "moon.toml").write_text('[embed]\nmode = "off"\n')
    with Engine(home, workspace=workspace, clock=clock) as engine:
        tell(engine, DINNER, PLUMBER, OFF)
        assert states(engine) == {PLUMBER: "open", DINNER: "cancelled"}


def test_a_rewound_turn_ends_nothing(engine):
    transcript = Transcript(engine)
    transcript.say(DINNER, OFF)
    transcript.record("first")
    assert states(engine) == {DINNER: "cancelled"}
    transcript.rewind(OFF)
    transcript.say(PLUMBER)
    transcript.record("second")
    assert states(engine) == {DINNER: "open", PLUMBER: "open"}
