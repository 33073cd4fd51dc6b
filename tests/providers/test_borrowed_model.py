"""`serve` borrows the host's model by sending the plugin a request of its own."""

import json
from subprocess import PIPE, Popen

import pytest

from tests.support import PROGRAM, chat

SUMMARY = "## Current Goal\n- Paint\n## Decisions\n- Green\n## Open Tasks\n- Buy brushes"


@pytest.mark.parametrize(
    ("answer", "method", "reason"),
    [
        ({"result": {"text": SUMMARY}}, "openclaw:default", ""),
        ({"error": {"data": {"code": "LLM_COMPLETION_TIMEOUT"}}}, "local", "(LLM_COMPLETION_TIMEOUT)"),
        ({"error": {"code": -32000, "message": "401: bad key made-up"}}, "local", "refused"),
    ],
)
def test_cleanse_asks_the_plugin(engine, home, answer, method, reason):
    chat(engine, "Help me paint the fence.")
    (home / "moon.toml").write_text('[embed]\nmode = "off"')
    with Popen([*PROGRAM, "serve", "--maintain"], stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True) as server:

        def exchange(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        request = exchange(id=1, method="cleanse", params={})
        reply = exchange(id=request["id"], **answer)
        _, logged = server.communicate(timeout=60)

    assert request["method"] == "complete"
    assert "Help me paint the fence." in request["params"]["prompt"]
    assert reply["result"]["data"]["method"] == method
    assert reason in json.dumps(reply)
    assert "made-up" not in json.dumps(reply) + logged
