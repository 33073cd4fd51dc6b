"""Runs the plugin's own node:test files, which talk to a real `engine serve`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.gateway.harness import PLUGIN
from tests.gateway.programs import require

ENGINE = [sys.executable, "-m", "engine"]


def node(*arguments):
    require("node")
    env = {**os.environ, "MOON_TEST_ENGINE": json.dumps(ENGINE)}
    return subprocess.run(["node", *arguments], env=env, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.test.mjs")), ids=lambda path: path.name)
def test_node_suite(path):
    done = node("--test", path)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_self_test_passes_with_a_working_engine():
    done = node(PLUGIN / "selftest.js", json.dumps({"command": ENGINE}))
    assert json.loads(done.stdout) == {"ok": True, "problems": []}


def test_the_self_test_names_an_engine_that_cannot_be_run(tmp_path):
    done = node(PLUGIN / "selftest.js", json.dumps({"command": [str(tmp_path / "missing")]}))
    assert done.returncode == 1
    assert "cannot run" in json.loads(done.stdout)["problems"][0]
