"""Every test gets its own home, workspace and clock, and none of the user's settings."""

import os
import signal
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from engine import Engine
from engine.maintenance.resident import CARD, dismiss
from engine.store import migrations
from engine.store.connection import _PRAGMAS, open_read_only
from tests.support import Clock

# Tests move HOME, but share the user's model cache so that the model is fetched once.
os.environ.setdefault(
    "HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "huggingface")
)

# Many containers forbid bytecode, and then each of the hundreds of programs that tests start compiles anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# numpy's threads spin while they wait for each other, so on a busy machine two are far slower than one.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# A run in the background ignores Ctrl-C, and so would the programs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

_USERS_OWN = (
    "CLAUDE",
    "MOON_",
    "OPENCLAW_",
    "OPENAI_",
    "ANTHROPIC_",
    "GEMINI_",
    "AI_",
    "CODEX_",
    "XDG_CONFIG",
)


@pytest.fixture(scope="session", autouse=True)
def never_wait_for_the_disk():
    """No test cuts the power. The programs that tests start and kill still sync each commit."""
    with patch.dict(_PRAGMAS, synchronous="off"):
        yield


@pytest.fixture(scope="session", autouse=True)
def migrate_once(tmp_path_factory):
    """Migrating takes longer than most tests, so this process's new databases are copies of its first."""
    with Engine(tmp_path_factory.mktemp("migrated"), environ={}) as first:
        path = first.store.path
    apply = migrations._apply

    def copy_or_apply(connection, number, step):
        if number == 1:
            with closing(open_read_only(path)) as source, connection.backup("main", source, "main") as copy:
                copy.step()
        if number > connection.pragma("user_version"):
            apply(connection, number, step)

    with patch.object(migrations, "_apply", copy_or_apply):
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(_USERS_OWN) and name != "MOON_REQUIRE_GATEWAY":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("MOON_HOME", str(tmp_path / "moon"))
    yield tmp_path / "moon"
    for card in tmp_path.glob(f"*/{CARD}"):  # a hook or an MCP call has left an engine running
        dismiss(card.parent)


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path / "my workspace"
    folder.mkdir()
    return folder


@pytest.fixture
def clock():
    return Clock("2026-03-04T12:00:00Z")


@pytest.fixture
def engine(home, workspace, clock):
    with Engine(home, workspace=workspace, clock=clock) as opened:
        yield opened
