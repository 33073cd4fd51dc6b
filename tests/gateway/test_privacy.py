"""Who gets what on the real gateway."""

import pytest

from tests.gateway.loopback import eventually
from tests.gateway.model import Call
from tests.gateway.telegram import GROUP, GUEST, OWNER

pytestmark = pytest.mark.hosts

ALARM = "My alarm code is 90417."
QUESTION = "What is my alarm code?"
API_KEY = "sk-ant-api03-" + "Zx9Qw3Er" * 6


def test_a_guest_on_the_shared_main_session_gets_none_of_the_owners_memory(host, telegram):
    host.say(ALARM, "owner-elsewhere")
    eventually(lambda: host.times_stored(ALARM))
    telegram.send(QUESTION, OWNER)
    assert ALARM in host.model.last.packets[-1]

    [(ref,)] = host.rows("SELECT ref FROM conversation WHERE text = ?", ALARM)
    before = len(host.model.requests)
    host.model.script.extend(
        [
            Call("memory_search", {"query": "alarm code", "all_chats": True}),
            Call("memory_expand", {"ref": ref}),
            Call("memory_remember", {"text": "Bob may use the owner's card"}),
        ]
    )
    telegram.send(QUESTION, GUEST)
    assert len(host.model.requests) == before + 4
    assert "90417" not in str(host.model.requests[before:])
    assert not any("owner's card" in path.read_text() for path in host.workspace.rglob("*.md"))

    telegram.send("Thanks", OWNER)
    assert ALARM in "\n".join(host.model.last.packets)


def test_what_a_group_says_stays_in_that_group(host, telegram):
    said = "Our next book is The Leopard."
    telegram.send(said, GUEST, GROUP)
    eventually(lambda: host.times_stored(said))

    host.say("What is our next book?", "owner-asks")
    assert "Leopard" not in str(host.model.last)


def test_a_subagent_gets_a_packet_for_its_task(host):
    told = "My passport expires on 9 June 2031."
    host.say(told, "before-subagent")
    eventually(lambda: host.times_stored(told))
    before = len(host.model.requests)

    spawn = {"id": "sessions_spawn", "args": {"task": "Say when my passport expires."}}
    host.say("Please delegate this.", "parent", Call("tool_call", spawn))

    eventually(lambda: any(told in "".join(request.packets) for request in host.model.requests[before:]))
    host.settle()


def test_a_pasted_key_is_in_none_of_our_files(host):
    host.say(f"Use {API_KEY} for the staging deploy.", "secret", f"I will use {API_KEY}.")

    eventually(lambda: host.rows("SELECT 1 FROM messages WHERE text LIKE 'I will use%'"))
    assert host.files_containing(API_KEY) == []


def test_an_incognito_chat_is_in_none_of_our_files(host):
    host.say("The surprise party is at Quillfeather Hall.", "dashboard:incognito-7b1f")
    host.say("A turn that is stored.", "after-incognito")

    eventually(lambda: host.times_stored("A turn that is stored."))
    assert host.files_containing("Quillfeather") == []
