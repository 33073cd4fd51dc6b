from pathlib import Path

import pytest

from engine.common.host_config import HostConfig


@pytest.fixture
def load(tmp_path):
    def loaded(text):
        (tmp_path / "openclaw.json").write_text(text, newline="")
        return HostConfig.load({"HOME": "/home/ada", "OPENCLAW_STATE_DIR": str(tmp_path), "DATA": "/data"})

    return loaded


def test_without_a_file_there_is_no_host(tmp_path):
    host = HostConfig.load({"HOME": str(tmp_path)})
    assert (host.exists, host.agents, host.workspace("main")) == (False, ["main"], None)
    assert host.state_dir == tmp_path / ".openclaw"


def test_json5_as_an_editor_saves_it(load):
    host = load("\ufeff{ // mine\r\n agents: {defaults: {workspace: '~/notes',},},}\r\n")
    assert host.workspace("main") == Path("/home/ada/notes")


def test_each_agent_gets_the_folder_the_host_gives_it(load, tmp_path):
    host = load(
        "{agents: {list: [{id: 'Ops', default: true}, {id: 'kid'}, {id: 'own', workspace: '${DATA}/w'}]}}"
    )
    folders = [host.workspace(agent) for agent in host.agents]
    assert folders == [tmp_path / "workspace", tmp_path / "workspace-kid", Path("/data/w")]
    host = load("{agents: {defaults: {workspace: '/w'}, entries: {a: {}, b: {}}}}")
    assert host.workspace("b") == Path("/w/b")


def test_includes_are_followed_and_keys_beside_them_win(load, tmp_path):
    (tmp_path / "agents.json5").write_text("{defaults: {workspace: '/old', model: 'm'}}")
    host = load("{agents: {$include: './agents.json5', defaults: {workspace: '/new'}}}")
    assert host.get("agents", "defaults") == {"workspace": "/new", "model": "m"}


@pytest.mark.parametrize(("owners", "named"), [("[]", False), ("['*']", False), ("['telegram:1']", True)])
def test_a_wildcard_names_no_owner(load, owners, named):
    assert load(f"{{commands: {{ownerAllowFrom: {owners}}}}}").names_owner is named


@pytest.mark.parametrize("text", ["{agents: ", "{$include: 'openclaw.json'}", "{$include: 'missing.json'}"])
def test_an_unreadable_file_is_a_problem_to_report_and_keeps_guests_apart(load, text):
    host = load(text)
    assert ".json" in host.problem
    assert host.names_owner
    assert host.workspace("main") is None
