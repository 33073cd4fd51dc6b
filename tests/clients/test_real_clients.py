"""The real Claude Code and Codex, wired in by `connect`, against a model on loopback."""

import json
import os
import pty
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.clients.model import ClientModel
from tests.gateway.harness import Host
from tests.gateway.loopback import eventually
from tests.gateway.model import Call, ScriptedModel
from tests.gateway.programs import require, require_client
from tests.gateway.telegram import GROUP, GUEST, OWNER, Telegram
from tests.support import found, run

pytestmark = pytest.mark.hosts

BOILER = "My boiler is a Vaillant ecoTEC"
MISTAKEN = "Which is my boiler? Ask Dr Wrongname."
BUILD = "python3 build.py"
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
    return kept | on_loopback(model)


def on_loopback(model):
    return {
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


class CodexServer:
    """Codex's app server, through which its editors do what `codex exec` cannot."""

    def __init__(self, process):
        self.process = process
        self.call(
            "initialize", clientInfo={"name": "test", "version": "0"}, capabilities={"experimentalApi": True}
        )
        print('{"method": "initialized"}', file=process.stdin, flush=True)

    def call(self, method, **params):
        print(
            json.dumps({"id": method, "method": method, "params": params}),
            file=self.process.stdin,
            flush=True,
        )
        return self.next("id", method)["result"]

    def next(self, field, value):
        return next(each for each in map(json.loads, self.process.stdout) if each.get(field) == value)

    def turn(self, thread, text):
        turn = self.call("turn/start", threadId=thread, input=[{"type": "text", "text": text}])
        self.next("method", "turn/completed")
        return turn["turn"]["id"]


@contextmanager
def codex_server(model):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["codex", "app-server"], env=environment(model), **pipes) as process:
        yield CodexServer(process)
        process.communicate()


def approve_codex_hooks(model, config):
    """Does for this test's hooks what a person does with /hooks."""
    with codex_server(model) as server:
        hooks = server.call("hooks/list", cwds=[str(Path.cwd())])["data"][0]["hooks"]
    with config.open("a") as file:
        for hook in hooks:
            print(
                f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"', file=file
            )


@pytest.fixture
def codex_config(model, tmp_path):
    require_client("codex")
    (config := tmp_path / "user/.codex/config.toml").parent.mkdir(parents=True)
    config.write_text(CODEX_CONFIG.format(url=model.url))
    assert run("connect", "codex").returncode == 0
    return config


@pytest.fixture
def claude(model):
    require_client("claude")
    assert run("connect", "claude-code").returncode == 0
    return lambda *words: ask(model, "claude", "--permission-mode", "default", "-p", *words)


def test_what_claude_code_fixed_reaches_codex_and_both_call_tools(engine, model, claude, codex_config):
    Path("build.py").write_text("import pathlib; pathlib.Path('heron.cfg').read_text()")
    model.script += [Call("Bash", {"command": BUILD}), Call("Bash", {"command": "touch heron.cfg"})]
    model.script += [Call("Bash", {"command": BUILD}), "It builds."]
    claude("Get the walrus package to build again on this laptop.", "--allowedTools", "Bash")
    Path("heron.cfg").unlink()

    model.script += [Call("mcp__moon__memory_search", {"query": "touch heron"})]
    assert "touch heron.cfg" in claude("Hello.")  # a tool that only reads needs no approval
    for command in (BUILD, f"{BUILD} 2>&1 | tail -3"):
        model.script += [Call("Bash", {"command": command})]
        assert "Fixed Here Before" in claude("Hello.", "--allowedTools", "Bash")
    assert "Where We Were" in claude("/compact", "-c") + claude("Hello.", "-c")

    codex = ("codex", "exec", "--skip-git-repo-check", "Hello.")
    assert "walrus" not in ask(model, *codex)  # until its hooks are approved
    approve_codex_hooks(model, codex_config)
    model.script += [
        Call("exec_command", {"cmd": BUILD}),
        Call("mcp__moon__memory_search", {"query": "builds"}),
    ]
    sent = ask(model, *codex)
    assert "Get the walrus package" in sent and "then: $ touch heron.cfg" in sent and "It builds." in sent

    findings = [each for each in engine.status().findings if each.check == "clients"]
    assert len(findings) == 4 and {each.level for each in findings} == {"ok", "note"}
    assert engine.import_(Path.home() / ".claude/projects").recorded == 0
    assert engine.import_(Path.home() / ".codex/sessions").recorded == 2  # from before the approval


