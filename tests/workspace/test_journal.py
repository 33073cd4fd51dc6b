"""Lessons, the session state and the daily log, without the memory bridge's flaws."""

import pytest

from engine.errors import InputError
from engine.notes.logbook import lessons_for, state_for
from engine.settings import BriefingLimits
from tests.support import GROUP, found


def searched(engine, query="", **filters):
    return [lesson.text for lesson in engine.lesson_search(query, **filters).lessons]


def test_a_lesson_is_added_in_the_bridges_form_and_found_by_any_category(engine, files):
    assert engine.lesson_search().details == ["No lessons found."]
    line = engine.lesson_add("Pin the runner", category="ci-cd", severity="HIGH").line
    engine.lesson_add("Label the fuses", category="home wiring")
    assert line == "- [2026-03-04][high][ci-cd] Pin the runner"
    assert f"maintained.\n\n{line}\n" in files["LESSONS.md"]
    assert searched(engine, "RUNNER") == searched(engine, category="ci-cd") == ["Pin the runner"]
    assert searched(engine, severity="medium") == ["Label the fuses"]
    assert engine.lesson_search("zeppelin").details == ["No matching lessons."]
    with pytest.raises(InputError, match="critical, high, medium, low"):
        engine.lesson_add("Anything", category="x", severity="urgent")


def test_a_new_lesson_is_carried_at_once_and_a_critical_one_first(engine, files):
    old = [f"- [2026-01-0{day}][High][ops] old {day}" for day in range(1, 7)]
    files["LESSONS.md"] = "\n".join(
        [*old, "- [2025-01-01][critical][ops] gravest", "- [2026-03-01][low][ops] minor"]
    )
    engine.lesson_add("newest", category="ops", severity="high")
    lines = lessons_for(engine.context.notes, engine.context.viewer, BriefingLimits()).split("\n")
    assert [line.split("] ")[1] for line in lines] == ["gravest", "newest", "old 6", "old 5", "old 4"]


@pytest.mark.parametrize("limit", [11, 12, 40, 200])
def test_a_cut_block_says_so_within_its_limit(engine, limit):
    engine.lesson_add("long " * 100, category="ops", severity="high")
    engine.state(focus="long " * 100)
    limits = BriefingLimits(state_chars=limit, lesson_chars=limit)
    for text in (
        lessons_for(engine.context.notes, engine.context.viewer, limits),
        state_for(engine.context.notes, engine.context.viewer, limits),
    ):
        assert len(text) <= limit and text.endswith("[truncated]")


def test_render_sorts_and_loses_neither_prose_nor_lessons(engine, files):
    files["LESSONS.md"] = (
        "# Mine\nSome prose.\n- [2025-01-01][critical][db] oldest\n- [2026-01-01][low][ci-cd] surplus\n"
        "- a plain bullet\n- [2026-02-01][low][a b] second\n  - its child\n"
        "- [2026-02-01][high][x] first\n- [2026-02-01][high][x] first\n"
    )
    result = engine.lesson_render(limit=2)
    assert (result.details[0], result.repeats, result.archived) == ("Kept 3 lessons", 1, 1)
    assert files["LESSONS.md"] == (
        "# Mine\nSome prose.\n- [2026-02-01][high][x] first\n- [2026-02-01][low][a b] second\n  - its child\n"
        "- a plain bullet\n- [2025-01-01][critical][db] oldest\n"
    )
    assert searched(engine, category="ci-cd") == ["surplus"]
    assert engine.lesson_render(limit=2).audit is None


def test_the_bridges_earlier_json_lessons_are_read(engine, files):
    files["memory/lessons/operational-lessons.jsonl"] = (
        '{"date": "2026-01-01", "category": "db", "severity": "high", "lesson": "Vacuum weekly"}\n'
        "broken\n[]\n"
    )
    assert searched(engine) == ["Vacuum weekly"]
    assert "Vacuum weekly" in lessons_for(engine.context.notes, engine.context.viewer, BriefingLimits())
    assert found(engine, "vacuum")


def test_the_state_follows_the_bridges_flags(engine, files, clock):
    engine.state(focus="deploy v2\n- write docs", next="run tests", note=["one", "two"])
    clock.advance(hours=1)
    result = engine.state(focus="", blockers="no staging", note=["three"])
    assert files["SESSION-STATE.md"] == (
        "# SESSION-STATE.md\n\nLast updated (UTC): 2026-03-04T13:00:00Z\n\n"
        "## Current Focus\n- deploy v2\n- write docs\n\n"
        "## Next Step\n- run tests\n\n## Blockers\n- no staging\n\n## Notes\n- one\n- two\n- three\n"
    )
    assert result.state == (
        "- **Current Focus:** deploy v2; write docs\n- **Next Step:** run tests\n- **Blockers:** no staging"
    )
    assert engine.state(reset=True).state == ""
    clock.advance(hours=1)
    engine.state(touch=True)
    assert "T14:00:00Z" in files["SESSION-STATE.md"]


def test_a_state_file_with_its_own_headings_is_carried_and_kept(engine, files):
    files["SESSION-STATE.md"] = own = "# Now\n\n## 🎯 当前任务\n- 修锅炉\n### Parts\n- valve\n\n## Empty\n"
    assert engine.state().state == "- **🎯 当前任务:** 修锅炉; Parts; valve"
    engine.state(focus="deploy v2")
    engine.state(reset=True)
    assert files["SESSION-STATE.md"].startswith(own)


def test_a_decorated_heading_is_still_the_bridges(engine, files):
    files["SESSION-STATE.md"] = "## 1. 🔥 current focus\nold words\n<!-- keep -->\n## Mine\nkept\n"
    engine.state(focus="## new words")
    assert (
        files["SESSION-STATE.md"] == "## 1. 🔥 current focus\n- ## new words\n<!-- keep -->\n## Mine\nkept\n"
    )


def test_the_daily_log_is_created_once_and_takes_run_summaries(engine, files, clock):
    assert engine.daily_log().details[0].startswith("created: ")
    template = files["memory/2026-03-04.md"]
    assert template.count("\n- None\n") == 6
    clock.advance(minutes=5)
    assert engine.daily_log().details[0].startswith("exists: ")
    assert files["memory/2026-03-04.md"] == template

    engine.daily_log(tool_calls=3, error="timed out\n## Forged")
    restamped = template.replace("updated (UTC): 2026-03-04T12:00", "updated (UTC): 2026-03-04T12:05")
    summary = "\n### 2026-03-04T12:05:00Z\n- Ran 3 tool call(s)\n- **Error**: timed out ## Forged\n"
    assert files["memory/2026-03-04.md"] == restamped + summary


def test_a_hand_edit_reaches_the_owners_next_packet_once_and_no_groups(engine, files):
    engine.state(focus="Repair the boiler")
    engine.lesson_add("Drain the boiler first", category="house", severity="critical")
    files.edit("SESSION-STATE.md", "Repair", "Replace")
    packet = engine.assemble("What about the boiler?").packet
    assert (packet.count("Replace the boiler"), packet.count("Drain the boiler first")) == (1, 1)
    assert engine.assemble("What about the boiler?", session_key=GROUP).packet == ""
