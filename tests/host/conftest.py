import json
import os

import pytest

from engine import Engine
from tests.host import standins


class Machine:
    """A user's account with a stand-in OpenClaw and stand-in service managers."""

    def __init__(self, root):
        self.root = root
        self.user = root / "user"
        self.home = self.user / ".moon"
        self.state = self.user / ".openclaw"
        self.workspace = self.state / "workspace"
        self.agent_dir = self.state / "agents/main"
        self.config_file = self.state / "openclaw.json"
        self.env = {
            "HOME": str(self.user),
            "PATH": f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "SHELL": "/bin/zsh",
            "OPENCLAW_STATE_DIR": str(self.state),
            "STANDIN_LOG": str(root / "calls.log"),
            "HF_HUB_OFFLINE": "1",
        }
        self.workspace.mkdir(parents=True)
        self.config = {"plugins": {"slots": {"memory": "memory-lancedb"}, "entries": {}}}
        standins.place(root / "bin", "openclaw", "systemctl", "launchctl")

    @property
    def config(self):
        return json.loads(self.config_file.read_text())

    @config.setter
    def config(self, values):
        self.config_file.write_text(json.dumps(values))

    def set(self, patch):
        self.config = standins.patched(self.config, patch)

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def engine(self, **options):
        return Engine(self.home, environ=self.env, **options)

    def run(self, command, **arguments):
        with self.engine() as engine:
            return engine.run(command, arguments)

    def recalls(self, word, **arguments):
        return word in json.dumps(
            self.run("recall", query=word, **arguments).report("recall")["data"]["hits"]
        )

    def calls(self):
        """The stand-ins' calls since the last look."""
        log = self.root / "calls.log"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines

    def files(self, folder=None):
        paths = (folder or self.user).rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "engine.models.embedding.model_files.ModelCache.fetch", lambda *_: None
    )  # no download
    return Machine(tmp_path)
