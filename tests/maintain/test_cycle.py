import json
import threading

import pytest

from engine.index.vectors import backlog
from engine.maintenance.cycle import Cycle
from engine.maintenance.runner import last_outcomes, maintain
from engine.store.connection import WAL_SIZE_LIMIT, open_read_only
from engine.store.database import write_state
from tests.maintain.support import TRANSCRIPTS, all_text, current_facts, eventually, files_in, outcomes, write
from tests.support import GROUP, chat, found, message

DISTILLING = "[workspace]\ndistilled_facts = true\n"


@pytest.fixture
def sessions(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCLAW_SESSIONS_DIR", str(tmp_path / "sessions"))
    return tmp_path / "sessions"


def transcript(text):
    return json.dumps({"message": message("user", text, 1772600000000)}) + "\n"


def test_a_cycle_takes_a_transcript_all_the_way_and_the_next_does_nothing(sessions, configured, workspace):
    engine = configured(TRANSCRIPTS + '[embed]\nmode = "auto"')
    write(sessions / "a.jsonl", transcript("The boiler leaks."))
    write(sessions / "b.jsonl", transcript("Group gossip."))
    write(sessions / "sessions.json", json.dumps({GROUP: {"sessionId": "b"}}))
    write(workspace / "MEMORY.md", "- [P2][2026-01-01] Old news\n- The shed is green\n")
    assert engine.watch(once=True).ok
    assert "The boiler leaks." in (workspace / "memory/2026-03-04.md").read_text()
    assert "gossip" not in all_text(workspace)
    assert "Old news" in (workspace / "memory/archive/2026-01.md").read_text()
    assert backlog(engine.store).passages == 0
    assert set(outcomes(engine.watch()).values()) == {""}


def test_a_dry_run_changes_nothing_and_leaves_the_jobs_due(configured, workspace, clock):
    engine = configured(TRANSCRIPTS + "distilled_facts = true")
    chat(engine, "I prefer tea.")
    clock.advance(days=1)
    planned = outcomes(engine.watch(dry_run=True))
    assert (planned["norm"], planned["syns"], planned["janitor"]) == ("1 sessions pending", "due", "due")
    assert files_in(workspace) == {}
    engine.watch()
    assert current_facts(engine) == ["I prefer tea."]


def test_a_failing_step_stops_no_other_and_shows_in_status(configured, workspace, clock):
    engine = configured(DISTILLING)
    write(workspace / "MEMORY.md", "<!-- MOON_MEMORY_BEGIN -->\n")
    chat(engine, "I prefer tea.")
    clock.advance(days=1)
    result = engine.watch()
    assert [step.name for step in result.steps if not step.ok] == ["syns"]
    assert outcomes(result)["review"]
    assert "MEMORY.md must have one" in json.dumps(engine.status().report("status"))
    write(workspace / "MEMORY.md", "")
    assert engine.watch().ok
    assert current_facts(engine) == ["I prefer tea."]


def test_synthesis_waits_for_its_time_reads_yesterday_and_catches_up(configured, clock):
    engine = configured(
        DISTILLING + '[distill]\nsyns_trigger_time_local = "03:30"\nresidential_timezone = "Asia/Tokyo"'
    )
    chat(engine, "I prefer tea.")
    clock.set("2026-03-05T03:29+09:00")
    chat(engine, "I prefer trains.")
    engine.watch()
    assert current_facts(engine) == []
    clock.advance(minutes=1)
    engine.watch()
    assert current_facts(engine) == ["I prefer tea."]
    clock.advance(days=9)
    engine.watch()
    assert current_facts(engine) == ["I prefer tea.", "I prefer trains."]


def test_another_agents_chats_go_to_its_own_workspace(configured, workspace, home):
    engine = configured(TRANSCRIPTS)
    chat(engine, "words for the work agent", session="w", key="agent:work:main")
    assert outcomes(engine.watch())["norm:work"] == "1 sessions written"
    assert "work agent" in all_text(home / "workspaces/work")
    assert "work agent" not in all_text(workspace)


def test_a_bad_line_of_a_transcript_is_named_and_the_rest_recorded(sessions, engine):
    write(sessions / "a.jsonl", "{broken\n" + transcript("The boiler leaks."))
    result = engine.watch()
    assert result.ok and "skipped" in outcomes(result)["transcripts"]
    assert found(engine, "boiler")


def test_a_missing_model_is_a_detail(configured, tmp_path):
    engine = configured(f"[embed]\nmodel = {json.dumps(str(tmp_path))}")
    chat(engine, "The boiler leaks.")
    result = engine.watch()
    assert result.ok
    assert outcomes(result)["embed"].startswith("keywords only")


def test_old_packets_go_and_a_swollen_wal_shrinks(engine, clock, home):
    chat(engine, "The boiler leaks.")
    engine.assemble(query="What is wrong with the boiler?", session_id="later")
    engine.store.flush()
    reader = open_read_only(home / "memory.db")
    reader.execute("BEGIN; SELECT count(*) FROM state").fetchall()
    write_state(engine.store, "ballast", "x" * 2 * WAL_SIZE_LIMIT)
    assert outcomes(engine.watch())["tidy"] == ""
    reader.close()
    clock.advance(days=31)
    assert outcomes(engine.watch())["tidy"] == "1 old packets dropped"
    assert (home / "memory.db-wal").stat().st_size <= WAL_SIZE_LIMIT


def test_a_turn_gets_its_vectors_without_waiting_for_a_cycle(configured):
    engine = configured("[watcher]\npoll_interval_secs = 3600\n[embed]")
    stop, wake = threading.Event(), threading.Event()
    runner = threading.Thread(target=maintain, args=(Cycle(engine.context, stop), wake))
    runner.start()
    try:
        eventually(lambda: last_outcomes(engine.store))
        chat(engine, "The boiler leaks.")
        wake.set()
        eventually(lambda: backlog(engine.store).passages == 0)
    finally:
        stop.set()
        runner.join()
