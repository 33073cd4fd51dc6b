"""Every test gets its own home, workspace and clock, and none of the user's settings."""

import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from engine import Engine
from engine.maintenance.resident import CARD, dismiss
from tests.support import Clock

# Tests move HOME, but share the user's model cache so that the model is fetched once.
os.environ.setdefault(
    "HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "huggingface")
)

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
