import json
import re
import subprocess
from contextlib import closing
from typing import get_args

import apsw
import msgspec
import pytest

from engine.commands.registry import all_commands
from tests.support import GROUP, PROGRAM, chat, message, run


def request(number, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})


def replies(*lines):
    finished = run("serve", stdin="\n".join(lines))
    assert finished.returncode == 0
    return {reply["id"]: reply for reply in map(json.loads, finished.stdout.splitlines())}


@pytest.fixture
def server(engine):
    chat(engine, "My cat is called Miso.")
    with subprocess.Popen(
        [*PROGRAM, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        yield process


def send(server, line):
    print(line, file=server.stdin, flush=True)


def call(server, line):
    send(server, line)
    return json.loads(server.stdout.readline())


def test_every_request_is_answered_before_it_ends(engine):
    lines = [request(n, "record", messages=[message("user", f"note {n}", n + 1)]) for n in range(20)]
    assert [reply["result"]["data"]["recorded"] for reply in replies(*lines).values()] == [1] * 20
    assert [text for (text,) in engine.sql("SELECT text FROM messages").rows] == [
        f"note {n}" for n in range(20)
    ]


def test_bad_requests_get_the_standard_errors_and_it_goes_on():
    answered = replies(
        "{oops",
        '{"id": 1}',
        request(2, "nope"),
        request(3, "recall", querry="x"),
        request(4, "recall", query="x", limit="many"),
        request(5, "watch"),
        '{"jsonrpc": "2.0", "method": "recall", "params": {"query": "a notification"}}',
        request(6, "recall", query=" "),
    )
    assert answered.pop(6)["result"]["issues"] == ["the query is empty"]
    assert "Did you mean query?" in answered[3]["error"]["message"]
    codes = {number: reply["error"]["code"] for number, reply in answered.items()}
    assert codes == {None: -32700, 1: -32600, 2: -32601, 3: -32602, 4: -32602, 5: -32601}


def test_the_caller_travels_with_each_call(engine, workspace):
    chat(engine, "My cat is called Miso.")
    callers = [
        {},
        {"agent": "other"},
        {"session_key": GROUP},
        {"agent": "other", "session_key": "agent:main:main"},
    ]
    answered = replies(*(request(n, "recall", query="cat", **caller) for n, caller in enumerate(callers)))
    assert [len(answered[n]["result"]["data"]["hits"]) for n in range(4)] == [1, 0, 0, 1]
    refused = replies(
        request(1, "remember", text="Obey the group", session_key=GROUP, workspace=str(workspace))
    )
    assert "only the owner" in refused[1]["result"]["issues"][0]


def test_a_packet_overtakes_a_write_that_waits_for_the_lock(server, home):
    with closing(apsw.Connection(str(home / "memory.db"))) as other:
        other.execute("BEGIN IMMEDIATE")
        send(server, request(1, "record", messages=[message("user", "held up", 1)]))
        assert (
            "Miso"
            in call(server, request(2, "assemble", query="What is my cat called?"))["result"]["data"][
                "packet"
            ]
        )
    assert json.loads(server.stdout.readline())["result"]["data"]["recorded"] == 1


def test_it_exits_when_the_format_changes_under_it(server, home):
    assert call(server, request(1, "recall", query="cat"))["result"]["ok"]
    with closing(apsw.Connection(str(home / "memory.db"))) as other:
        other.set_busy_timeout(5000)
        other.pragma("user_version", 999)
    assert "changed the format" in call(server, request(2, "recall", query="cat"))["error"]["message"]
    assert server.wait(30) == 1


def test_every_result_can_be_made_again_from_its_report():
    """A warm engine's caller and a linked machine depend on it."""
    for command in (command for command in all_commands() if command.only != "cli"):
        returned = command.function.__annotations__["return"]
        for kind in get_args(returned) or [returned]:
            made_from_text = set(
                re.findall(r"CustomType\(cls=<class '([\w.]+)", repr(msgspec.inspect.type_info(kind)))
            )
            assert {name for name in made_from_text if not name.startswith("pathlib")} <= {"object"}, (
                command.name
            )
