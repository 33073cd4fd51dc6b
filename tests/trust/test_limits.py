"""Large input is taken, and input past a limit refused, by one server under a memory and time cap."""

import json
import resource
import subprocess

import pytest

from engine.common import limits
from tests.support import PROGRAM

MEMORY_CAP = 1_000_000_000
CPU_SECS = 60
LOG = "2026-03-04T12:00:00Z ERROR worker-7 timed out after 30s, password=\n"


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECS, CPU_SECS))


@pytest.fixture
def ask(workspace):
    command = [*PROGRAM, "--workspace", str(workspace), "serve"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, preexec_fn=capped
    ) as server:

        def ask(method, raw=None, **params):
            print(
                raw or json.dumps({"id": 1, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            reply = json.loads(server.stdout.readline())
            return reply.get("result") or {"ok": False, "issues": [reply["error"]["message"]]}

        yield ask


def message(content, role="user"):
    return [{"role": role, "content": content, "timestamp": 1, "toolName": "read"}]


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def test_past_a_limit_the_refusal_names_it_and_the_server_goes_on(ask, workspace):
    long_query = "x" * (limits.QUERY_CHARS + 1)
    long_text = "x" * (limits.MESSAGE_CHARS + 1)
    refusals = [
        (limits.MESSAGE_CHARS, ask("record", messages=message(long_text))),
        (
            limits.MESSAGE_CHARS,
            ask("record", messages=message([{"type": "thinking", "thinking": long_text}])),
        ),
        (limits.MESSAGE_CHARS, ask("trim", tool="read", texts=[long_text])),
        *((limits.QUERY_CHARS, ask(name, query=long_query)) for name in ("recall", "assemble", "forget")),
        (
            limits.JSON_DEPTH,
            ask("record", messages=message([{"type": "toolCall", "arguments": nested(200)}])),
        ),
        (limits.JSON_DEPTH, ask(None, raw="[" * 1_000_000)),
        (limits.JSON_LINE_BYTES, ask(None, raw="x" * (limits.JSON_LINE_BYTES + 1))),
    ]
    (workspace / "MEMORY.md").write_bytes(b"x" * (limits.MARKDOWN_FILE_BYTES + 1))
    refusals.append((limits.MARKDOWN_FILE_BYTES, ask("import-md")))

    assert [f"{limit:,}" in " ".join(reply["issues"]) for limit, reply in refusals] == [True] * len(refusals)
    assert ask("record", messages=message("Still here"))["data"]["recorded"] == 1


def test_what_people_really_bring_is_taken_whole(ask, workspace):
    result = LOG * (5_000_000 // len(LOG)) + "The culprit is quokka-7."
    (workspace / "MEMORY.md").write_text(
        "## Notes\n\n" + "A long section. " * 7_500 + "It ends with zanzibar.\n"
    )

    assert ask("record", messages=message(result, "toolResult"))["ok"]
    assert ask("assemble", query=LOG * 15_000 + "Why?")["ok"]
    for word in ("quokka-7", "zanzibar"):
        assert word in ask("recall", query=word)["data"]["hits"][0]["raw_excerpt"]
    assert ask("forget", query="zanzibar")["data"]["lines"] == 1
