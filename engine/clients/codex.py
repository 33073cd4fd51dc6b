"""Reads a Codex rollout.

Codex has written the conversation in three ways: as completed items, before that as events, and at first
only as the model's own input and output, which later rollouts repeat beside the others.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.clients.sessions import is_machine_made, texts_in
from engine.clients.transcript import RUN_BY_OPENCLAW, Transcript, Turn
from engine.common.json_lines import if_json
from engine.imports.json_files import line_objects

Row = dict[str, Any]

_USERS = ("UserMessage", "user_message")
_SPOKEN = (*_USERS, "AgentMessage", "agent_message")
_INSTRUCTIONS = ("<user_instructions>", "# AGENTS.md instructions", "<skill>")
_STATUS = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_PATCH_APPLIED = "Success. Updated the following files:"
_PATCHED = re.compile(r"^[AMD] (.+)$", re.MULTILINE)
_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")


def is_codex_header(row: Row) -> bool:
    is_oldest_form = "type" not in row and {"id", "timestamp", "instructions"} <= row.keys()
    return is_oldest_form or row.get("type") == "session_meta"


def read_codex(rows: Iterable[Row], path: Path | None = None) -> Transcript:
    """After a revert Codex goes on in a new file. With its `path`, the earlier ones are read first."""
    reader = _Reader()
    for number, row in enumerate(rows):
        if path and not number and is_codex_header(row) and "history_base" in row.get("payload", {}):
            for earlier in _earlier_rows(path, str(row["payload"].get("id"))):
                reader.take(earlier, number)
        reader.take(row, number)
    return reader.transcript


def _earlier_rows(path: Path, thread: str) -> Iterator[Row]:
    top = next((folder for folder in path.parents if folder.name == "sessions"), path.parent)
    files = [file for file in top.rglob("rollout-*.jsonl") if thread in file.name]
    # The first file's name ends with the thread's id. Later ones add an id that sorts by time.
    for file in sorted(files, key=lambda file: file.stem.rpartition(thread)[2]):
        if file.name == path.name:
            return
        yield from line_objects(file.open("rb"))


@dataclass
class _Reader:
    transcript: Transcript = field(default_factory=Transcript)
    turn_id: str | None = None
    has_events: bool = False
    began_at: dict[Turn, int] = field(default_factory=dict)  # the ordinal of each turn's first row
    calls: dict[str, Row] = field(default_factory=dict)  # those that wait for their output
    running: dict[str, tuple[str, str, str]] = field(default_factory=dict)  # call, command, output so far

    def take(self, row: Row, number: int) -> None:
        transcript, payload = self.transcript, row.get("payload", row)
        if not isinstance(payload, dict):
            return
        transcript.advance(row.get("timestamp"))
        self.turn_id = payload.get("turn_id") or self.turn_id
        id = self.turn_id or f"row-{number}"
        match payload.get("item") if payload.get("type") == "item_completed" else payload:
            case _ if is_codex_header(row):
                self._header(payload)
            case {"type": kind, "content": said} | {"type": kind, "message": said} if kind in _SPOKEN:
                if not self.has_events:  # what came so far is told again
                    self.has_events, transcript.turns, transcript.latest = True, [], None
                self._said("user" if kind in _USERS else "assistant", "\n".join(texts_in(said)), id)
            case {"type": "message", "role": str(role), "content": said}:
                if role not in ("user", "assistant", "system", "developer", "tool"):
                    transcript.unknown_roles.append(role)
                elif not self.has_events:
                    self._said(role, "\n".join(texts_in(said)), id)
            case {"type": "thread_rolled_back", "num_turns": int(count)} if count > 0:
                standing = [turn for turn in transcript.turns if not turn.is_withdrawn]
                transcript.go_back_to(next(reversed(standing[:-count]), None))
            case {"type": "CommandExecution", "id": str(call), "exit_code": int(status), **item}:
                output = str(item.get("aggregated_output") or "")
                transcript.ran(call, _script(item.get("command")), status, output)
                self.calls.pop(call, None)
            case {"type": "FileChange", "id": str(call), "status": "completed", "changes": dict(changes)}:
                transcript.edited(call, changes)
                self.calls.pop(call, None)
            case {"type": "function_call" | "custom_tool_call" | "local_shell_call", "call_id": str(call)}:
                self.calls[call] = payload
            case {"call_id": str(call), "output": output} if call in self.calls:
                self._result(self.calls.pop(call), "\n".join(texts_in(output)))
        if transcript.latest and isinstance(ordinal := row.get("ordinal"), int):
            self.began_at.setdefault(transcript.latest, ordinal)

    def _header(self, header: Row) -> None:
        transcript = self.transcript
        match header:
            case {"id": transcript.session, "history_base": {"end_ordinal_exclusive": int(end)}}:
                kept = [t for t in transcript.turns if not t.is_withdrawn and self.began_at.get(t, 0) < end]
                transcript.go_back_to(next(reversed(kept), None))
        if transcript.session:  # a fork repeats its parent's header after its own
            return
        git, source = _object(header.get("git")), header.get("source")
        program = str(header.get("originator")).lower()
        transcript.session, transcript.folder = str(header.get("id")), header.get("cwd")
        transcript.origin, transcript.branch = git.get("repository_url") or "", git.get("branch") or ""
        transcript.is_interactive = source != "exec" and program.startswith("codex")
        if "subagent" in _object(source):
            transcript.left_out = "a subagent's"
        if "openclaw" in program:
            transcript.left_out = RUN_BY_OPENCLAW

    def _said(self, role: str, text: str, turn_id: str) -> None:
        last = next(reversed(self.transcript.latest.messages.values()), {}) if self.transcript.latest else {}
        if (last.get("role"), last.get("content")) == (role, text) and not self.turn_id:
            return  # told twice
        if role == "assistant":
            self.transcript.reply(text, turn_id)
        elif role == "user" and not is_machine_made(text) and not text.startswith(_INSTRUCTIONS):
            self.transcript.prompt(text, turn_id)

    def _result(self, call: Row, output: str) -> None:
        transcript, id = self.transcript, call["call_id"]
        arguments, answer = _object(call.get("arguments") or call.get("action")), _object(output)
        match call.get("name", "shell"), arguments:
            case _ if _PATCH_APPLIED in output[:200] and "*** Begin Patch" in str(call):
                transcript.edited(id, _PATCHED.findall(answer.get("output", output)))
            case tool, {"cmd": command} | {"command": command} if tool in _SHELLS:
                self._command(id, _script(command), "", output)
            case "write_stdin", {"session_id": process} if str(process) in self.running:
                self._command(*self.running.pop(str(process)), output)
            case "update_plan", {"plan": list(steps)}:
                transcript.planned((str(step.get("step")), str(step.get("status"))) for step in steps)
            case "request_user_input", {"questions": list(questions)}:
                for question in questions:
                    given = _object(_object(answer.get("answers")).get(question.get("id"))).get("answers", [])
                    typed = "\n".join(each.removeprefix("user_note: ") for each in texts_in(given))
                    transcript.aside(typed, answering=str(question.get("question")) if typed else "")
            case "wait_agent" | "wait", _:
                for state in _object(answer.get("status")).values():
                    transcript.reported(str(_object(state).get("completed") or ""))
            case str(tool), _:
                transcript.called(id, tool, arguments, is_error=False)

    def _command(self, call: str, command: str, earlier: str, result: str) -> None:
        """A long command's output comes in parts, each under a few lines of Codex's own."""
        heading, _, output = result.partition("Output:\n")
        match _object(result), _STATUS.search(heading), _RUNNING.search(heading):
            case {"output": str(output), "metadata": {"exit_code": int(status)}}, _, _:
                self.transcript.ran(call, command, status, output)
            case _, re.Match() as exited, _:
                self.transcript.ran(call, command, int(exited[1]), earlier + output)
            case _, _, re.Match() as process:
                self.running[process[1]] = call, command, earlier + output


def _script(command: object) -> str:
    match command:
        case [_, "-c" | "-lc", str(script)]:
            return script
    return " ".join(texts_in(command))


def _object(value: object) -> Row:
    """Takes an object, or one written as JSON. Anything else is an empty one."""
    value = if_json(value) if isinstance(value, str) and value.startswith("{") else value
    return value if isinstance(value, dict) else {}
