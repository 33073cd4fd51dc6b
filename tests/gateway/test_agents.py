"""Several agents on two providers, each with its own settings, on the real gateway."""

import shutil
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from engine.commands.tools import TOOLS
from tests.gateway.harness import PLUGIN, USER_TIMEZONE
from tests.gateway.loopback import eventually
from tests.gateway.model import OVERFLOW, CutOff
from tests.plugin.test_plugin import node

pytestmark = pytest.mark.hosts

SUMMARY = "## Current Goal\n- Plan the biopsy\n## Decisions\n- Friday\n## Open Tasks\n- We must never"
FILLER = "The clinic's leaflet goes on at length about parking and opening hours. " * 60


def compact_by_overflow(host, local_model, session, side_reply):
    """Returns how the summary was made, and why a model did not make it."""
    local_model.side_reply = side_reply
    for part in range(3):
        host.tell("private", f"Part {part} of the Marrowgate biopsy. {FILLER}", session)
    local_model.script.append(OVERFLOW)
    host.tell("private", "And then?", session)
    query = "SELECT method, fallback FROM summaries JOIN sessions s ON s.id = session_id WHERE s.key = ?"
    return eventually(lambda: host.rows(query, f"agent:private:{session}"))[0]


def test_a_chat_is_summarised_by_its_own_agents_provider(host, local_model):
    assert compact_by_overflow(host, local_model, "whole", SUMMARY) == ("openclaw:default", "")
    assert "Marrowgate" in local_model.side_requests[-1].conversation
    assert "Marrowgate biopsy" not in str(host.model.side_requests + host.model.requests)


def test_a_summary_that_was_cut_off_is_not_used(host, local_model):
    method, reason = compact_by_overflow(host, local_model, "cut", CutOff(SUMMARY))
    assert method == "local" and "cut off" in reason
    assert "We must never" not in local_model.last.conversation


def test_a_summary_prepared_between_turns_also_goes_to_the_agents_own_provider(host, local_model):
    local_model.side_reply = SUMMARY
    before = len(local_model.side_requests)
    for part in range(4):
        host.tell("private", f"Part {part} of the Marrowgate scan. {FILLER * 7}", "background")
    assert "Marrowgate" in eventually(lambda: local_model.side_requests[before:])[0].conversation
    assert "Marrowgate" not in str(host.model.side_requests + host.model.requests)


def test_the_coding_and_messaging_profiles_offer_every_tool(host, local_model):
    for agent in ("coder", "private"):
        host.tell(agent, "Hello.")
        assert sorted(local_model.last.memory_tools) == sorted(tool.name for tool in TOOLS)


def test_an_agent_without_injected_files_gets_its_facts_in_the_packet(host, local_model):
    (host.root / "private/MEMORY.md").write_text("- My canoe is stored at the boathouse\n")
    host.tell("private", "Where is my canoe stored?", "canoe")
    assert "boathouse" in local_model.last.packets[0] and "boathouse" not in local_model.last.system


def test_an_agent_whose_memory_is_off_is_neither_recorded_nor_served(host, local_model):
    (host.root / "amnesiac/SESSION-STATE.md").write_text("## Current Focus\n- Ship the Wrenfield\n")
    host.tell("amnesiac", "My boat is called Wintergreen.", "first")
    host.tell("amnesiac", "What is my boat called, and what am I working on?", "second")
    assert (local_model.last.packets, local_model.last.memory_tools) == ([], [])

    eventually(lambda: host.rows("SELECT 1 FROM withheld_messages WHERE session_key LIKE '%amnesiac:second'"))
    assert host.files_containing("Wintergreen") == []


def test_the_day_is_the_users(host):
    told = "My flight to Oslo is tomorrow."
    host.say(told, "zone")
    [(at,)] = eventually(lambda: host.rows("SELECT at FROM messages WHERE text = ?", told))
    host.say("When is my flight to Oslo?", "zone-asked")
    assert (
        f"### {datetime.fromtimestamp(at / 1000, ZoneInfo(USER_TIMEZONE)).date()}"
        in host.model.last.packets[0]
    )


def test_the_host_still_has_what_backfill_needs(host):
    done = node(PLUGIN / "check-host.js", Path(shutil.which("openclaw")).resolve().parent)
    assert done.returncode == 0, done.stdout + done.stderr
