"""What the engine writes into a workspace by itself."""

import shutil

import pytest

from tests.formats.make import FOLDER
from tests.maintain.support import all_text, files_in, write
from tests.support import chat

THERAPIST = "My therapist says I should leave my job."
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


@pytest.mark.parametrize("settings", ["", "[workspace]\ndaily_transcripts = false"])
@pytest.mark.parametrize("earlier", ["the last release", "Moon"])
def test_transcripts_stay_on_for_those_used_to_them(configured, home, workspace, earlier, settings):
    home.mkdir()
    if earlier == "Moon":
        (home / "raw").mkdir()
    else:
        shutil.copy(FOLDER / "format-5.db", home / "memory.db")
    engine = configured(settings)
    chat(engine, THERAPIST, session="today")
    engine.watch()
    assert (THERAPIST in all_text(workspace)) == (not settings)


@pytest.mark.parametrize("settings", ["", '[embed]\nmode = "manual"'])
def test_nothing_private_reaches_memory_md_unasked(configured, workspace, clock, settings):
    engine = configured(settings)
    if settings:
        engine.context.embedder.model(download=True)
    private = ["I have decided to get a divorce.", "Always remind me to take my antidepressants."]
    for text in [*private, "I live in Leeds.", "I'm allergic to peanuts.", "I prefer window seats."]:
        chat(engine, text)
    run_two_days(engine, clock)

    assert {fact.text for fact in engine.facts().facts} == {
        "I'm allergic to peanuts.",
        "I prefer window seats.",
    }
    assert {*private, "I live in Leeds."} < {entry.text for entry in engine.profile().entries}


def test_one_setting_stops_every_unasked_write(configured, workspace, clock):
    engine = configured("[workspace]\nunasked_writes = false\ndaily_transcripts = true")
    write(workspace / "MEMORY.md", "- [P2][2025-01-01] Shed being painted\n")
    for day in (2, 3):
        write(workspace / f"memory/2026-03-0{day}.md", f"## Boiler\n{BODY} ({day})\n")
    before = files_in(workspace)
    chat(engine, "From now on always answer in metric units.")
    run_two_days(engine, clock)
    engine.daily_log(tool_calls=2, error="timeout", unasked=True)
    assert files_in(workspace) == before

    assert engine.remember("Bins go out on Tuesday").ok
    assert engine.profile(subject="order").entries


@pytest.mark.parametrize("settings", ["", '[embed]\nmode = "manual"'])
def test_a_topic_is_made_only_for_a_subject(configured, workspace, clock, settings):
    engine = configured(settings)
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