def test_codex_gets_its_lines_again_after_a_revert_and_after_compacting(engine, model, codex_config):
    approve_codex_hooks(model, codex_config)
    engine.remember(BOILER, everywhere=True)
    with codex_server(model) as server:
        thread = server.call("thread/start", cwd=str(Path.cwd()))["thread"]["id"]
        server.turn(thread, "Hello.")
        server.call("thread/revert", threadId=thread, beforeTurnId=server.turn(thread, MISTAKEN))
        server.turn(thread, "Which is my boiler?")
        assert "Vaillant" in model.last and "Wrongname" not in model.last
        assert found(engine, "Wrongname") == []

        model.script += [Call("exec_command", {"cmd": "touch walrus.txt"}), stalled := threading.Event()]
        typed = [{"type": "text", "text": "Start the walrus export job."}]
        turn = server.call("turn/start", threadId=thread, input=typed)["turn"]["id"]
        eventually(lambda: not model.script)
        server.call("turn/interrupt", threadId=thread, turnId=turn)  # Esc, which takes nothing back here
        stalled.set()
        server.call("thread/compact/start", threadId=thread)
        while server.next("method", "turn/completed")["params"]["turn"]["id"] == turn:
            pass
        server.turn(thread, "Which is my boiler?")
    assert "Vaillant" in model.last and "Where We Were" in model.last
    assert found(engine, "touch walrus.txt")


def test_a_subagent_gets_the_projects_rules_and_its_report_is_kept(engine, model, claude):
    engine.remember("Migrations are never edited", project=True)
    task = {"description": "Audit", "prompt": "Audit the mail.", "subagent_type": "general-purpose"}
    model.script += [Call("Agent", task | {"run_in_background": False}), "Two mails lack a retry."]
    claude("Have it audited.")
    [to_subagent] = [sent for sent in model.sent if "Have it audited." not in sent]
    assert "Migrations are never edited" in to_subagent
    eventually(lambda: "Two mails lack a retry." in " ".join(found(engine, "mails retry")))


@contextmanager
def claude_in_a_terminal(model):
    """Gives a function that types."""
    settings = json.loads((path := Path.home() / ".claude.json").read_text())
    settings |= {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
    path.write_text(json.dumps(settings | {"projects": {str(Path.cwd()): {"hasTrustDialogAccepted": True}}}))
    ours, theirs = pty.openpty()
    streams, screen = dict.fromkeys(("stdin", "stdout", "stderr"), theirs), bytearray()

    def watch():
        with suppress(OSError):
            while shown := os.read(ours, 4096):
                screen.extend(shown)

    def press(keys, until=b""):
        screen.clear()
        os.write(ours, keys.encode())
        eventually(lambda: until in screen)

    with subprocess.Popen(["claude"], env=environment(model) | {"TERM": "xterm"}, **streams) as process:
        os.close(theirs)
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield press
        finally:
            process.terminate()
    os.close(ours)


def test_after_esc_the_prompt_sent_again_has_its_memory(engine, model, claude):
    def last_event():
        return engine.sql("SELECT event FROM client_sessions").rows

    engine.remember(BOILER, everywhere=True)
    model.script.append(stalled := threading.Event())
    with claude_in_a_terminal(model) as press:
        eventually(last_event)
        press(MISTAKEN, until=b"Wrongname")
        press("\r")
        eventually(lambda: "Vaillant" in model.last)
        press("\x1b", until=b"Wrongname")  # the prompt is handed back for editing
        eventually(lambda: last_event() == [("Interrupt",)])
        stalled.set()
        press("\x15Which is my boiler, then?", until=b"then?")
        press("\r")
        eventually(lambda: last_event() == [("Stop",)])
    assert "Vaillant" in model.last and "Wrongname" not in model.last
    assert found(engine, "Wrongname") == []


def test_a_guest_gets_nothing_from_a_client_that_openclaw_runs(tmp_path, model):
    require("node", "openclaw")
    require_client("claude")
    with ScriptedModel(64_000) as unused, Telegram() as telegram:
        host = Host(tmp_path / "host", unused)
        host.config["channels"] = {"telegram": telegram.channel_config([OWNER, GUEST])}
        host.config["plugins"]["allow"] += ["telegram", "anthropic"]
        host.config["agents"]["defaults"]["model"] = {"primary": "claude-cli/claude-sonnet-5"}
        host.write_config()
        # OpenClaw clears such variables from the client's environment, so they go in its settings.
        (folder := host.root / "home/.claude").mkdir()
        (folder / "settings.json").write_text(json.dumps({"env": on_loopback(model)}))
        host.engine("connect", "claude-code", "--personal")
        host.engine("remember", BOILER)
        try:
            host.start()
            telegram.send("I am allergic to peanuts. Which is my boiler?", GUEST, GROUP)
        finally:
            host.stop()
    assert "peanuts" in model.last and "Vaillant" not in model.last and "mcp__moon__" not in model.last
    assert sum(host.engine("import", str(folder / "projects"))["left_out"].values()) == 1
    assert host.files_containing("peanuts") == []
