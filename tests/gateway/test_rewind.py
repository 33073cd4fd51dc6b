"""`sessions.rewind` on the real gateway."""

import json

import pytest

from tests.gateway.loopback import eventually

pytestmark = pytest.mark.hosts

KEPT = "My allotment is plot 58."
REWOUND = "My canoe is stored at Thistledown boathouse."


def call(host, method, **params):
    options = ["--json", "--timeout", "120000", "--params", json.dumps(params)]
    return json.loads(host.openclaw("gateway", "call", method, *options))


def test_a_rewound_turn_is_not_served_and_the_rest_is_stored_once(host):
    key = "agent:main:rewind"
    host.say(KEPT, "rewind")
    host.say(REWOUND, "rewind")
    eventually(lambda: host.times_stored(REWOUND))
    [said] = [each for each in call(host, "chat.history", sessionKey=key)["messages"] if REWOUND in str(each)]

    call(host, "sessions.rewind", sessionKey=key, entryId=said["__openclaw"]["id"])
    asked = "Where is my canoe stored?"
    host.say(asked, "rewind")

    assert "Thistledown" not in str(host.model.last)
    eventually(lambda: host.times_stored(asked))
    assert [host.times_stored(text) for text in (KEPT, REWOUND)] == [1, 1]
    assert host.rows("SELECT text FROM passage_texts WHERE text LIKE '%Thistledown%'") == []
