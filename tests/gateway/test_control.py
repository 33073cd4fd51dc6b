"""Controlling what is kept, from a chat, on the real gateway."""

import json
import re

import pytest

from tests.gateway.loopback import eventually
from tests.gateway.telegram import GUEST, OWNER

pytestmark = pytest.mark.hosts

FORUM = {"id": -10042, "type": "supergroup", "title": "Allotments", "is_forum": True}


def backfill(host, telegram, marker):
    """Has the transcript read up to here, which happens as a turn begins."""
    for text in (f"{marker} one.", f"{marker} two."):
        telegram.send(text, OWNER)
        eventually(lambda text=text: host.times_stored(text))


def test_private_text_and_a_paused_chat_are_in_none_of_our_files(host, telegram):
    host.model.script.append("The taxi comes at nine. Good luck at Larkspur!")
    telegram.send("Book my taxi. <private>It goes to Larkspur.</private>", OWNER)
    assert "Larkspur" in host.model.last.conversation

    assert "paused" in telegram.send("/memory pause", OWNER)
    host.model.script.append("Foxglove, I see.")
    telegram.send("My new employer is Foxglove.", OWNER)
    assert "Recording again" in telegram.send("/memory resume", OWNER)

    backfill(host, telegram, "After the pause")
    assert host.times_stored("The taxi comes at nine. [private]") == 1
    assert host.files_containing("Larkspur") == host.files_containing("Foxglove") == []


def test_the_memory_command_remembers_finds_and_forgets_without_the_model(host, telegram):
    before = len(host.model.requests)
    assert "Remembered" in telegram.send("/memory remember My padlock opens with 3158-Q", OWNER)
    assert "3158-Q" in telegram.send("/memory list padlock", OWNER)
    assert "3158-Q" in telegram.send("/memory search padlock", OWNER)
    preview = telegram.send("/memory forget 3158-Q", OWNER)
    assert "3158-Q" in (host.workspace / "MEMORY.md").read_text()
    assert "Erased for good" in telegram.send(re.search(r"/memory confirm \w+", preview)[0], OWNER)
    assert len(host.model.requests) == before

    backfill(host, telegram, "After forgetting")
    assert host.files_containing("3158-Q") == []
    assert "3158-Q" not in str(host.model.last)


def test_a_deleted_session_is_no_longer_served(host):
    told, asked = "My bicycle is called Halcyon.", "What is my bicycle called?"
    host.say(told, "doomed")
    eventually(lambda: host.times_stored(told))
    host.say(asked, "survivor")
    assert "Halcyon" in host.model.last.packets[0]

    doomed = json.dumps({"key": "agent:main:doomed"})
    host.openclaw("gateway", "call", "sessions.delete", "--params", doomed, "--timeout", "120000")
    eventually(lambda: not host.rows("SELECT 1 FROM conversation WHERE text = ?", told))
    host.say(asked, "survivor")
    assert "Halcyon" not in str(host.model.last)


def test_one_forum_topic_recalls_another(host, telegram):
    said = "Our shed key is kept under the blue barrel."
    telegram.send(said, GUEST, FORUM, message_thread_id=3, is_topic_message=True)
    eventually(lambda: host.times_stored(said))

    telegram.send("Where is our shed key kept?", GUEST, FORUM, message_thread_id=5, is_topic_message=True)
    assert host.model.last.conversation.count(said) == 1 and said in host.model.last.packets[0]
