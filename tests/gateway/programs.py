"""Tests that need Node or OpenClaw skip without them, except where they are required."""

import os
import shutil

import pytest

from engine.errors import EngineError
from engine.setup.openclaw.program import require_node


def require(*programs):
    """A Node that OpenClaw would refuse counts as none."""
    try:
        require_node(os.environ)
    except EngineError as error:
        _cannot_run(str(error))
    if "openclaw" in programs and not shutil.which("openclaw"):
        _cannot_run("openclaw is not on PATH; run `npm install -g openclaw@2026.9.6`")


def require_client(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        _cannot_run(f"{missing[0]} is not on PATH; .ci/run shows how to install it")


def _cannot_run(reason):
    if os.environ.get("MOON_REQUIRE_GATEWAY") == "1":
        pytest.fail(reason)
    pytest.skip(reason)
