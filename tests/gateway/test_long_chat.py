"""A chat three times its window, on the real gateway."""

import pytest

from tests.gateway.loopback import eventually
from tests.gateway.model import OVERFLOW, Call

pytestmark = pytest.mark.hosts

TASK = "We still need to migrate the billing database under JOB-7301."
TURNS = 24


def reply(turn, tokens):
    sentences = (
        f"Step {step} of part {turn} went as planned, and I checked its output twice."
        for step in range(tokens // 17)
    )
    return " ".join(sentences)


def assert_calls_are_paired(request):
    calls = [call["id"] for message in request["messages"] for call in message.get("tool_calls", [])]
    assert calls == [message["tool_call_id"] for message in request["messages"] if message["role"] == "tool"]


def test_every_turn_is_answered_and_the_first_task_is_still_there(host):
    (host.workspace / "plan.txt").write_text("Nothing is planned yet.")
    first = len(host.model.requests)
    host.say(TASK, "long")

    for turn in range(TURNS):
        answer = reply(turn, 3 * host.model.window // TURNS)
        script = [Call("read", {"path": "plan.txt"})] * (turn % 3 == 0) + [OVERFLOW] * (turn == 16)
        assert host.say(f"Go on with part {turn}.", "long", *script, answer) == answer
        if turn == 8:
            assert '"compacted": true' in host.openclaw("sessions", "compact", "agent:main:long", "--json")
    host.say("Thanks", "long")

    requests = host.model.requests[first:]
    assert TASK in requests[-1].conversation
    assert requests[-1].conversation.count("## Open Tasks") == 1
    assert max(request.tokens for request in requests) <= host.model.window
    assert len({request.system for request in requests}) == 1
    for request in requests:
        assert_calls_are_paired(request)

    eventually(lambda: host.times_stored("Thanks"))
    host.openclaw("agent", "--session-key", "agent:main:long", "-m", "/new")
    host.say("Let's carry on where we left off.", "long")
    assert "JOB-7301" in host.model.last.packets[-1]
    assert "Step 40 of part" not in host.model.last.conversation.replace(host.model.last.packets[-1], "")
