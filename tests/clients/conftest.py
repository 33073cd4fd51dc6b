import json
import subprocess

import pytest

from tests.support import PROGRAM


@pytest.fixture(autouse=True)
def keywords_only(home, workspace, monkeypatch):
    """What is tested here is the way to the engine, which then starts in a moment."""
    home.mkdir()
    (home / "moon.toml").write_text('[embed]\nmode = "off"\n')
    monkeypatch.setenv("OPENCLAW_WORKSPACE", str(workspace))


class Session:
    """A coding client's session, as its hooks report it."""

    def __init__(self, client, folder, name):
        (folder / ".git").mkdir(parents=True, exist_ok=True)
        self.client, self.folder, self.name, self.turns = client, folder, name, 0

    def event(self, name, **fields):
        turn = {"turn_id" if self.client == "codex" else "prompt_id": f"{self.name}-{self.turns}"}
        event = {"hook_event_name": name, "session_id": self.name, "cwd": str(self.folder), **turn, **fields}
        done = subprocess.run(
            [*PROGRAM, "hook", self.client],
            input=json.dumps(event),
            capture_output=True,
            text=True,
            check=True,
        )
        assert done.stderr == ""
        return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

    def turn(self, prompt, reply="Done.", **fields):
        self.turns += 1
        packet = self.event("UserPromptSubmit", prompt=prompt, **fields)
        assert self.event("Stop", last_assistant_message=reply) == ""
        return packet


@pytest.fixture
def session(tmp_path):
    opened = []

    def open_session(client, project):
        opened.append(Session(client, tmp_path / project, f"session-{len(opened)}"))
        return opened[-1]

    return open_session
