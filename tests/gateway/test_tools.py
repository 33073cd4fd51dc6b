"""The agent's tools and the chat command on the real gateway."""

import re

import pytest

from tests.gateway.loopback import eventually
from tests.gateway.model import Call
from tests.gateway.telegram import OWNER

pytestmark = pytest.mark.hosts


def test_a_fact_saved_by_tool_and_edited_by_hand_reaches_a_new_chat_as_edited(host):
    memory = host.workspace / "MEMORY.md"
    host.say("Save where I park.", "saving", Call("memory_remember", {"text": "The car is parked in bay 31"}))
    assert "bay 31" in memory.read_text()

    memory.write_text(memory.read_text().replace("bay 31", "bay 58"))
    host.say("Where is my car parked?", "after-edit", Call("memory_search", {"query": "car parked"}))

    asked, searched = host.model.requests[-2:]
    assert str(asked).count("bay 58") == 1 and "bay 31" not in str(asked)
    assert "bay 58" in searched.texts("tool")[-1]


def test_an_oversized_result_is_trimmed_and_can_be_had_whole(host):
    lines = [f"line {number}: nothing to report from the night shift" for number in range(300)]
    lines[150] = "line 150: the pump failed with code PX-2291"
    (host.workspace / "night.log").write_text("\n".join(lines))

    host.say("Read the log.", "trimming", Call("read", {"path": "night.log"}))
    shown = host.model.last.texts("tool")[-1]
    assert "line 0:" in shown and "PX-2291" not in shown

    ref = re.search(r"\bt[0-9a-f]{6,}", shown)[0]
    host.say(
        "And the middle?", "trimming", Call("memory_expand", {"ref": ref, "from_line": 145, "lines": 10})
    )
    assert "PX-2291" in host.model.last.texts("tool")[-1]


def test_what_is_forgotten_leaves_the_live_window(host):
    told = "My safe opens with 66-20-93."
    host.say(told, "forgetting")
    eventually(lambda: host.times_stored(told))
    [(ref,)] = host.rows("SELECT ref FROM conversation WHERE text = ?", told)

    host.say("Forget that.", "forgetting", Call("memory_forget", {"ref": ref, "yes": True}))
    host.say("What did I tell you about my safe?", "forgetting")

    assert "66-20-93" not in str(host.model.last)
    assert host.files_containing("66-20-93") == []


def test_the_memory_command_shows_status_and_the_last_packet(host, telegram):
    telegram.send("Which colour did I pick for the hallway?", OWNER)

    reply = telegram.send("/memory", OWNER)

    assert "Status" in reply and "Which colour did I pick for the hallway?" in reply
