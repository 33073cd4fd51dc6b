import json
import stat

import pytest

from engine.errors import EngineError, InputError


def test_install_takes_both_slots_and_says_what_it_replaced(machine):
    result = machine.run("install")
    plugins = machine.config["plugins"]
    assert plugins["slots"] == {"contextEngine": "moon", "memory": "moon"}
    assert plugins["entries"]["memory-core"] == {"enabled": False}
    assert plugins["entries"]["moon"]["hooks"] == {"allowConversationAccess": True}
    assert plugins["entries"]["moon"]["config"]["home"] == str(machine.home)
    assert 'set plugins.slots.memory = "moon" (was "memory-lancedb")' in "\n".join(result.changes)
    assert (machine.state / "extensions/moon/skills/moon-admin/SKILL.md").exists()
    assert (machine.home / "manual/install.md").exists()


def test_the_manual_keeps_no_page_of_an_earlier_version(machine):
    outdated = machine.write(machine.home / "manual/lanes.md", "No longer true")
    machine.run("install", index_only=True)
    assert not outdated.exists()


def test_a_second_install_changes_nothing_and_starts_no_program(machine):
    machine.run("install")
    machine.calls()
    assert machine.run("install").changes == []
    assert machine.calls() == []


@pytest.mark.parametrize("flags", [{"dry_run": True}, {"apply": "false"}])
def test_a_dry_run_shows_the_plan_and_touches_nothing(machine, flags):
    before = machine.files()
    planned = machine.run("install", **flags).changes
    assert machine.files() == before
    assert not machine.home.exists()
    assert planned == machine.run("install").changes


def test_index_only_imports_and_leaves_the_host_alone(machine):
    machine.write(machine.workspace / "MEMORY.md", "- The boat is called Petrel\n")
    before = machine.files(machine.state)
    machine.run("install", index_only=True)
    machine.run("repair")
    assert machine.recalls("Petrel")
    assert (machine.files(machine.state), machine.calls()) == (before, [])
    assert machine.run("verify", strict=True).ok


def test_a_failure_rolls_everything_back(machine):
    machine.config_file.write_text("{ // my comment\n plugins: {slots: {memory: 'none'}} }")
    machine.env["STANDIN_FAILS"] = "openclaw config patch"
    before = machine.files()
    with pytest.raises(EngineError, match=r"(?s)it went wrong.*rolled back"):
        machine.run("install")
    assert machine.files() == before


def test_without_openclaw_the_error_offers_index_only(machine):
    machine.env["PATH"] = ""
    with pytest.raises(InputError, match="--index-only"):
        machine.run("install")


def test_uninstall_restores_the_settings_from_before_the_first_install(machine):
    machine.set(
        {"memory": {"search": {"enabled": True}}, "plugins": {"entries": {"memory-core": {"enabled": True}}}}
    )
    machine.write(machine.workspace / "MEMORY.md", "- The boat is called Petrel\n")
    before = machine.config
    machine.run("install")
    machine.set({"plugins": {"slots": {"memory": "none"}}})
    machine.run("repair", force=True)
    machine.run("uninstall")
    assert machine.config == before
    assert [path.name for path in machine.home.glob("*.*") if "-" not in path.name] == ["memory.db"]
    assert machine.recalls("Petrel")


def test_uninstall_keeps_what_the_user_chose_since(machine):
    machine.run("install")
    machine.set({"plugins": {"slots": {"memory": "other"}}})
    machine.run("uninstall")
    assert machine.config["plugins"]["slots"] == {"memory": "other"}


def test_uninstalling_another_home_leaves_the_host_wired(machine):
    machine.run("install")
    wired = machine.config
    machine.home = machine.root / "trial"
    machine.run("uninstall", purge=True)
    assert machine.config == wired


def test_purge_removes_our_files_and_nobody_elses(machine):
    others = [
        machine.write(machine.home / name, "x") for name in ("bin/moon", "auth/other.json", "logs/build.log")
    ]
    memory = machine.write(machine.workspace / "MEMORY.md", "- The boat is called Petrel\n")
    for name in (".env", "moon.toml", "auth/openai-codex.json", "spool/1.json"):
        machine.write(machine.home / name, "")
    machine.run("install")
    machine.run("backup")
    before = machine.files()
    machine.run("uninstall", purge=True, dry_run=True)
    assert machine.files() == before
    machine.run("uninstall", purge=True)
    assert set(machine.files(machine.home)) == set(others)
    assert memory.exists()


