"""Tests that need Node or OpenClaw skip without them, except where they are required."""

import os
import shutil

import pytest

HOW_TO_GET = {"node": "Node 24.16 or later", "openclaw": "`npm install -g openclaw@2026.9.6`"}


def require(*programs):
    for program in programs:
        if shutil.which(program):
            continue
        reason = f"`{program}` is not on PATH; these tests need {HOW_TO_GET[program]}"
        if os.environ.get("MOON_REQUIRE_GATEWAY") == "1":
            pytest.fail(reason)
        pytest.skip(reason)
