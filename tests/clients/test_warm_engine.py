"""The engine behind the socket: when it runs, and that no failure of it reaches a prompt."""

import json
import os
import signal
import stat
import subprocess
import sys

import pytest

from engine.maintenance.daemon import ON_DEMAND, daemon_pid
from tests.gateway.loopback import eventually
from tests.support import PROGRAM, chat, found, report, run

EVENT = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/a", "prompt": "We deploy to Fly."}


def test_one_engine_serves_all_until_it_is_out_of_date_or_stopped(engine, session, home):
    chat(engine, "My cat is called Miso.")
    cold = report("recall", "--query", "cat")
    codex = session("codex", "shop")
    codex.turn("Hello")
    first = daemon_pid(engine.settings, ON_DEMAND)
    assert stat.S_IMODE((home / "engine.sock").stat().st_mode) == 0o600
    session("claude-code", "blog").turn("Hello")
    assert report("recall", "--query", "cat")["data"]["hits"][0]["text"] == cold["data"]["hits"][0]["text"]
    assert run("recall", "--query", " ").returncode == 2
    assert daemon_pid(engine.settings, ON_DEMAND) == first

    os.utime(home / "moon.toml")
    assert "Miso" in codex.turn("What is my cat called?")
    second = daemon_pid(engine.settings, ON_DEMAND)
    assert second not in (None, first)
    assert engine.stop().stopped == second and not (home / "engine.sock").exists()


def test_it_goes_when_idle_and_a_long_home_path_is_no_obstacle(session, tmp_path, monkeypatch):
    (home := tmp_path / ("long" * 30)).mkdir()
    (home / "moon.toml").write_text('[embed]\nmode = "off"\n[clients]\nidle_secs = 2\n')
    monkeypatch.setenv("MOON_HOME", str(home))
    session("codex", "shop").turn("Hello")
    eventually(lambda: not [*home.glob("*.sock"), *home.glob("*.pid")])


def test_the_gateways_engine_takes_over(engine, session, home):
    codex = session("codex", "shop")
    codex.turn("Hello")
    with subprocess.Popen([*PROGRAM, "serve", "--maintain"], stdin=subprocess.PIPE):
        eventually(lambda: daemon_pid(engine.settings, ON_DEMAND) is None and (home / "engine.sock").exists())
        codex.turn("We deploy to Fly.")
        assert found(engine, "deploy") == ["We deploy to Fly."]
        assert engine.stop().stopped is None
    assert not (home / "engine.sock").exists()


@pytest.mark.parametrize(
    ("words", "stdin"), [(["codex"], ""), (["codex"], '{"a": "\\'), (["vim"], "{}"), ([], "")]
)
def test_a_hook_given_nonsense_says_nothing_to_the_model(words, stdin, home):
    finished = run("hook", *words, stdin=stdin)
    assert (finished.returncode, finished.stdout) == (0, "")
    eventually(lambda: not list(home.glob("spool/*")))


def test_a_turn_outlives_an_engine_that_cannot_start_or_is_killed(engine, session, home):
    settings = (home / "moon.toml").read_text()
    (home / "moon.toml").write_text("[oops")
    finished = run("hook", "codex", stdin=json.dumps(EVENT))
    assert (finished.returncode, finished.stdout) == (0, "") and "engine.log" in finished.stderr

    (home / "moon.toml").write_text(settings)
    codex = session("codex", "shop")
    codex.turn("Hello")
    os.kill(daemon_pid(engine.settings, ON_DEMAND), signal.SIGKILL)
    eventually(lambda: daemon_pid(engine.settings, ON_DEMAND) is None)
    codex.turn("We deploy on Tuesdays.")
    assert sorted(found(engine, "deploy")) == ["We deploy on Tuesdays.", "We deploy to Fly."]


def test_a_prompt_does_not_wait_for_the_write_lock(engine, session):
    chat(engine, "My cat is called Miso.")
    codex = session("codex", "shop")
    codex.event("SessionStart", source="startup")
    with engine.store.writing():
        assert "Miso" in codex.event("UserPromptSubmit", prompt="What is my cat called?")
    eventually(lambda: len(engine.sql("SELECT 1 FROM messages").rows) == 2)


def test_a_hook_imports_next_to_nothing():
    hook = "import engine.cli, engine.frontends.warm.hook"
    code = f"import sys; old = {{*sys.modules}}; {hook}; print(*{{*sys.modules}} - old)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name for name in loaded if not name.startswith("engine")} <= {"_json", "_socket", "gc"}
