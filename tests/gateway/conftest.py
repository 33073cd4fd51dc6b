"""One gateway serves every test here, because it takes most of a minute to start."""

from pathlib import Path

import pytest

from engine.models.embedding.model import fetch
from engine.settings import EmbedSettings
from tests.gateway.harness import USER_TIMEZONE, Host
from tests.gateway.model import ScriptedModel
from tests.gateway.programs import require
from tests.gateway.telegram import GUEST, OWNER, Telegram


@pytest.fixture(scope="session")
def telegram():
    with Telegram() as server:
        yield server


@pytest.fixture(scope="session")
def local_model():
    """The provider of every agent but `main`."""
    with ScriptedModel(64_000) as model:
        yield model


@pytest.fixture(scope="session")
def running_host(tmp_path_factory, telegram, local_model):
    require("node", "openclaw")
    fetch(EmbedSettings())
    with ScriptedModel(64_000) as model:
        host = Host(tmp_path_factory.mktemp("gateway"), model)
        host.config["channels"] = {"telegram": telegram.channel_config([OWNER, GUEST])}
        host.config["commands"] = {"ownerAllowFrom": [f"telegram:{OWNER['id']}"]}
        host.config["plugins"]["allow"] += ["telegram", "echo-cli"]
        host.config["plugins"]["load"]["paths"].append(str(Path(__file__).with_name("cli_backend")))
        host.config["agents"]["defaults"]["userTimezone"] = USER_TIMEZONE
        host.add_agent("private", local_model, tools={"profile": "messaging"}, contextInjection="never")
        host.add_agent("coder", local_model, tools={"profile": "coding"})
        host.add_agent("amnesiac", local_model, memory={"search": {"enabled": False}})
        host.load_plugin(tools={"read": {"maxChars": 6_000}})
        try:
            host.start()
            yield host
        finally:
            host.stop()


@pytest.fixture
def host(running_host):
    running_host.model.script.clear()
    return running_host
