"""Runs the plugin's own node:test files, which talk to a real `engine serve`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from engine.access import SessionKey
from engine.text.tokens import window_tokens
from tests.gateway.harness import PLUGIN
from tests.gateway.programs import require

pytestmark = pytest.mark.hosts

ENGINE = [sys.executable, "-m", "engine"]


def node(*arguments):
    require("node")
    env = {**os.environ, "MOON_TEST_ENGINE": json.dumps(ENGINE)}
    return subprocess.run(["node", *arguments], env=env, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.test.mjs")), ids=lambda path: path.name)
def test_node_suite(path):
    done = node("--test", path)
    assert done.returncode == 0, done.stdout + done.stderr


def in_plugin(module, function, inputs):
    script = f"""
        import {{ {function} }} from {json.dumps((PLUGIN / "lib" / module).as_uri())};
        console.log(JSON.stringify({json.dumps(inputs)}.map((input) => {function}(input))));
    """
    return json.loads(node("--input-type=module", "--eval", script).stdout)


def test_the_plugin_and_the_engine_measure_a_window_alike():
    texts = ["", "Where is the spare key?", "钥匙在哪里？" * 9, "Где ключ? 🔑" * 9]
    measured = in_plugin("window.js", "estimateTokens", [{"content": text} for text in texts])
    assert measured == [window_tokens(text) for text in texts]


def test_the_plugin_and_the_engine_agree_on_what_is_incognito():
    keys = {
        "agent:main:dashboard:incognito-7b1f": True,
        " Agent:Work:Subagent:Incognito-1": True,
        "agent:main:internal-session-effects:incognito-1": True,
        "agent:main:slack:channel:incognito-mode-launch": False,
        "agent:main:slack:channel:dashboard:incognito-1": False,
        "agent:incognito-bot:main": False,
    }
    assert in_plugin("caller.js", "isIncognito", list(keys)) == list(keys.values())
    assert {key: SessionKey.parse(key).is_incognito for key in keys} == keys


def test_the_self_test_passes_with_a_working_engine():
    done = node(PLUGIN / "selftest.js", json.dumps({"command": ENGINE}))
    assert json.loads(done.stdout) == {"ok": True, "issues": []}


def test_the_self_test_names_an_engine_that_cannot_be_run(tmp_path):
    done = node(PLUGIN / "selftest.js", json.dumps({"command": [str(tmp_path / "missing")]}))
    assert done.returncode == 1
    assert "cannot run" in json.loads(done.stdout)["issues"][0]
