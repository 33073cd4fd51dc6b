"""`connect` and `disconnect` change only what is ours."""

import json
import shutil
import sys
import tomllib

import pytest

from engine import Engine, InputError
from engine.common.tool_names import READING
from engine.setup.checks import hook_checks
from engine.setup.connecting import our_hooks

THEIR_HOOK = {"hooks": [{"type": "command", "command": "say 完成"}]}
THEIRS = {
    ".claude/settings.json": json.dumps(
        {"hooks": {"Stop": [THEIR_HOOK]}, "model": "x"}, indent=4, ensure_ascii=False
    ),
    ".claude.json": json.dumps({"mcpServers": {"db": {"command": "db"}}, "key": "hush"}, indent=2) + "\n",
    ".codex/config.toml": '# mine\nmodel = "x"  # the cheap one\n\n[mcp_servers.db]\ncommand = "db"\n',
}


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("client", ["claude-code", "codex"])
@pytest.mark.parametrize("before", [THEIRS, {}, {".codex/config.toml": 'model = "x"\n'}])
def test_disconnecting_gives_back_the_files_as_they_were(engine, tmp_path, client, before):
    lay_out(user := tmp_path / "user", before)
    shown = engine.connect(client, dry_run=True)
    assert files_in(user) == before and f"hook {client}" in shown.details[0] and "hush" not in str(shown)
    assert engine.connect(client).changes == shown.changes
    assert engine.connect(client).changes == []
    engine.disconnect(client)
    assert files_in(user) == before


def test_codex_keeps_its_settings_and_its_say_over_hooks(engine, tmp_path):
    lay_out(user := tmp_path / "user", THEIRS)
    assert "/hooks" in engine.connect("codex").details[-1]
    config = tomllib.loads((user / ".codex/config.toml").read_text())
    assert list(config) == ["model", "mcp_servers"] and list(config["mcp_servers"]) == ["db", "moon"]

    hooks = json.loads((path := user / ".codex/hooks.json").read_text())
    hooks["hooks"]["Stop"].append(THEIR_HOOK)
    path.write_text(json.dumps(hooks))
    engine.as_caller(agent="work").connect("codex")
    ours, theirs = json.loads(path.read_text())["hooks"]["Stop"]
    assert "--agent work" in ours["hooks"][0]["command"] and theirs == THEIR_HOOK


@pytest.mark.parametrize("text", ["{oops", "[]", '{"hooks": []}', '{"hooks": {"Stop": {"a": 1}}}'])
def test_a_file_that_is_not_understood_is_named_and_nothing_changes(engine, tmp_path, text):
    lay_out(user := tmp_path / "user", before := {".claude/settings.json": text})
    with pytest.raises(InputError, match=r"settings\.json"):
        engine.connect("claude-code")
    assert files_in(user) == before


def test_uninstalling_disconnects(engine, tmp_path):
    engine.connect("codex")
    engine.uninstall()
    assert files_in(tmp_path / "user") == {}


def test_a_workspace_given_to_connect_is_also_the_one_that_is_maintained(engine, workspace, monkeypatch):
    monkeypatch.delenv("OPENCLAW_WORKSPACE")
    (workspace / "MEMORY.md").write_text("- My boiler is a Vaillant\n")
    engine.connect("codex")
    with Engine() as plain:
        assert plain.workspace == workspace


def test_connecting_again_keeps_what_the_person_added(engine, tmp_path):
    engine.connect("codex")
    config = tmp_path / "user/.codex/config.toml"
    config.write_text(
        config.read_text() + '[mcp_servers.moon.tools.memory_remember]\napproval_mode = "approve"\n'
    )
    engine.as_caller(agent="work").connect("codex")
    server = tomllib.loads(config.read_text())["mcp_servers"]["moon"]
    assert "work" in server["args"] and server["tools"] == {"memory_remember": {"approval_mode": "approve"}}


def failures(engine):
    return [each.message for each in hook_checks(engine.context) if each.level == "failure"]


def test_codex_hooks_fail_the_check_until_approved_and_again_once_changed(engine, tmp_path):
    engine.connect("codex")
    assert failures(engine) == ["Codex: its hooks are not approved, or are disabled"]
    hooks = tmp_path / "user/.codex/hooks.json"
    with hooks.with_name("config.toml").open("a") as config:
        for _, position, _ in our_hooks(json.loads(hooks.read_text()), "codex"):
            print(f'[hooks.state."{hooks}:{position}"]\ntrusted_hash = "sha256:1"', file=config)
    engine.connect("codex")
    assert failures(engine) == []
    engine.as_caller(agent="work").connect("codex")
    assert failures(engine)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('"hooks"', '"disableAllHooks": true, "hooks"', "disableAllHooks"),
        (sys.executable, "/gone/python", "/gone/python"),
        (sys.executable, shutil.which("false"), "no longer has the engine"),
        ('"Stop"', '"Other"', "Stop"),
    ],
)
def test_claude_codes_hooks_that_cannot_run_fail_the_check(engine, tmp_path, old, new, named):
    engine.connect("claude-code")
    assert failures(engine) == []
    settings = tmp_path / "user/.claude/settings.json"
    settings.write_text(settings.read_text().replace(old, new, 1))
    [failure] = failures(engine)
    assert named in failure


def test_verify_and_status_show_the_last_event_and_reading_needs_no_approval(engine, working, tmp_path):
    engine.connect("claude-code")
    working().turn("Hello.")
    assert all(
        "Claude Code: last event Stop" in " ".join(each.details)
        for each in (engine.verify(), engine.status())
    )
    allowed = json.loads((tmp_path / "user/.claude/settings.json").read_text())["permissions"]["allow"]
    assert allowed == [f"mcp__moon__{name}" for name in READING]
