"""The engine behind the socket: when it runs, and that no failure of it reaches a prompt."""

import json
import os
import signal
import stat
import subprocess
import sys

import pytest

from engine import Engine
from engine.frontends import client
from engine.maintenance.resident import resident
from tests.gateway.loopback import eventually
from tests.host.transcripts import store_session, turn
from tests.support import PROGRAM, chat, found, report, run, stored_bytes

EVENT = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/a", "prompt": "We deploy to Fly."}
PERSONAL = '[embed]\nmode = "off"\n[clients]\npersonal_memory = true\n'


def pid(home):
    return (running := resident(home)) and running.pid


def hook(**fields):
    return run("hook", "codex", stdin=json.dumps(EVENT | fields))


def test_one_engine_serves_all_and_follows_the_settings_until_it_is_stopped(engine, session, home):
    chat(engine, "My cat is called Miso.")
    cold = report("recall", "--query", "cat")
    codex = session("codex", "shop")
    assert "Miso" not in codex.turn("What is my cat called?")
    first = pid(home)
    assert stat.S_IMODE((home / "engine.sock").stat().st_mode) == 0o600
    warm = report("recall", "Miso")
    assert warm["data"]["hits"][0].keys() == cold["data"]["hits"][0].keys()
    assert warm["details"].count("recall.result_count=1") == 1
    assert run("recall", "--query", " ").returncode == 2

    (home / "moon.toml").write_text(PERSONAL)
    assert "Miso" in session("claude-code", "blog").turn("What is my cat called?")
    assert engine.stop().stopped == first and not (home / "engine.sock").exists()


def test_each_caller_has_the_settings_that_its_environment_names(engine, session, tmp_path, monkeypatch):
    chat(engine, "My cat is called Miso.")
    assert "Miso" not in session("codex", "a").turn("What is my cat called?")
    (elsewhere := tmp_path / "other.toml").write_text(PERSONAL)
    monkeypatch.setenv("MOON_CONFIG_PATH", str(elsewhere))
    assert "Miso" in session("codex", "b").turn("What is my cat called?")
    elsewhere.write_text(PERSONAL.replace("true", "false"))
    assert "Miso" not in session("codex", "c").turn("What is my cat called?")


def test_it_serves_any_other_installation_and_makes_way_only_for_a_newer_one(session, home, monkeypatch):
    session("codex", "shop").turn("Hello")
    first, call = pid(home), {"id": 1, "method": "facts"}
    monkeypatch.setattr(sys, "prefix", "/another/installation")
    monkeypatch.setattr(client, "VERSION", "0.0.9")
    assert client.exchange(str(home), call, start=False)["result"]["ok"] and pid(home) == first
    monkeypatch.setattr(client, "VERSION", "99.0.0")
    assert client.exchange(str(home), call, start=False) is None
    eventually(lambda: pid(home) is None)


def test_it_goes_when_idle_and_a_long_home_path_is_no_obstacle(session, tmp_path, monkeypatch):
    (home := tmp_path / ("long" * 30)).mkdir()
    (home / "moon.toml").write_text('[embed]\nmode = "off"\n[clients]\nidle_secs = 1\n')
    monkeypatch.setenv("MOON_HOME", str(home))
    session("codex", "shop").turn("Hello")
    eventually(lambda: not [*home.glob("*.sock"), *home.glob("engine.json")])


def test_the_gateways_engine_takes_over(engine, session, home):
    codex = session("codex", "shop")
    codex.turn("Hello")
    with subprocess.Popen([*PROGRAM, "serve", "--maintain"], stdin=subprocess.PIPE):
        eventually(
            lambda: getattr(resident(home), "kind", "") == "gateway" and (home / "engine.sock").exists()
        )
        codex.turn("We deploy to Fly.")
        assert found(engine, "deploy") == ["We deploy to Fly."]
        assert engine.stop().stopped is None
    assert not (home / "engine.sock").exists()


