"""What the engine writes into a workspace by itself."""

import shutil

import pytest

from tests.formats.make import FOLDER
from tests.maintain.support import EVERY_WRITE, TOPICS, all_text, files_in, write
from tests.support import chat

THERAPIST = "My therapist says I should leave my job."
ORDER = "From now on always answer in metric units."
DAILY = "memory/2026-03-04.md"
BODY = "- Looked into it for most of the morning, and in the end it was a cable."


def run_two_days(engine, clock):
    for _ in range(2):
        assert engine.watch().ok
        clock.advance(hours=35)


def test_a_new_home_copies_no_conversation_until_asked(engine, workspace, clock):
    write(workspace / DAILY, "Bought seeds.\n")
    chat(engine, THERAPIST, "That is a big step.")
    run_two_days(engine, clock)
    assert files_in(workspace) == {DAILY: b"Bought seeds.\n"}

    engine.distill(mode="norm")
    assert THERAPIST in (workspace / DAILY).read_text()
    chat(engine, "And my dentist agrees.")
    run_two_days(engine, clock)
    assert "dentist" not in all_text(workspace)


@pytest.mark.parametrize("settings", ["", "[workspace]\ndaily_transcripts = true"])
def test_idle_cycles_make_no_file(configured, workspace, clock, settings):
    engine = configured(settings)
    run_two_days(engine, clock)
    engine.daily_log(unasked=True)
    assert list(workspace.iterdir()) == []


def test_the_plugins_run_log_goes_with_the_transcripts(configured, workspace):
    assert not configured().daily_log(tool_calls=3, unasked=True).created
    assert configured("[workspace]\ndaily_transcripts = true").daily_log(tool_calls=3, unasked=True).created


@pytest.mark.parametrize("earlier", ["the first release", "folders like Moon's"])
def test_no_setting_is_inferred_from_what_a_home_holds(configured, home, workspace, clock, earlier):
    home.mkdir()
    if earlier == "the first release":
        shutil.copy(FOLDER / "format-5.db", home / "memory.db")
    else:
        (home / "raw").mkdir()
    engine = configured()
    chat(engine, THERAPIST, session="today")
    engine.watch()
    assert THERAPIST not in all_text(workspace)


def test_what_is_learned_stays_in_the_database(configured, workspace, clock):
    engine = configured("[embed]")
    engine.context.embedder.model(download=True)
    for day in (2, 3):
        write(workspace / f"memory/2026-03-0{day}.md", f"## Boiler\n{BODY} ({day})\n")
    before, said = files_in(workspace), {"I prefer men.", "I'm allergic to peanuts.", ORDER}
    for text in sorted(said):
        chat(engine, text)
    run_two_days(engine, clock)

    assert files_in(workspace) == before
    assert {entry.text for entry in engine.profile().entries} == said


def test_a_setting_has_it_written_even_if_the_first_cycle_comes_days_later(configured, workspace, clock):
    engine = configured("[workspace]\ndistilled_facts = true")
    chat(engine, ORDER)
    clock.advance(days=3)
    engine.watch()
    assert ORDER in (workspace / "MEMORY.md").read_text()


def test_one_setting_stops_every_unasked_write(configured, workspace, clock):
    engine = configured(EVERY_WRITE + "unasked_writes = false")
    write(workspace / "MEMORY.md", "- [P2][2025-01-01] Shed being painted\n")
    for day in (2, 3):
        write(workspace / f"memory/2026-03-0{day}.md", f"## Boiler\n{BODY} ({day})\n")
    before = files_in(workspace)
    chat(engine, ORDER)
    run_two_days(engine, clock)
    engine.daily_log(tool_calls=2, error="timeout", unasked=True)
    assert files_in(workspace) == before

    assert engine.remember("Bins go out on Tuesday").ok
    assert engine.profile(subject="order").entries


@pytest.mark.parametrize("settings", ["", '[embed]\nmode = "manual"'])
def test_a_topic_is_made_only_for_a_subject(configured, workspace, clock, settings):
    engine = configured(TOPICS + settings)
    if settings:
        engine.context.embedder.model(download=True)
    days = [
        ["Printer fixed", "Added tests", "Summary", "今日", "09:00 UTC example.com", "Greenhouse heater"],
        ["GitHub auth fixed", "Added docs", "Summary", "今日", "17:00 UTC other.com", "New greenhouse"],
    ]
    for day, titles in enumerate(days, 2):
        sections = (f"## {title}\n{BODY} ({day}, {number})\n" for number, title in enumerate(titles))
        write(workspace / f"memory/2026-03-0{day}.md", "\n".join(sections))
    before = files_in(workspace)
    run_two_days(engine, clock)
    assert files_in(workspace).keys() - before.keys() == {"memory/topics/greenhouse.md"}


def test_one_review_makes_two_topics_at_most(engine, workspace):
    for day in (2, 3):
        sections = (f"## {name}\n{BODY} ({day}, {name})\n" for name in ("Boiler", "Garden", "Piano", "Roof"))
        write(workspace / f"memory/2026-03-0{day}.md", "\n".join(sections))
    assert len({filed.target for filed in engine.review().filed}) == 2
