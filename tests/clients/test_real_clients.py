"""The real Claude Code and Codex, wired in by `connect`, against a model on loopback."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.clients.model import ClientModel
from tests.gateway.programs import require_client
from tests.support import chat, run

pytestmark = pytest.mark.hosts

CODEX_CONFIG = """\
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, apps = false }}

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""


@pytest.fixture
def model(tmp_path, monkeypatch):
    (project := tmp_path / "shop" / ".git").mkdir(parents=True)
    monkeypatch.chdir(project.parent)
    with ClientModel() as server:
        yield server


def environment(model):
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "OPENCLAW_WORKSPACE")}
    return kept | {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "dummy",
        "MOCK_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "HTTPS_PROXY": model.url,  # so that nothing else leaves this machine either
        "NO_PROXY": "127.0.0.1",
    }


def ask(model, *command):
    """What the model was sent."""
    done = subprocess.run(
        command, env=environment(model), stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180
    )
    assert done.returncode == 0, done.stderr
    return model.last


def approve_codex_hooks(model, config):
    """Does for this test's hooks what a person does with /hooks."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["codex", "app-server"], env=environment(model), **pipes) as server:
        for call in (
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "0"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(Path.cwd())]}},
        ):
            print(json.dumps(call), file=server.stdin, flush=True)
        listed = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
        server.communicate()
    with config.open("a") as file:
        for hook in listed["result"]["data"][0]["hooks"]:
            print(
                f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"', file=file
            )


def test_claude_code_and_codex_share_one_memory_with_openclaw(engine, model, tmp_path):
    require_client("claude", "codex")
    chat(engine, "My boiler is a Vaillant ecoTEC.")
    (config := tmp_path / "user/.codex/config.toml").parent.mkdir(parents=True)
    config.write_text(CODEX_CONFIG.format(url=model.url))
    assert [run("connect", client).returncode for client in ("claude-code", "codex")] == [0, 0]
    codex = ("codex", "exec", "--skip-git-repo-check")

    assert "Vaillant" in ask(model, "claude", "-p", "Which is my boiler?")
    assert "mcp__moon" in model.last
    ask(model, "claude", "-p", "Please migrate the checkout page to pnpm.")

    assert "Vaillant" not in ask(model, *codex, "Which is my boiler?")  # until its hooks are approved
    approve_codex_hooks(model, config)
    sent = ask(model, *codex, "Which is my boiler?")
    assert "Vaillant" in sent and "migrate the checkout page" in sent
    assert "mcp__moon" in sent

    turns = engine.sql(
        "SELECT session_key, messages FROM session_list WHERE session_key LIKE '%:client:%'"
    ).rows
    assert sorted((key.split(":")[3], count) for key, count in turns) == [
        ("claude-code", 2),
        ("claude-code", 2),
        ("codex", 2),
    ]