@pytest.mark.parametrize(
    ("words", "stdin"),
    [(["codex"], ""), (["codex"], "[" * 100_000), (["codex"], '{"a": "\\'), (["vim"], "{}"), ([], "")],
    ids=range(5),
)
def test_a_hook_given_nonsense_says_nothing_to_the_model(words, stdin, home):
    finished = run("hook", *words, stdin=stdin)
    assert (finished.returncode, finished.stdout) == (0, "")
    assert not list(home.glob("spool/*"))


def test_a_turn_outlives_an_engine_that_cannot_start_or_is_killed(engine, session, home):
    settings = (home / "moon.toml").read_text()
    (home / "moon.toml").write_text("[oops")
    finished = hook()
    assert (finished.returncode, finished.stdout) == (0, "") and "engine.log" in finished.stderr

    (home / "moon.toml").write_text(settings)
    codex = session("codex", "shop")
    codex.turn("Hello")
    os.kill(pid(home), signal.SIGKILL)
    eventually(lambda: pid(home) is None)
    codex.turn("We deploy on Tuesdays.")
    assert sorted(found(engine, "deploy")) == ["We deploy on Tuesdays.", "We deploy to Fly."]


def test_the_spool_holds_no_secret_and_nothing_withheld(home, tmp_path):
    (home / "moon.toml").write_text("[oops")
    (transcript := tmp_path / "transcript.jsonl").touch()
    hook(prompt="My password is xK9mQ2vLp8Zr. <private>I earn 85,000</private> Ship it.")
    hook(hook_event_name="Stop", prompt=None, last_assistant_message="Noted: 85000.")
    hook(prompt="Off the record: I am leaving for Zanzibar.")
    hook(prompt="The transcript has Timbuktu.", transcript_path=str(transcript))
    kept = stored_bytes(home)
    assert b"Ship it" in kept
    assert [
        word for word in (b"xK9mQ2", b"85,000", b"85000.", b"Zanzibar", b"Timbuktu") if word in kept
    ] == []


def test_a_turn_that_outlived_its_gateway_is_read_from_the_hosts_history(home, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path / "host"))
    for name, text in {"main": "The boat is called Petrel", "other": "The boat of another chat"}.items():
        store_session(tmp_path / "host/agents/main", name, f"agent:main:{name}", turn(text))
    (home / "spool").mkdir()
    call = {"method": "catch-up", "params": {"session_key": "agent:main:main"}}
    (home / "spool/1.json").write_text(json.dumps(call))
    assert run("serve").returncode == 0
    with Engine(home) as engine:
        assert found(engine, "boat", all_chats=True) == ["The boat is called Petrel"]


def test_nothing_jams_the_spool(engine, home):
    deep = {"client": "codex", "at": 1, "event": "[" * 100_000}
    good = {"client": "codex", "at": 2, "event": json.dumps(EVENT)}
    (home / "spool").mkdir()
    for name, content in {
        "1.json": "{cut short",
        "2.json": "[" * 100_000,
        "3.json": json.dumps({"method": "hook-record", "params": deep}),
        "4.json": json.dumps({"method": "nope"}),
        "5.tmp": "my password is",
        "6.json": json.dumps({"method": "hook-record", "params": good}),
    }.items():
        (home / "spool" / name).write_text(content)
    engine.watch()
    assert found(engine, "deploy") == ["We deploy to Fly."] and not list(home.glob("spool/*"))


def test_a_prompt_does_not_wait_for_the_write_lock(engine, session, home):
    (home / "moon.toml").write_text(PERSONAL)
    chat(engine, "My cat is called Miso.")
    codex = session("codex", "shop")
    codex.event("SessionStart", source="startup")
    with engine.store.writing():
        assert "Miso" in codex.event("UserPromptSubmit", prompt="What is my cat called?")
    eventually(lambda: len(engine.sql("SELECT 1 FROM messages").rows) == 2)


def test_a_hook_imports_next_to_nothing():
    code = "import sys, _json, _socket, gc; old = {*sys.modules}; import engine.cli, engine.frontends.hook"
    listing = f"{code}; print(*{{*sys.modules}} - old)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert [name for name in loaded if not name.startswith("engine")] == []
