import json
import subprocess
from itertools import count

import pytest

from engine.clients.screening import screened
from tests.support import PROGRAM


@pytest.fixture(autouse=True)
def keywords_only(home, workspace, monkeypatch):
    """What is tested here is the way to the engine, which then starts in a moment."""
    home.mkdir()
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    (home / "moon.toml").write_text('[embed]\nmode = "off"\n')
    monkeypatch.setenv("OPENCLAW_WORKSPACE", str(workspace))


class Session:
    """A coding client's session, as its hooks report it."""

    def __init__(self, client, folder, name):
        (folder / ".git").mkdir(parents=True, exist_ok=True)
        self.client, self.folder, self.name, self.turns = client, folder, name, 0

    def fields(self, name, **fields):
        turn = {"turn_id" if self.client == "codex" else "prompt_id": f"{self.name}-{self.turns}"}
        return {"hook_event_name": name, "session_id": self.name, "cwd": str(self.folder), **turn, **fields}

    def event(self, name, **fields):
        done = subprocess.run(
            [*PROGRAM, "hook", self.client],
            input=json.dumps(self.fields(name, **fields)),
            capture_output=True,
            text=True,
            check=True,
        )
        assert done.stderr == ""
        return context_in(done.stdout)

    def turn(self, prompt, reply="Done.", **fields):
        self.turns += 1
        packet = self.event("UserPromptSubmit", prompt=prompt, **fields)
        assert self.event("Stop", last_assistant_message=reply) == ""
        return packet


def context_in(answer):
    return answer and json.loads(answer)["hookSpecificOutput"]["additionalContext"]


@pytest.fixture
def session(tmp_path):
    opened = []

    def open_session(client, project):
        opened.append(Session(client, tmp_path / project, f"session-{len(opened)}"))
        return opened[-1]

    return open_session


class WorkingSession(Session):
    """One that keeps a transcript as Claude Code does, and whose events go straight to the engine."""

    def __init__(self, engine, clock, folder, name, branch):
        super().__init__("claude-code", folder, name)
        self.engine, self.clock, self.branch = engine, clock, branch
        self.path, self.parent, self._ids = folder.parent / f"transcripts/{name}.jsonl", None, count()
        self.path.parent.mkdir(exist_ok=True)
        (folder / ".git/HEAD").write_text(f"ref: refs/heads/{branch}\n")

    def event(self, name, **fields):
        self.clock.advance(seconds=1)
        event = screened(self.fields(name, transcript_path=str(self.path), **fields))
        if not event:
            return ""
        call = (self.client, json.dumps(event), self.engine.store.now())
        if name in ("SessionStart", "Stop", "Interrupt"):
            self.engine.hook_record(*call)
        answer = self.engine.hook_answer(*call).answer
        if name in ("UserPromptSubmit", "SessionEnd"):
            self.engine.hook_record(*call)
        self.engine.store.flush()
        return context_in(answer)

    def row(self, kind, content=None, **fields):
        self.clock.advance(seconds=1)
        id = f"{self.name}-row-{next(self._ids)}"
        row = {"type": kind, "uuid": id, "parentUuid": self.parent, "sessionId": self.name}
        row |= {"cwd": str(self.folder), "gitBranch": self.branch, "timestamp": self.engine.store.now()}
        with self.path.open("a") as file:
            print(json.dumps(row | {"message": {"content": content}} | fields), file=file)
        self.parent = id

    def ask(self, prompt, as_logged=None, **fields):
        self.turns += 1
        packet = self.event("UserPromptSubmit", prompt=prompt)
        self.row("user", as_logged or prompt, promptId=f"{self.name}-{self.turns}", **fields)
        return packet

    def say(self, text):
        self.row("assistant", [{"type": "text", "text": text}])

    def use(self, tool, arguments, output="", *, is_error=False, details=None):
        id = f"toolu_{next(self._ids)}"
        self.row("assistant", [{"type": "tool_use", "id": id, "name": tool, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}
        self.row("user", [result], toolUseResult=details)

    def run(self, command, output="", status=0, purpose=""):
        output = f"Exit code {status}\n{output}" if status else output
        self.use("Bash", {"command": command, "description": purpose}, output, is_error=bool(status))
        return (
            self.event("PostToolUseFailure", tool_input={"command": command}, error=output) if status else ""
        )

    def edit(self, path):
        self.use("Write", {"file_path": str(self.folder / path), "content": "the file's contents"})

    def end(self, reply="Done."):
        self.say(reply)
        assert self.event("Stop", last_assistant_message=reply) == ""

    def turn(self, prompt, reply="Done."):
        packet = self.ask(prompt)
        self.end(reply)
        return packet


@pytest.fixture
def working(engine, clock, tmp_path):
    numbers = count()
    return lambda project="shop", branch="main": WorkingSession(
        engine, clock, tmp_path / project, f"working-{next(numbers)}", branch
    )
