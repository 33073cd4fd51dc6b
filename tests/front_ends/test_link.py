"""A laptop that uses a server's memory, through a real sshd on loopback."""

import json
import os
import signal
from datetime import UTC, datetime
from pathlib import Path

import pytest

from engine import Engine, InputError, NotFound
from engine.frontends.browser.app import create_app
from engine.frontends.link.uplink import queued_calls
from engine.maintenance.resident import dismiss
from tests.front_ends.sshd import SSHD, Server
from tests.gateway.loopback import eventually
from tests.support import chat, found, report, run, stored_bytes

pytestmark = [pytest.mark.hosts, pytest.mark.skipif(not SSHD, reason="needs openssh-server")]

KEYWORDS_ONLY = '[embed]\nmode = "off"\n'


@pytest.fixture
def server(tmp_path, home, monkeypatch):
    home.mkdir(exist_ok=True)
    (home / "moon.toml").write_text(KEYWORDS_ONLY)
    started = Server(tmp_path / "server")
    (started.home / "moon.toml").write_text(KEYWORDS_ONLY)
    monkeypatch.setenv("PATH", f"{started.folder}/bin{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "shop/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "shop")
    yield started
    dismiss(home)
    started.stop()


def hook(name, turn, session="s", **fields):
    event = {
        "hook_event_name": name,
        "session_id": session,
        "turn_id": turn,
        "cwd": str(Path.cwd()),
        **fields,
    }
    finished = run("hook", "codex", stdin=json.dumps(event))
    assert finished.returncode == 0
    return finished.stdout


def turn(prompt, reply="Done.", session="s"):
    packet = hook("UserPromptSubmit", prompt[:9], session, prompt=prompt)
    hook("Stop", prompt[:9], session, last_assistant_message=reply)
    return packet


def past_session(folder, prompt, at):
    row = {"type": "user", "uuid": "u", "parentUuid": None, "sessionId": "old", "cwd": str(Path.cwd())}
    row |= {"message": {"role": "user", "content": prompt}, "timestamp": at}
    (folder / "old.jsonl").write_text(json.dumps(row) + "\n")
    return folder / "old.jsonl"


def test_commands_hooks_and_tools_use_the_memory_there(server, home):
    assert server.link()["ok"]
    with Engine(home) as laptop, Engine(server.home) as there:
        laptop.remember("The boiler is in the loft")
        assert found(laptop, "boiler") == found(there, "boiler") == ["The boiler is in the loft"]
        with pytest.raises(NotFound):
            laptop.expand("m99")
        with pytest.raises(InputError, match="run `engine sql` there"):
            laptop.sql("SELECT 1")

        turn("We deploy the shop to Fly on Tuesdays.")
        sessions = map(str, range(100))
        eventually(
            lambda: (
                "Tuesdays"
                in hook("UserPromptSubmit", "t", next(sessions), prompt="When do we deploy to Fly?")
            )
        )
        search = {"name": "memory_search", "arguments": {"query": "deploy boiler"}}
        call = json.dumps({"id": 1, "method": "tools/call", "params": search})
        answered = run("mcp", "--client", "claude-code", stdin=call).stdout
        assert "Tuesdays" in answered and "loft" not in answered

        laptop.forget("f1", yes=True)
        assert found(there, "boiler") == []
    assert "the memory is on server" in run("status").stdout
    assert b"Tuesdays" not in stored_bytes(home)


def test_every_result_that_needs_no_argument_comes_back_whole(server, home):
    with Engine(server.home) as there:
        chat(there, "I am allergic to peanuts.", "Noted.")
        there.remember("The boiler is in the loft")
        (there.workspace / "memory").mkdir(exist_ok=True)
        (there.workspace / "memory/todo.md").write_text("- [ ] Call the plumber\n")
    server.link()
    reading = "agenda chats conflicts facts history packets profile projects timeline status health"
    with Engine(home) as laptop, Engine(server.home) as there:
        for name in reading.split():
            assert type(laptop.run(name, {})) is type(there.run(name, {})), name
        assert laptop.why(query="Where is the boiler?").ok
        [item] = laptop.agenda().items
        assert laptop.agenda_done(item.ref).item.state == there.agenda().items[0].state == "done"
        browser = create_app(laptop.context, "token", 80).test_client()
        pages = [rule.rule for rule in browser.application.url_map.iter_rules() if not rule.arguments]
        answers = {page: browser.get(f"{page}?token=token&q=boiler") for page in pages}
        assert {page for page, answer in answers.items() if answer.status_code >= 500} == set()
        assert "loft" in answers["/"].text


