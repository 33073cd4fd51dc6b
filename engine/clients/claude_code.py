"""Reads a Claude Code transcript. It is the client's own format, so rows of other types are passed over."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from engine.clients.events import MACHINE_SOURCES
from engine.clients.sessions import is_machine_made, texts_in
from engine.clients.transcript import Transcript, Turn, is_plan

Row = dict[str, Any]

_NOT_SAID = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_SLASH_COMMAND = re.compile(r"<command-(name|args)>(.*?)</command-\1>", re.DOTALL)
_REFUSAL = ("The user doesn't want to", "Permission for this tool use was denied")
_COMMENT = re.compile(
    r"the user said:\s*(?!\s|The user wants to clarify)(.+?)(?:\n\nNote: The user.*)?\Z", re.DOTALL
)
_CLIENTS_OWN = ("/clear", "/compact", "/model", "/exit", "/resume", "/rename")
_NO_ROW = "00000000-0000-0000-0000-000000000000"
_ANSWER = re.compile(r'"([^"]+)"="([^"]*)"')
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_EXIT = re.compile(r"Exit code (\d+)")


def is_claude_code_row(row: Row) -> bool:
    return "sessionId" in row and "parentUuid" in row


def read_claude_code(rows: Iterable[Row]) -> Transcript:
    reader = _Reader()
    for row in rows:
        reader.take(row)
    reader.end_reply()
    if reader.transcript.session and not reader.turn_of:
        reader.transcript.left_out = "a subagent's"
    return reader.transcript


@dataclass
class _Reader:
    transcript: Transcript = field(default_factory=Transcript)
    turn_of: dict[str, Turn | None] = field(default_factory=dict)  # by the row
    parent_turn: Turn | None = None  # the one that the present row follows on from
    calls: dict[str, Row] = field(default_factory=dict)  # those that wait for their result
    tasks: dict[str, tuple[str, str]] = field(default_factory=dict)
    queued: list[str] = field(default_factory=list)  # typed while the agent worked
    reply: list[str] = field(default_factory=list)  # it has a row for each block
    reply_id: object = None

    def take(self, row: Row) -> None:
        transcript = self.transcript
        if row.get("type") == "queue-operation":
            self._queue(row)
        if row.get("type") == "last-prompt" and row.get("leafUuid") == _NO_ROW:
            self._start_over()
        if not is_claude_code_row(row):
            return
        transcript.session, transcript.folder = str(row["sessionId"]), transcript.folder or row.get("cwd")
        if row.get("isSidechain") or not isinstance(row.get("uuid"), str):
            return
        transcript.is_interactive = not str(row.get("entrypoint", "sdk")).startswith("sdk")
        transcript.branch = str(row.get("gitBranch") or "").removesuffix("HEAD")
        before, parent = transcript.latest, row["parentUuid"] or row.get("logicalParentUuid")
        is_new_start = not parent and row.get("type") != "system" and not row.get("isCompactSummary")
        # A parent that is missing is taken for the row before, which withdraws nothing.
        self.parent_turn = None if is_new_start else self.turn_of.get(parent or "", self.parent_turn)
        match row:
            case {"type": "attachment", "attachment": {"type": "queued_command", "prompt": typed}}:
                self._typed_meanwhile("\n".join(texts_in(typed)))
            case {"message": {"content": content}} if not any(map(row.get, _NOT_SAID)):
                self._said(row, row["message"], content)
        if transcript.latest is not before or row.get("type") == "assistant" or "toolUseResult" in row:
            self.parent_turn = transcript.latest
        self.turn_of[row["uuid"]] = self.parent_turn

    def end_reply(self) -> None:
        if self.reply:
            self.transcript.reply("\n".join(self.reply))
            self.reply = []

    def _said(self, row: Row, message: Row, content: object) -> None:
        text = "\n".join(texts_in(content)).strip()
        if row.get("type") not in ("user", "assistant"):
            is_repeat = row.get("type") == "api-request-blob"
            self.transcript.unknown_roles += [str(row.get("type"))] if text and not is_repeat else []
            return
        if row["type"] == "user" or not self.reply_id or message.get("id") != self.reply_id:
            self.end_reply()
        self.reply_id = message.get("id")
        self.transcript.advance(row.get("timestamp"))
        for block in content if isinstance(content, list) else []:
            match block:
                case {"type": "tool_use", "id": str(call)}:
                    self.calls[call] = block
                case {"type": "tool_result", "tool_use_id": str(call)} if call in self.calls:
                    self._result(self.calls.pop(call), block, row.get("toolUseResult"))
        if text and row["type"] == "user":
            self._prompt(row, text)
        elif text and message.get("model") != "<synthetic>":
            self.reply.append(text)

    def _prompt(self, row: Row, text: str) -> None:
        transcript = self.transcript
        if text.startswith(("<local-command-", "<bash-", "[Request interrupted by user")):
            return
        if text.startswith("<command-"):
            parts = dict(_SLASH_COMMAND.findall(text))
            text = f"{parts.get('name', '')} {parts.get('args', '')}".strip()
            if parts.get("name") in _CLIENTS_OWN:
                return
        if not is_plan(text):  # for a plan the client starts afresh, and takes nothing back
            transcript.go_back_to(self.parent_turn)
        by_machine = row.get("promptSource") in MACHINE_SOURCES or "planContent" in row
        # A fork gives the prompts that it inherits its own promptId.
        turn_id = row.get("turnPromptId") or row.get("promptId") or row["uuid"]
        transcript.prompt(text, str(turn_id), by_machine=by_machine)

    def _start_over(self) -> None:
        """The first prompt was taken back. The client may say so only after it has written the next."""
        self.end_reply()
        latest = self.transcript.latest
        kept = latest if latest and latest.parent and len(latest.messages) == 1 else None
        self.transcript.go_back_to(None)
        if kept:
            kept.parent = None
            self.transcript.go_back_to(kept)
        self.turn_of = {row: kept if turn is kept else None for row, turn in self.turn_of.items()}

    def _queue(self, row: Row) -> None:
        """Older versions keep no other trace of a prompt that the running turn took up."""
        match row.get("operation"), row.get("content"):
            case "enqueue", content:
                self.queued.append("\n".join(texts_in(content)))
            case "popAll", _:
                self.queued.clear()
            case "dequeue" | "remove" as operation, _ if self.queued:
                typed = self.queued.pop(0)
                if operation == "remove" and "reason" not in row and not typed.startswith('{"task_id"'):
                    self._typed_meanwhile(typed)

    def _typed_meanwhile(self, text: str) -> None:
        self.end_reply()
        if not is_machine_made(text) or "<result>" in text:
            self.transcript.aside(text)

    def _result(self, call: Row, result: Row, details: object) -> None:
        transcript, id, is_error = self.transcript, call["id"], bool(result.get("is_error"))
        output = "\n".join(texts_in(result.get("content")))
        details = details if isinstance(details, dict) else {}
        if is_error and output.startswith(_REFUSAL):
            if comment := _COMMENT.search(output):
                transcript.aside(comment[1])
            return
        match call.get("name"), call.get("input"):
            case "Bash" | "PowerShell", {"command": str(command), **more}:
                if (status := _EXIT.match(output)) or not (is_error or more.get("run_in_background")):
                    purpose = str(more.get("description") or "")
                    transcript.ran(id, command, int(status[1]) if status else 0, output, purpose)
            case str(tool), arguments if tool.startswith("mcp__"):
                transcript.called(id, tool, arguments, is_error=is_error)
            case _ if is_error:
                pass
            case tool, {"file_path": path} | {"notebook_path": path} if tool in _EDITORS:
                transcript.edited(id, [] if "/.claude/plans/" in str(path) else [str(path)])
            case "Task" | "Agent", dict(task) if details.get("status", "completed") == "completed":
                transcript.reported(output.partition("\nagentId: ")[0], str(task.get("description") or ""))
            case "ExitPlanMode", {"plan": str(plan)}:
                transcript.reply(plan)
            case "AskUserQuestion", _:
                for question, answer in dict(details.get("answers") or _ANSWER.findall(output)).items():
                    transcript.aside(str(answer), answering=question)
            case "TodoWrite", {"todos": list(todos)}:
                transcript.planned((str(todo.get("content")), str(todo.get("status"))) for todo in todos)
            case "TaskCreate", {"subject": str(subject)}:
                self.tasks[output.partition("#")[2].partition(" ")[0]] = subject, "pending"
                transcript.planned(self.tasks.values())
            case "TaskUpdate", {"taskId": number, "status": str(state)} if str(number) in self.tasks:
                self.tasks[str(number)] = self.tasks[str(number)][0], state
                transcript.planned(self.tasks.values())
