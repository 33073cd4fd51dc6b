"""A real OpenClaw in a folder of its own, which reaches nothing but servers on loopback."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import httpx
from huggingface_hub.constants import HF_HUB_CACHE

from tests.gateway.loopback import eventually, free_port

PLUGIN = Path(__file__).parents[2] / "plugin"
TOKEN = "test-only"
# A zone in which it is not the day that it is in UTC.
USER_TIMEZONE = "Etc/GMT+12" if time.gmtime().tm_hour < 11 else "Pacific/Kiritimati"
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
    "OPENCLAW_DISABLE_BONJOUR": "1",
    "OPENCLAW_EXEC_SHELL_SNAPSHOT": "0",
    "OPENCLAW_NO_AUTO_UPDATE": "1",
    "OPENCLAW_OFFLINE": "1",
}


class Host:
    """Change `config` before `start()`; `openclaw()` also works with no gateway running."""

    def __init__(self, root, model):
        self.root = root
        self.model = model
        self.state = root / "state"
        self.workspace = root / "workspace"
        self.moon_home = root / "moon"
        self.port = free_port()
        self.config = self._offline_config()
        self.env = {
            **OFFLINE,
            "PATH": os.environ["PATH"],
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "HOME": str(root / "home"),
            "TMPDIR": str(root.parent / "openclaw-tmp"),  # shared, since it holds Node's compiled code
            "OPENCLAW_STATE_DIR": str(self.state),
            "MOON_HOME": str(self.moon_home),
        }
        self._gateway = None
        for folder in (self.state, self.workspace, root / "home", Path(self.env["TMPDIR"])):
            folder.mkdir(parents=True, exist_ok=True)
        self.write_config()

    def write_config(self):
        (self.state / "openclaw.json").write_text(json.dumps(self.config, indent=2))

    def load_plugin(self, **settings):
        """Wire the checkout's plugin in by configuration, which is quicker than installing it."""
        plugins = self.config["plugins"]
        plugins["allow"].append("moon")
        plugins["load"]["paths"].append(str(PLUGIN))
        plugins["slots"] = {"contextEngine": "moon", "memory": "moon"}
        plugins["entries"]["moon"] = {
            "enabled": True,
            "hooks": {"allowConversationAccess": True},
            "llm": {"allowAgentIdOverride": True},
            "config": {"command": [sys.executable, "-m", "engine"], **settings},
        }
        self.write_config()

    def add_agent(self, name, model, **settings):
        """Another agent, on a provider of its own. `main` stays the one that the host falls back on."""
        agents = self.config["agents"]
        agents["ownership"] = "explicit"
        agents["defaults"]["systemAgent"] = {"agentId": "main"}
        entries = agents.setdefault("entries", {"main": {"workspace": str(self.workspace)}})
        (self.root / name).mkdir()
        entries[name] = {"workspace": str(self.root / name), "model": {"primary": f"{name}/m1"}, **settings}
        self.config["models"]["providers"][name] = _provider(model)
        self.config["bindings"] = [
            {"agentId": "main", "match": {"channel": channel}} for channel in self.config.get("channels", {})
        ]

    def start(self, tries=3):
        """OpenClaw gives up if a step of its own takes five seconds, as one may on a busy machine."""
        output = self.root / "gateway.out"
        with output.open("w") as file:
            self._gateway = subprocess.Popen(
                [shutil.which("openclaw"), "gateway", "run"],
                env=self.env,
                cwd=self.root,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
            )
        eventually(lambda: "[gateway] ready" in output.read_text() or self._gateway.poll() is not None, 400)
        if self._gateway.poll() is not None:
            assert tries > 1, output.read_text()
            self.start(tries - 1)

    def stop(self):
        if self._gateway:
            self._gateway.terminate()
            try:
                self._gateway.wait(60)
            except subprocess.TimeoutExpired:  # OpenClaw has been seen to go on running after SIGTERM
                self._gateway.kill()
                self._gateway.wait()

    def openclaw(self, *arguments):
        return self._run(shutil.which("openclaw"), *arguments)

    def engine(self, *arguments):
        """The `data` of a command run on this host's memory."""
        return json.loads(self._run(sys.executable, "-m", "engine", "--json", *arguments))["data"]

    def say(self, text, session, *script, model="mock/m1"):
        """One turn as the owner, on the session `agent:main:<session>`. Returns the reply."""
        response = self._post(text, session, script, model)
        return response.raise_for_status().json()["choices"][0]["message"]["content"]

    def tell(self, agent, text, session="main"):
        """One turn as the owner with another agent, on that agent's own model."""
        self._post(text, session, [], f"{agent}/m1", agent).raise_for_status()

    def fail(self, text, session, refusal):
        """A turn that the provider refuses, and the host therefore never commits."""
        self._post(text, session, [refusal], "mock/m1")

    def settle(self):
        """Waits out the turns that the host starts by itself, which would take the next test's script."""
        seen = None
        while seen != (seen := len(self.model.requests)):
            time.sleep(5)

    def _post(self, text, session, script, model, agent="main"):
        self.model.script.extend(script)
        headers = {"x-openclaw-session-key": f"agent:{agent}:{session}", "x-openclaw-model": model}
        return httpx.post(
            f"http://127.0.0.1:{self.port}/v1/chat/completions",
            headers={"Authorization": f"Bearer {TOKEN}", **headers},
            json={"model": f"openclaw/{agent}", "messages": [{"role": "user", "content": text}]},
            timeout=300,
            trust_env=False,
        )

    def rows(self, query, *parameters):
        return _read(self.moon_home / "memory.db", query, parameters)

    def times_stored(self, text):
        return self.rows("SELECT count(*) FROM messages WHERE text = ?", text)[0][0]

    def times_in_host_transcript(self, text):
        """Only events too small for the host to compress are looked at."""
        query = "SELECT count(*) FROM transcript_events WHERE instr(event_json, ?)"
        return _read(self.state / "agents/main/agent/openclaw-agent.sqlite", query, [text])[0][0]

    def files_containing(self, text):
        """Among the engine's files and the workspace's."""
        paths = [*self.moon_home.rglob("*"), *self.workspace.rglob("*")]
        return [path for path in paths if path.is_file() and text.encode() in path.read_bytes()]

    def engine_pid(self):
        """The `engine serve` that this host's gateway started."""
        table = self._run("ps", "-A", "-ww", "-o", "pid=,ppid=,args=").splitlines()
        processes = [line.split(None, 2) for line in table]
        family = {str(self._gateway.pid)}
        family |= {
            pid for pid, parent, _ in processes if parent in family
        }  # `openclaw` may start itself again
        return next(int(pid) for pid, parent, args in processes if parent in family and " serve " in args)

    @property
    def log(self):
        return (self.root / "host.log").read_text()

    def _run(self, *command):
        done = subprocess.run(
            command, env=self.env, cwd=self.root, capture_output=True, text=True, timeout=400
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def _offline_config(self):
        return {
            "update": {"checkOnStart": False, "auto": {"enabled": False}},
            "telemetry": {"enabled": False},
            "discovery": {"mdns": {"mode": "off"}},
            "browser": {"enabled": False},
            "cron": {"enabled": False},
            "skills": {"workshop": {"autonomous": {"mode": "off"}}},
            "memory": {"search": {"provider": "none"}},
            "tools": {"web": {"search": {"enabled": False}, "fetch": {"enabled": False}}},
            "logging": {"file": str(self.root / "host.log")},
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": self.port,
                "auth": {"mode": "token", "token": TOKEN},
                "tailscale": {"mode": "off"},
                "controlUi": {"enabled": False},
                "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
            },
            "models": {
                "mode": "replace",
                "catalogRefresh": {"enabled": False},
                "providers": {"mock": _provider(self.model)},
            },
            "agents": {
                "defaults": {
                    "workspace": str(self.workspace),
                    "model": {"primary": "mock/m1"},
                    "skipBootstrap": True,
                    "heartbeat": {"every": "0m"},
                }
            },
            "plugins": {
                "allow": ["memory-core"],
                "load": {"paths": []},
                "entries": {"memory-core": {"enabled": False}},
            },
        }


def _provider(server):
    model = {"id": "m1", "name": "m1", "contextWindow": server.window, "maxTokens": 2048}
    return {"baseUrl": f"{server.url}/v1", "apiKey": "unused", "api": "openai-completions", "models": [model]}


def _read(path, query, parameters):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        return database.execute(query, parameters).fetchall()