def test_the_bridge_is_disabled_its_settings_carried_over_and_it_comes_back(machine):
    bridge = {"enabled": True, "config": {"maxLessonChars": 900, "workspace": "~/notes"}}
    machine.set({"plugins": {"entries": {"memory-bridge": bridge}}})
    machine.write(machine.user / "notes/MEMORY.md", "- [P0] The boat is called Petrel\n")
    machine.run("install")
    entries = machine.config["plugins"]["entries"]
    assert entries["memory-bridge"]["enabled"] is False
    assert entries["moon"]["config"]["maxLessonChars"] == 900
    assert machine.recalls("Petrel")
    machine.run("uninstall")
    assert machine.config["plugins"]["entries"]["memory-bridge"] == bridge


@pytest.fixture
def earlier_moon(machine):
    machine.write(machine.state / "extensions/moon/openclaw.plugin.json", json.dumps({"id": "moon"}))
    machine.write(machine.state / "skills/moon-admin/SKILL.md", "Run qmd")
    entry = {"enabled": True, "config": {"moonPath": "/cargo/bin/moon", "maxChars": 500}}
    plugins = {"slots": {"contextEngine": "moon", "memory": "none"}, "entries": {"moon": entry}}
    machine.config = {"plugins": plugins, "agents": {"defaults": {"memorySearch": {"enabled": False}}}}
    return machine


def test_an_earlier_moon_is_replaced_though_it_left_the_configuration_invalid(earlier_moon):
    earlier_moon.run("install")
    settings = earlier_moon.config["plugins"]["entries"]["moon"]["config"]
    assert "moonPath" not in settings
    assert settings["maxChars"] == 500
    assert earlier_moon.config["agents"] == {"defaults": {}}
    assert not (earlier_moon.state / "skills/moon-admin/SKILL.md").exists()
    earlier_moon.run("uninstall")
    assert earlier_moon.config["plugins"]["slots"] == {"memory": "none"}


def test_a_failed_install_brings_the_earlier_moon_back(earlier_moon):
    earlier_moon.env["STANDIN_FAILS"] = "openclaw config patch"
    before = earlier_moon.files()
    with pytest.raises(EngineError):
        earlier_moon.run("install")
    assert earlier_moon.files() == before


def test_loose_permissions_are_repaired(machine):
    secret = machine.write(machine.home / ".env", "AI_API_KEY=x\n")
    secret.chmod(0o644)
    machine.home.chmod(0o755)
    machine.run("install", index_only=True)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (secret, machine.home)] == [0o600, 0o700]


@pytest.mark.parametrize("dry_run", [True, False])
def test_install_says_what_will_be_written_to_the_workspace(machine, dry_run):
    def said(**options):
        return "\n".join(machine.run("install", index_only=True, dry_run=dry_run, **options).details)

    new_home = said()
    machine.write(machine.root / "old-moon/raw/s1.jsonl", "")
    assert "word for word" not in new_home + said(from_=machine.root / "old-moon")
    machine.write(machine.home / "moon.toml", "[workspace]\ndaily_transcripts = true")
    assert "word for word" in said()
    machine.write(machine.home / "moon.toml", "[workspace]\nunasked_writes = false")
    assert "nothing will be written" in said()


def test_history_imported_at_install_feeds_the_profile(machine):
    said = {"message": {"role": "user", "content": "I live in Leeds.", "timestamp": 1772600000000}}
    machine.write(machine.root / "old-moon/raw/s1.jsonl", json.dumps(said) + "\n")
    machine.run("install", index_only=True, from_=machine.root / "old-moon")
    with machine.engine() as engine:
        rows = engine.store.connection.execute("SELECT subject, text FROM profile_entries").fetchall()
    assert rows == [("home", "I live in Leeds.")]


def test_a_configuration_with_comments_is_kept_as_it_was_written(machine):
    machine.config_file.write_text(written := "{ // my comment\n plugins: {} }")
    machine.run("install")
    assert (machine.state / "openclaw.json.with-comments").read_text() == written
