import json

import pytest

from engine.common.host_config import HostConfig
from engine.setup.openclaw.checks import hidden_tools
from engine.setup.openclaw.wiring import manifest
from engine.version import VERSION
from tests.host.transcripts import store_session, turn
from tests.support import chat

KEY = "sk-proj-0123456789abcdefghijklmnopqrstuv"
TOOLS = len(manifest()["toolMetadata"])


def problems(result):
    return {f"{f.level} {f.check}: {f.fix}" for f in result.findings if f.level in ("warning", "failure")}


@pytest.mark.parametrize("command", ["status", "health", "config"])
def test_looking_needs_no_host_and_creates_nothing(machine, command):
    machine.config_file.unlink()
    assert machine.run(command).ok
    assert not machine.home.exists()
    assert machine.calls() == []


def test_a_backlog_a_spool_and_no_model_are_details_not_failures(machine):
    machine.write(machine.workspace / "MEMORY.md", "- The boat is called Petrel\n")
    machine.run("install")
    machine.write(machine.home / "spool/1.json", "{}")
    for result in (machine.run("status"), machine.run("health")):
        assert result.ok
        assert {"search", "backlog", "spool"} <= {f.check for f in result.findings if f.level == "note"}
        assert any("keywords only" in line for line in result.details)


def test_status_shows_what_is_stored_and_the_trend_of_packets(machine):
    store_session(machine.agent_dir, "a", "agent:main:main", turn("The boat is called Petrel"))
    machine.run("install", index_only=True)
    with machine.engine() as engine:
        for number in range(60):
            engine.run("assemble", {"query": "What is the boat called?", "session_id": f"s{number}"})
        engine.store.flush()
        overview = engine.status().overview
    assert (overview.stored.sessions, overview.stored.messages) == (1, 2)
    assert [run.prompts for run in overview.packets] == [50, 10]
    assert overview.packets[0].median_chars > 0


@pytest.mark.parametrize("command", ["status", "config", "verify"])
def test_keys_are_masked(machine, command):
    machine.write(
        machine.home / ".env", f"OPENAI_API_KEY={KEY}\nAI_BASE_URL=https://me:hunter2x@example.org\n"
    )
    report = json.dumps(
        machine.run(command, **({"show": True} if command == "config" else {})).report(command)
    )
    assert KEY[:-4] not in report
    assert "hunter2x" not in report


@pytest.mark.parametrize(
    ("patch", "level"),
    [
        ({"slots": {"contextEngine": "legacy"}}, "failure"),
        ({"entries": {"moon": {"enabled": False}}}, "failure"),
        ({"allow": ["memory-core"]}, "failure"),
        ({"entries": {"moon": {"config": {"command": ["/gone/python"]}}}}, "failure"),
        ({"entries": {"memory-core": {"enabled": True}}}, "warning"),
        ({"entries": {"moon": {"hooks": None}}}, "warning"),
    ],
)
def test_changed_wiring_is_noticed_and_repaired(machine, patch, level):
    machine.run("install")
    machine.set({"plugins": patch})
    assert problems(machine.run("health")) == {f"{level} host: engine repair"}
    machine.run("repair")
    assert problems(machine.run("health")) == set()


def test_another_version_of_the_plugin_is_noticed_and_repaired(machine):
    machine.run("install")
    package = machine.state / "extensions/moon/package.json"
    package.write_text(package.read_text().replace(VERSION, "0.0.1"))
    assert problems(machine.run("status")) == {"failure plugin: engine repair"}
    machine.run("repair")
    assert machine.run("status").ok


def test_turns_that_bypassed_the_plugin_are_noticed_and_imported(machine):
    machine.run("install")
    store_session(machine.agent_dir, "a", "agent:main:main", turn("The boat is called Petrel"))
    assert "bypassed" in machine.run("health").issues[0]
    machine.run("repair")
    assert machine.run("health").ok
    assert machine.recalls("Petrel")


def test_loose_permissions_fail_only_a_strict_verify(machine):
    machine.run("install", index_only=True)
    (machine.home / "memory.db").chmod(0o644)
    assert machine.run("verify").ok
    [issue] = machine.run("verify", strict=True).issues
    assert "memory.db" in issue
    assert issue.endswith("Fix: `engine repair`")


def test_verify_fails_before_any_install(machine):
    assert "failure install: engine install" in problems(machine.run("verify"))


@pytest.mark.parametrize(
    ("common", "own", "expected"),
    [
        ({"profile": "coding"}, {}, {}),
        ({"profile": "minimal"}, {"profile": "messaging"}, {}),
        ({"profile": "minimal", "alsoAllow": ["moon"]}, {}, {}),
        ({}, {"profile": "minimal"}, {"the tool profile minimal": TOOLS}),
        ({"allow": ["read", "group:memory"]}, {}, {"tools.allow": TOOLS - 2}),
        ({"allow": ["Memory_*"]}, {"deny": ["memory_forget"]}, {"agents.entries.main.tools.deny": 1}),
    ],
)
def test_tools_that_the_hosts_policy_hides(machine, common, own, expected):
    machine.set({"tools": common, "agents": {"entries": {"main": {"tools": own}}}})
    hidden = hidden_tools(HostConfig.load(machine.env), "main")
    assert {cause: len(tools) for cause, tools in hidden.items()} == expected


def test_verify_warns_of_a_profile_that_hides_the_tools(machine):
    machine.run("install")
    machine.set({"tools": {"profile": "minimal"}})
    assert any("minimal hides memory_search" in issue for issue in machine.run("verify", strict=True).issues)


@pytest.mark.parametrize("command", ["status", "health", "verify", "config", "repair"])
def test_every_command_shows_the_same_findings_and_no_word_of_an_absent_host(machine, command):
    machine.config_file.unlink()
    del machine.env["OPENCLAW_STATE_DIR"]
    with machine.engine() as engine:
        chat(engine, "The boat is called Petrel")
        engine.pause()
    result = machine.run(command)
    assert any("paused" in line for line in result.details)
    assert "openclaw" not in json.dumps(result.report(command)).lower()


def test_status_counts_what_this_agent_holds_now(engine):
    chat(engine, "The boat is called Petrel", "Noted.")
    chat(engine, "The bike is called Zephyr", session="second")
    chat(engine, "The kite is called Osprey", session="other", key="agent:kid:main")
    engine.forget(session_id="second", yes=True)
    stored = engine.status().overview.stored
    assert (stored.sessions, stored.messages, stored.passages) == (1, 2, stored.pending)


def test_embedding_clears_what_health_said_of_it(engine):
    chat(engine, "The boat is called Petrel")
    engine.assemble("What is the boat called?", session_id="other")
    assert "engine embed --all" in {finding.fix for finding in engine.health().findings}
    engine.embed(all=True)
    assert "engine embed --all" not in {finding.fix for finding in engine.health().findings}
