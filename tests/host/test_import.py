import json

import pytest

from engine.errors import InputError
from tests.host.transcripts import jsonl, store_session, turn

MAIN = "agent:main:main"
GROUP = "agent:main:telegram:group:7"


@pytest.mark.parametrize("form", ["plain", "compressed", "cold", "retained", "chunked", "reset"])
def test_the_hosts_history_is_imported_once_and_only_read(machine, form):
    store_session(machine.agent_dir, "a", MAIN, turn("The boat is called Petrel"), form=form)
    before = machine.files(machine.agent_dir)
    assert machine.run("install").imported.messages == 2
    assert machine.run("install").imported.messages == 0
    assert machine.recalls("Petrel") and machine.run("health").ok
    assert machine.files(machine.agent_dir) == before


def test_history_keeps_its_audiences(machine):
    machine.set(
        {"commands": {"ownerAllowFrom": ["telegram:1"]}, "agents": {"entries": {"main": {}, "kid": {}}}}
    )
    owners, guests = turn("Owner says alpaca", senderIsOwner=True), turn("Guest says bison", senderId="2")
    store_session(machine.agent_dir, "a", MAIN, owners + guests)
    store_session(
        machine.agent_dir, "b", "agent:main:subagent:b", turn("Guest's helper says camel"), parent=MAIN
    )
    store_session(machine.agent_dir, "c", GROUP, turn("Group says dingo"))
    store_session(
        machine.agent_dir, "d", "agent:main:subagent:d", turn("Group's helper says emu"), parent=GROUP
    )
    store_session(machine.agent_dir, "e", "agent:main:dashboard:incognito-1", turn("Secret ferret"))
    store_session(machine.agent_dir, "g", MAIN, turn("Deleted ferret"), form="deleted")
    store_session(machine.state / "agents/kid", "f", "agent:kid:main", turn("Kid says gecko"))
    machine.write(machine.state / "workspace-kid/MEMORY.md", "- Kid keeps a heron\n")
    machine.run("install")

    def seen(key):
        words = ("alpaca", "bison", "camel", "dingo", "emu", "ferret", "gecko", "heron")
        return [word for word in words if machine.recalls(word, session_key=key)]

    assert seen(MAIN) == ["alpaca"]
    assert seen(GROUP) == ["dingo", "emu"]
    assert seen("agent:kid:main") == ["gecko", "heron"]
    assert b"ferret" not in (machine.home / "memory.db").read_bytes()


def test_old_jsonl_follows_the_listing_and_a_bad_line_costs_only_itself(machine):
    sessions = machine.agent_dir / "sessions"
    machine.write(sessions / "sessions.json", json.dumps({GROUP: {"sessionId": "g"}}))
    machine.write(sessions / "g.jsonl", jsonl(turn("Group says dingo")))
    machine.write(sessions / "old.jsonl.reset.2026-01-01", "not json\n" + jsonl(turn("Owner says alpaca")))
    machine.write(sessions / "lost.jsonl", jsonl(turn('{"is_group_chat": true} Someone says emu')))
    machine.write(sessions / "gone.jsonl.deleted.2026-01-01", jsonl(turn("Deleted ferret")))
    result = machine.run("install")
    assert result.ok
    assert ["line 1" in reason for reason in result.imported.skipped] == [True]
    assert list(filter(machine.recalls, ("alpaca", "dingo", "emu", "ferret"))) == ["alpaca"]
    assert machine.recalls("dingo", session_key=GROUP)


def test_an_unreadable_host_database_is_reported_and_the_rest_comes_in(machine):
    machine.write(machine.agent_dir / "agent/openclaw-agent.sqlite", "rubbish" * 100)
    machine.write(machine.workspace / "MEMORY.md", "- The boat is called Petrel\n")
    assert "openclaw-agent.sqlite" in machine.run("install").imported.skipped[0]
    assert machine.recalls("Petrel")


def fill_moon_home(machine, folder):
    machine.write(folder / "raw/s1.jsonl", jsonl(turn("Owner says alpaca")))
    machine.write(folder / "MEMORY.md", "# MEMORY\n\n- The boat is called Petrel\n")
    machine.write(folder / "memory/2026-03-04.md", "- Visited the walrus\n")
    machine.write(folder / "moon.toml", "[context_packet]\nmax_chars = 1234\nqmd_limit = 6\n")
    machine.write(folder / ".env", "MOON_HOME=$HOME/old\nMOON_CONFIG_PATH=/old/moon.toml\nAI_API_KEY=k\n")
    return machine.files(folder)


def test_a_moon_home_comes_over_with_one_command(machine):
    old = machine.root / "old-moon"
    originals = fill_moon_home(machine, old)
    mine = machine.write(machine.workspace / "MEMORY.md", "- My bike is called Zephyr\n")
    machine.run("install", from_=str(old))
    assert all(map(machine.recalls, ("alpaca", "Petrel", "walrus", "Zephyr")))
    assert machine.files(old) == originals
    assert mine.read_text() == "- My bike is called Zephyr\n"
    config = machine.run("config", show=True)
    assert config.values["context_packet.max_chars"] == 1234
    assert "AI_API_KEY" in config.variables
    assert list(config.retired) == ["context_packet.qmd_limit"]


def test_the_old_env_file_says_where_openclaw_is(machine):
    old = machine.root / "old-moon"
    fill_moon_home(machine, old)
    state = machine.state.rename(machine.root / "elsewhere")
    machine.write(old / ".env", f"OPENCLAW_STATE_DIR={state}\r\n")
    del machine.env["OPENCLAW_STATE_DIR"]
    machine.run("install", from_=str(old))
    assert (state / "extensions/moon").is_dir()
    assert machine.run("health").ok


def test_a_moon_home_in_our_own_folder_needs_no_flag_and_is_copied_only_once(machine):
    originals = fill_moon_home(machine, machine.home)
    machine.run("install")
    assert all(map(machine.recalls, ("alpaca", "Petrel", "walrus")))
    (machine.workspace / "MEMORY.md").write_text("# MEMORY\n")
    machine.run("install")
    assert not machine.recalls("Petrel")
    assert originals.items() <= machine.files(machine.home).items()


@pytest.mark.parametrize("content", [{}, {"moon.toml": "[context]\nwindow_tokenz = 1\n"}])
def test_a_wrong_source_is_refused_before_anything_changes(machine, content):
    old = machine.root / "old"
    old.mkdir()
    for name, text in content.items():
        machine.write(old / name, text)
    with pytest.raises(InputError, match=r"moon\.toml"):
        machine.run("install", from_=str(old))
    assert not machine.home.exists()