def test_turns_wait_redacted_while_it_is_away_and_each_arrives_once(server, home):
    server.link()
    hook("UserPromptSubmit", "t", prompt="The cut comes in this turn.")
    server.signal_engine(signal.SIGSTOP)
    hook("Stop", "t", last_assistant_message="It was sent, and never acknowledged.")
    assert turn("The host hangs now.") == ""
    server.signal_engine(signal.SIGCONT)
    server.cut_off()
    turn("My password is xK9mQ2vLp8Zr, offline.")
    turn("Off the record: I am off to Zanzibar.", "Enjoy Zanzibar.")
    kept = stored_bytes(home)
    assert b"offline" in kept and b"xK9mQ2" not in kept and b"Zanzibar" not in kept
    status = run("status").stdout
    assert "turns waiting" in status and "cannot reach server" in status

    server.start()
    eventually(lambda: report("chats")["ok"] and not queued_calls(home))
    assert server.said() == [
        "The cut comes in this turn.",
        "It was sent, and never acknowledged.",
        "The host hangs now.",
        "Done.",
        "My password is [redacted], offline.",
        "Done.",
    ]


@pytest.mark.parametrize(
    "pause", [lambda: report("pause"), lambda: turn("memory pause")], ids=["run", "typed"]
)
def test_a_pause_keeps_words_out_of_the_queue_too(server, home, pause):
    server.link()
    pause()
    server.cut_off()
    turn("I am off to Zanzibar.", "Enjoy Zanzibar.")
    eventually(lambda: list(home.glob("spool/*.json")))
    assert b"Zanzibar" not in stored_bytes(home)


def test_an_import_leaves_out_what_was_said_during_a_pause(server, tmp_path):
    server.link()
    report("pause")
    said = past_session(tmp_path, "I am off to Zanzibar.", datetime.now(UTC).isoformat())
    report("resume")
    assert report("import", said)["ok"] and b"Zanzibar" not in stored_bytes(server.home)


def test_it_says_what_is_wrong_at_the_other_end_and_changes_nothing(server, home):
    def refusal(*words):
        [issue] = report("link", *words)["issues"]
        return issue

    assert "server has no `nothing`" in refusal("server", "--engine", "nothing")
    assert "is not a host's name" in refusal("--", "-oProxyCommand=true")
    assert "is this machine" in refusal("server", "--engine", server.engine, "--home", home)
    server.install("9.9.9")
    assert "server has moon-engine 9.9.9" in server.link()["issues"][0]
    (server.folder / "user.pub").write_text("")
    assert "must work without asking anything" in server.link()["issues"][0]
    assert not (home / "link.json").exists()


def test_another_version_there_loses_nothing(server, home):
    server.link()
    server.install("9.9.9")
    server.signal_engine(signal.SIGKILL)
    turn("Said between two versions.")
    eventually(lambda: "9.9.9" in run("status").stdout)
    assert report("unlink")["ok"]
    with Engine(home) as laptop:
        assert found(laptop, "versions") == ["Said between two versions."]


def test_this_machines_own_exclusions_hold_there(server, home):
    (home / "moon.toml").write_text(f'{KEYWORDS_ONLY}[privacy]\nexcluded_chats = ["client:codex"]\n')
    server.link()
    turn("This is for a customer who forbids it.")
    assert report("chats")["ok"] and server.said() == []


def test_what_is_forgotten_there_leaves_this_machines_own_memory_too(server, home):
    with Engine(home) as laptop:
        chat(laptop, "My locker code is QX7731ZZ.")
        laptop.remember("The shed is green")
    server.link("--merge")
    assert report("forget", "QX7731ZZ", "--yes")["ok"] and b"qx7731zz" not in stored_bytes(home).lower()
    with Engine(server.home) as there:
        there.forget(query="The shed is green", yes=True)
    assert report("unlink")["ok"]
    with Engine(home) as laptop:
        assert laptop.facts().facts == []


def test_memory_is_merged_on_linking_imported_and_copied_back(server, home, tmp_path):
    with Engine(home) as laptop:
        chat(laptop, "Said on the laptop alone.")
    assert "--merge" in server.link()["details"][1] and server.said() == []
    assert server.link("--merge")["ok"] and server.said() == ["Said on the laptop alone."]

    old = past_session(tmp_path, "Imported, with the password xK9mQ2vLp8Zr.", "2020-01-01T00:00:00Z")
    assert [report("import", old)["data"]["recorded"] for _ in range(2)] == [1, 0]
    assert server.said()[0] == "Imported, with the password [redacted]."

    assert report("unlink", "--copy")["ok"]
    with Engine(home) as laptop:
        assert len(found(laptop, "laptop")) == len(found(laptop, "imported")) == 1
