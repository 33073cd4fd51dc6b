"""The life of an installation on the real OpenClaw, with a scripted model."""

import json

import pytest

from tests.gateway.harness import Host
from tests.gateway.model import ScriptedModel
from tests.gateway.programs import require

pytestmark = pytest.mark.hosts


@pytest.fixture
def host(tmp_path):
    require("node", "openclaw")
    with ScriptedModel(64_000) as model:
        host = Host(tmp_path, model)
        yield host
        host.stop()


def packets_for(host, prompt, session):
    host.say(prompt, session)
    return "\n".join(host.model.requests[-1].packets)


def settings_of(host):
    host.openclaw("config", "validate")
    config = json.loads((host.state / "openclaw.json").read_text())
    return config["plugins"], config["memory"]


def test_install_chat_uninstall_and_reinstall(host):
    original = settings_of(host)
    host.start()
    host.say(
        "My boat is called Petrel. " + "She is a fine boat. " * 80, "before"
    )  # long enough to be compressed
    host.stop()

    assert host.engine("install")["imported"]["messages"] == 2
    host.start()
    assert "Petrel" in packets_for(host, "What is my boat called?", "first")
    host.say("My bicycle is called Zephyr.", "first")
    assert "memory_search" in [tool["function"]["name"] for tool in host.model.last["tools"]]
    host.engine("verify", "--strict")
    windows = host.engine("status")["overview"]["windows"]
    assert [window["session_key"] for window in windows] == ["agent:main:first"]

    host.engine("uninstall")  # under the running gateway
    assert settings_of(host) == original
    host.stop()

    assert host.engine("install")["imported"]["messages"] == 0
    host.start()
    assert "Zephyr" in packets_for(host, "What is my bicycle called?", "second")
    assert host.engine("status")["overview"]["stored"]["sessions"] >= 2
