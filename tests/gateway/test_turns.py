"""Recording and recall on the real gateway, through restarts and outages."""

import os
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.gateway.loopback import eventually
from tests.gateway.model import Call, Refusal
from tests.gateway.telegram import GROUP, OWNER

pytestmark = pytest.mark.hosts

LOCKER = "My gym locker is number 4817."
HOST_FALLBACKS = ("legacy", "quarantin")


def test_a_fact_survives_a_reset_and_a_restart_and_stays_out_of_a_group(host, telegram):
    telegram.send(LOCKER, OWNER)
    eventually(lambda: host.times_stored(LOCKER))
    host.openclaw("agent", "--session-key", "agent:main:main", "-m", "/new")
    host.stop()
    host.start()

    host.model.script.append(Call("memory_search", {"query": "swimming pool"}))  # a turn of two requests
    telegram.send("What is my gym locker number?", OWNER)
    for request in host.model.requests[-2:]:
        assert len(request.packets) == 1 and LOCKER in request.packets[0]
        assert request.conversation.count(LOCKER) == 1

    telegram.send("What is my gym locker number?", OWNER, GROUP)
    assert "4817" not in str(host.model.last)


def test_each_message_is_stored_once_whatever_the_host_does(host):
    said = ["The attic key hangs behind the mirror.", "The cellar key is under the third flowerpot."]
    host.say(said[0], "drift")
    host.say("ok", "drift")
    host.openclaw("plugins", "reload", "moon", "--accept-capabilities")  # the transcript is replayed
    host.say("ok", "drift")
    before = len(host.model.requests)
    host.model.script.append("HEARTBEAT_OK")
    host.openclaw("system", "event", "--text", "Look at the keys", "--mode", "now")
    eventually(lambda: len(host.model.requests) > before)
    host.say(said[1], "drift")

    eventually(lambda: host.times_stored(said[1]))
    assert [host.times_stored(text) for text in [*said, "ok"]] == [1, 1, 2]
    assert host.rows("SELECT text FROM passage_texts WHERE text LIKE '%heartbeat%'") == []
    assert [line for line in host.log.splitlines() if any(sign in line for sign in HOST_FALLBACKS)] == []


def test_a_failed_turn_is_backfilled(host):
    lost = "The spare tyre is in the neighbour's shed."
    host.say("Hello there.", "failed")
    host.fail(lost, "failed", Refusal("The provider is having a bad day."))
    host.say("Are you back?", "failed")

    assert eventually(lambda: host.times_stored(lost)) == 1


def test_the_reply_comes_though_the_engine_is_killed(host):
    told = "The ferry leaves from pier 12."
    host.say("Let us plan the crossing.", "killed")
    victim = host.engine_pid()

    def kill_then_answer():
        os.kill(victim, signal.SIGKILL)
        return "Pier 12 it is."

    assert host.say(told, "killed", kill_then_answer) == "Pier 12 it is."
    assert eventually(lambda: host.times_stored(told)) == 1
    assert host.engine_pid() != victim


def test_packets_come_and_no_turn_is_lost_while_another_process_holds_the_write_lock(host):
    told, asked = "My dentist is Dr Okonkwo.", "Who is my dentist?"
    host.say(told, "before-lock")
    eventually(lambda: host.times_stored(told))

    with closing(sqlite3.connect(host.moon_home / "memory.db", timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert host.say(asked, "locked", "Dr Okonkwo.") == "Dr Okonkwo."
        assert told in host.model.last.packets[0]

    assert eventually(lambda: host.times_stored(asked)) == 1


def test_a_cli_backend_gets_the_packet_exactly_once(host):
    told = "My violin teacher is Mr Lindqvist."
    host.say(told, "before-cli")
    eventually(lambda: host.times_stored(told))

    prompt_it_was_given = host.say("Who is my violin teacher?", "main", model="echo-cli/any")

    assert prompt_it_was_given.count(told) == 1
