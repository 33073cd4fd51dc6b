"""Real watchers, sharing a home and being killed."""

import os
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import msgspec
import pytest
from filelock import FileLock

from engine import Engine
from engine.maintenance.resident import CARD, LOCK, Resident, resident
from engine.maintenance.runner import last_outcomes, maintenance_checks
from engine.version import VERSION
from tests.maintain.support import TRANSCRIPTS, all_text, current_facts, eventually, write
from tests.support import PROGRAM, chat, report, run

HAND_WRITTEN = "# Mine\n\n- The shed is green\n"
SETTINGS = (
    TRANSCRIPTS
    + "distilled_facts = true\ntopic_files = true\n"
    + '[watcher]\npoll_interval_secs = 1\n[distill]\nmemory_budget_chars = 200\n[embed]\nmode = "off"'
)
FACTS = ["I prefer tea.", "I prefer trains.", "My favourite editor is Zed.", "The shed is green"]
BOILER = "## Boiler\nThe pressure dropped overnight and had to be topped up to {} bar.\n"

# Dies without any clean-up just before, or just after, the nth file is replaced.
KILLED_WATCHER = """
import itertools, os, signal, sys
from engine import Engine

moments, replace = itertools.count(), os.replace

def die_if_due():
    if next(moments) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

def dying_replace(*paths):
    die_if_due()
    replace(*paths)
    die_if_due()

os.replace = dying_replace
with Engine(sys.argv[2], workspace=sys.argv[3]) as engine:
    engine.watch()
"""


def with_work_for_every_job(home, workspace):
    write(home / "moon.toml", SETTINGS)
    write(workspace / "MEMORY.md", HAND_WRITTEN + "- [P2][2020-01-01] Old news\n")
    for day in (1, 2):
        write(workspace / f"memory/2020-01-0{day}.md", BOILER.format(day))
    with Engine(home, workspace=workspace, clock=lambda: time.time() - 86_400) as yesterday:
        chat(yesterday, "I prefer tea. My favourite editor is Helix.", "Noted.", " ".join(FACTS[1:3]))


def assert_all_done(engine, workspace):
    assert sorted(current_facts(engine)) == FACTS
    assert (workspace / "MEMORY.md").read_text().startswith(HAND_WRITTEN)
    assert "Old news" in (workspace / "memory/archive/2020-01.md").read_text()
    assert (workspace / "memory/topics/boiler.md").read_text().count("up to 1 bar") == 1
    assert "".join(path.read_text() for path in workspace.glob("memory/*.md")).count("SESSION_BEGIN") == 1


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Child processes take this checkout for an installed package."""
    patch = "import engine.version\nengine.version.IS_CHECKOUT = False\n"
    folder = write(tmp_path / "site/sitecustomize.py", patch).parent
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder), str(Path(__file__).parents[2])]))


@pytest.fixture
def start(workspace):
    started = []

    def start_program(*words):
        command = [*PROGRAM, "--workspace", workspace, *words]
        started.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL))
        return started[-1]

    yield start_program
    for process in started:
        process.kill()
        process.communicate()


def runner(home):
    return (running := resident(home)) and running.pid


def test_two_watchers_and_a_gateway_do_each_job_once(installed, start, home, workspace):
    with_work_for_every_job(home, workspace)
    start("serve", "--maintain")
    start("watch", "--daemon")
    assert start("watch", "--once").wait() == 0
    with Engine(home, workspace=workspace) as engine:
        for _ in range(3):
            last = last_outcomes(engine.store)
            eventually(lambda last=last: last_outcomes(engine.store) != last)
        assert_all_done(engine, workspace)
        jobs = Counter(change.action for change in engine.history().changes)
    assert jobs == dict.fromkeys(["janitor", "distill.norm", "distill.syns", "review"], 1)


def test_stop_ends_a_daemon_and_never_the_gateways_engine(installed, start, home, workspace):
    write(home / "moon.toml", SETTINGS)
    with Engine(home, workspace=workspace) as engine:
        gateway = start("serve", "--maintain")
        eventually(lambda: runner(home) == gateway.pid)
        assert engine.stop().stopped is None

        watcher = start("watch", "--daemon")
        eventually(lambda: runner(home) == watcher.pid)
        assert "already watching" in report("watch", "--daemon")["issues"][0]
        assert engine.stop().stopped == watcher.pid
        assert watcher.wait() == 0
        eventually(lambda: runner(home) == gateway.pid)


@pytest.mark.parametrize(
    ("kind", "age_secs", "version", "running", "fix"),
    [
        ("daemon", 5, VERSION, True, None),
        ("gateway", 9000, VERSION, False, None),
        ("daemon", 5, VERSION, False, "engine restart"),
        ("daemon", 5, "0.0.1", True, "engine restart"),
        ("gateway", 700, VERSION, True, "openclaw gateway restart"),
    ],
)
def test_a_watcher_that_is_stale_dead_or_old_is_a_failure(
    engine, home, kind, age_secs, version, running, fix
):
    (home / CARD).write_bytes(
        msgspec.json.encode(Resident(kind, 1, version, engine.store.now() - age_secs * 1000))
    )
    with FileLock(home / (LOCK if running else "unrelated.lock")):
        failures = [found.fix for found in maintenance_checks(engine.context) if found.level == "failure"]
    assert failures == ([fix] if fix else [])


def test_restart_replaces_the_daemon(installed, home, workspace):
    write(home / "moon.toml", SETTINGS)
    try:
        first = report("--workspace", workspace, "restart")["data"]
        second = report("--workspace", workspace, "restart")["data"]
    finally:
        stopped = report("stop")["data"]["stopped"]
    assert first["stopped"] is None
    assert first["started"] == second["stopped"] != second["started"] == stopped


@pytest.mark.parametrize("words", [["watch", "--daemon"], ["restart"]])
def test_a_daemon_is_refused_from_a_checkout(words):
    done = run(*words)
    assert done.returncode == 2
    assert "editable checkout" in done.stderr


def test_killing_the_watcher_at_any_write_loses_nothing(tmp_path):
    for moment in range(0, 100, 3):  # which falls now before a file is replaced, and now after
        home, workspace = tmp_path / f"home{moment}", tmp_path / f"workspace{moment}"
        with_work_for_every_job(home, workspace)
        watcher = subprocess.run([sys.executable, "-c", KILLED_WATCHER, str(moment), home, workspace])
        if watcher.returncode == 0:
            break
        assert watcher.returncode == -signal.SIGKILL
        assert "Old news" in all_text(workspace)
        with Engine(home, workspace=workspace) as engine:
            assert engine.watch().ok
            assert_all_done(engine, workspace)
    assert 2 * 8 <= moment < 99  # five jobs write at least eight files
