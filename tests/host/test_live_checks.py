"""The checks of `verify` that start Node or OpenClaw."""

import json
from contextlib import closing

import apsw
import pytest

from engine.imports.openclaw import DATABASE
from tests.gateway.programs import require
from tests.host.transcripts import store_session, turn


@pytest.mark.hosts
def test_the_smoke_test_goes_through_the_plugin_and_leaves_our_memory_empty(machine):
    require("node")
    machine.run("install")
    assert machine.run("verify", strict=True).issues == []
    assert machine.run("status").overview.stored.messages == 0
    machine.set({"plugins": {"entries": {"moon": {"config": {"command": ["false"]}}}}})
    [issue] = machine.run("verify").issues
    assert issue.startswith("smoke test") and issue.endswith("Fix: `engine repair --force`")


def place_node(machine, version):
    machine.write(machine.root / "bin/node", f"#!/bin/sh\necho {version}\n").chmod(0o755)


@pytest.mark.parametrize(
    ("version", "fault"), [("v20.19.2", "too old"), ("v24.15.0", "too old"), ("v25.9.0", "not supported")]
)
def test_a_node_that_the_host_refuses_is_named_and_nothing_else_is_blamed(machine, version, fault):
    place_node(machine, version)
    assert any(f"Node {version}" in line for line in machine.run("verify").details)
    machine.run("install")
    [issue] = machine.run("verify").issues
    assert f"Node {version} at {machine.root}/bin/node is {fault}" in issue


def test_a_missing_node_is_named(machine):
    machine.run("install")
    machine.env["PATH"] = str(machine.root / "bin")
    [issue] = machine.run("verify").issues
    assert "node is not on PATH" in issue


def test_a_host_that_is_too_old_is_named(machine):
    machine.run("install")
    place_node(machine, "v24.16.0")
    machine.env["STANDIN_VERSION"] = "2026.3.22"
    [issue] = machine.run("verify").issues
    assert "OpenClaw 2026.3.22" in issue and issue.endswith("Fix: `openclaw update`")


@pytest.mark.hosts
def test_a_host_that_is_newer_than_any_tested_is_named(machine):
    require("node")
    machine.run("install")
    machine.env["STANDIN_VERSION"] = "2031.1.1"
    store_session(machine.agent_dir, "a", "agent:main:main", turn("The boat is called Petrel"))
    with closing(apsw.Connection(str(machine.agent_dir / DATABASE))) as history:
        history.pragma("user_version", 999)
    schema, version = (line for line in machine.run("verify").details if "newer than any" in line)
    assert "schema 999" in schema and "2031.1.1" in version


@pytest.mark.parametrize("method", ["appendCompaction", "appendCompactionAsync", "somethingElse"])
@pytest.mark.hosts
def test_calls_that_a_host_has_dropped_are_noticed(machine, method):
    require("node")
    machine.run("install")
    exports = {"./plugin-sdk/agent-sessions": "./sessions.mjs"}
    machine.write(machine.root / "bin/package.json", json.dumps({"name": "openclaw", "exports": exports}))
    manager = f"export class SessionManager {{ static openAsync() {{}} {method}() {{}} }}"
    machine.write(machine.root / "bin/sessions.mjs", manager)
    [issue] = machine.run("verify", strict=True).issues
    assert "backfill no longer works" in issue
    assert ("summaries" in issue) == (method == "somethingElse")
