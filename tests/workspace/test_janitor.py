"""Expiry, without the memory bridge's flaws."""

import pytest

from engine import Engine
from tests.support import found


@pytest.mark.parametrize(("priority", "days"), [("P1", 90), ("P2", 30)])
def test_a_fact_leaves_the_day_after_its_last_with_no_clean_up(engine, clock, held, priority, days):
    engine.remember("The skip is booked", priority=priority)
    clock.advance(days=days, hours=11)
    assert found(engine, "skip") == held() == ["The skip is booked"]
    assert engine.janitor(dry_run=True).archived == 0
    clock.advance(hours=1)
    assert found(engine, "skip") == held() == []
    assert engine.assemble("Is the skip booked?").packet == ""
    assert engine.janitor(dry_run=True).details[0] == "archive 1 expired memory entries"


def test_entries_move_with_their_children_to_their_own_month(engine, files):
    files["MEMORY.md"] = (
        "## Projects\n- [P0] Stays\n- [P2][2026-01-04] Skip hire\n  - ring Ravi\n\n    on Monday\n"
        "prose stays\n- [P1][2025-11-30] Shed paint\n- [P2][2026-01-20] Gutters"
    )
    refs = [fact.ref for fact in engine.facts(include_history=True).facts]
    assert engine.janitor().refs == refs[1:]
    assert files["MEMORY.md"] == "## Projects\n- [P0] Stays\nprose stays\n"
    assert files["memory/archive/2026-01.md"] == (
        "# Archive — 2026-01\n\n## Archived from MEMORY.md at 2026-03-04T12:00:00Z\n\n"
        "- [P2][2026-01-04] Skip hire\n  - ring Ravi\n\n    on Monday\n- [P2][2026-01-20] Gutters\n"
    )
    assert {fact.ref for fact in engine.facts(include_history=True).facts} == set(refs)
    assert not found(engine, "shed") and found(engine, "shed", include_history=True) == ["Shed paint"]
    assert engine.janitor().archived == 0


@pytest.mark.parametrize(
    "text",
    [
        "- [P0][2020-01-01] dated but permanent",
        "- [P1] no date",
        "- [P2][2020-02-30] no such day",
        "- [P2] [2020-01-01] a gap",
        "- [p2][2020-01-01] lower case",
        "* [P2][2020-01-01] a star",
        "- [P2][2020-01-01]no space",
        "- parent\n  - [P2][2020-01-01] indented",
        "## Projects [P2][2020-01-01]\n- under a label",
        "- see [P2][2020-01-01] in mid-sentence",
        "```\n- [P2][2020-01-01] in a fence\n```",
        "<!--\n- [P2][2020-01-01] in a comment\n-->",
    ],
)
def test_nothing_but_an_exact_dated_tag_expires(engine, files, text):
    files["MEMORY.md"] = text
    files["memory/notes.md"] = "- [P2][2020-01-01] not in MEMORY.md"
    assert engine.janitor().archived == 0
    assert files["MEMORY.md"] == text


def test_a_fact_remembered_under_a_topic_expires_too(engine, files, clock):
    engine.remember("The skip is booked", priority="P2", topic="house")
    clock.advance(days=31)
    assert engine.janitor().archived == 1
    assert "skip" not in files["memory/topics/house.md"]


def test_it_ensures_the_log_with_no_script_and_a_dry_run_writes_nothing(engine, files):
    files["MEMORY.md"] = "- [P2][2026-01-04] Skip hire\n"
    before = files.all()
    assert engine.janitor(dry_run=True).archived == 1
    assert files.all() == before
    engine.janitor()
    assert files["memory/2026-03-04.md"].startswith("# Daily Log — 2026-03-04 (UTC)\n")


def test_an_earlier_janitors_archive_is_history_and_a_persons_own_is_searchable(engine, files):
    files["memory/archive/2026-02.md"] = "## TTL moved on 2026-02-10 (UTC)\n- [P2][2026-01-04] Skip hire\n"
    files["memory/archive/house.md"] = "Skip hire costs 200\n"
    engine.import_md()
    assert found(engine, "skip") == ["Skip hire costs 200"]
    assert len(found(engine, "skip", include_history=True)) == 2


def test_today_is_the_residential_time_zones(home, files, clock):
    home.mkdir()
    (home / "moon.toml").write_text('[distill]\nresidential_timezone = "Pacific/Auckland"\n')
    files["MEMORY.md"] = "- [P2][2026-02-02] Its last day is March 4\n"
    with Engine(home, workspace=files.root, clock=clock) as engine:
        assert engine.janitor().archived == 1
    assert "memory/2026-03-05.md" in files.all()
