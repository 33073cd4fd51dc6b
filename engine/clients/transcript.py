"""A coding session's turns as messages. A client's reader fills it, for a hook and for an import alike."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from engine.chats.message import ToolCall, parse_time
from engine.clients import work
from engine.clients.sessions import client_message, digest, is_machine_made, texts_in
from engine.clients.work import Work
from engine.common.tool_names import is_memory_tool
from engine.text.attribution import marked_as_reply
from engine.text.noise import PACKET_TITLE

RUN_BY_OPENCLAW = "OpenClaw ran the client, and has that chat in its own history"

_OPENCLAW_CONTEXT = re.compile(r"^.*: ⟦openclaw:ctx⟧$|^Conversation info \(untrusted", re.MULTILINE)
_OPENCLAW_OPENING = re.compile(r"\[(?:[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:|cron:|OpenClaw )|" + PACKET_TITLE)
_CLIENTS_NOTE = re.compile(
    r"<(ide_\w+|system-reminder)>.*?</\1>|\[Request interrupted by user[^\]]*\]", re.DOTALL
)
_EDITOR_CONTEXT = re.compile(r"\A\s*# .*?^## My request(?: for Codex)?:", re.DOTALL | re.MULTILINE)
_PASTE = re.compile(r"<pasted_content\b[^>]*>\n?(.*?)(?:\n?</pasted_content\b[^>]*>|\Z)", re.DOTALL)
_PLAN = (
    "Implement the following plan:\n",
    "PLEASE IMPLEMENT THIS PLAN:",
    "A previous agent produced the plan",
)
_NOTIFICATION = re.compile(r"<(summary|result)>(.*?)</\1>", re.DOTALL)

Message = dict[str, Any]


@dataclass(eq=False)
class Turn:
    id: str
    parent: "Turn | None"
    position: int  # how many turns there were when it began, or last came back
    messages: dict[str, Message] = field(default_factory=dict)  # by their keys
    is_withdrawn: bool = False
    edited: list[str] = field(default_factory=list)
    reply: str = ""  # the latest prose
    title: str = ""  # of the plan that it carries out
    todo: str = ""
    branch: str = ""

    def message(self, role: str, name: str, content: object, at: int | None, **more: object) -> Message:
        return dict(role=role, content=content, timestamp=at, idempotencyKey=f"{self.id}:{name}", **more)

    def record(self, name: str, kind: Work, text: str, at: int | None) -> Message:
        return self.message("work", f"work:{name}", text, at, toolName=kind.value)

    def closed(self) -> list[Message]:
        """Its messages, and then its sum: the files that it edited, and what is left to do."""
        messages = list(self.messages.values())
        at = messages[-1]["timestamp"] if messages else None
        if self.edited:
            files = work.files_record(self.edited, f"{self.title} {self.reply}")
            messages.append(self.record(f"files-{len(set(self.edited))}", Work.FILES, files, at))
        return messages + ([self.record(digest(self.todo, 6), Work.TODO, self.todo, at)] if self.todo else [])


@dataclass
class Transcript:
    """Set `at` and `branch` from each row, and then say what the row holds."""

    session: str = ""
    folder: str | None = None
    origin: str = ""
    branch: str = ""
    at: int | None = None
    is_interactive: bool = False
    left_out: str = ""  # why none of it is to be recorded
    unknown_roles: list[str] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    latest: Turn | None = None

    def advance(self, time: object) -> None:
        """Keeps the file's order: rows near a compaction are dated out of theirs."""
        if at := parse_time(time):
            self.at = max(at, self.at or 0)

    @property
    def turn(self) -> Turn:
        return self.latest or self.begin("opening")

    def begin(self, turn_id: str) -> Turn:
        self.latest = Turn(turn_id, self.latest, len(self.turns))
        self.turns.append(self.latest)
        return self.latest

    def go_back_to(self, kept: Turn | None) -> None:
        """Withdraws the turns that followed one. It, and those before it, stand again."""
        left = {kept}
        for turn in self.turns:
            if turn.parent in left:
                turn.is_withdrawn = True
                left.add(turn)
        self.latest = kept
        while kept and kept.is_withdrawn:
            kept.is_withdrawn, kept.position, kept = False, len(self.turns), kept.parent

    def prompt(self, text: str, turn_id: str, *, by_machine: bool = False) -> None:
        """Opens a turn, unless that one is under way."""
        if not (sent := _CLIENTS_NOTE.sub("", text).strip()):
            return
        has_marks = _OPENCLAW_CONTEXT.search(sent) or _OPENCLAW_OPENING.match(sent)  # a person may paste them
        if _OPENCLAW_CONTEXT.match(sent) or (has_marks and not self.is_interactive):
            self.left_out = RUN_BY_OPENCLAW
        if not self.latest or self.latest.id != turn_id:
            self.begin(turn_id)
        message = client_message("user", sent, self.at, turn_id, by_machine=by_machine or is_plan(sent))
        self.turn.title = self.turn.title or plan_title(sent)
        words = _notice(sent) if is_machine_made(sent) else typed_words(sent)
        self._say(message | {"content": words} | ({"__moon_mid_turn": True} if self.turn.messages else {}))

    def aside(self, text: str, answering: str = "") -> None:
        """Takes what the person said while the agent worked, or in answer to its question."""
        self.prompt(marked_as_reply(text, answering, "assistant") if answering else text, self.turn.id)

    def reply(self, text: str, turn_id: str | None = None) -> None:
        if text := text.strip():
            self.turn.reply = text
            self._say(client_message("assistant", text, self.at, turn_id or self.turn.id))

    def ran(self, call: str, command: str, status: int, output: str, purpose: str = "") -> None:
        if ToolCall(call, "Bash", {"command": command}).forget_mode:
            self.called(call, "Bash", {"command": command}, is_error=bool(status))
            return
        reason = purpose or work.last_sentence(self.turn.reply)
        self._note(call, *work.command_record(command, reason, status, output, is_described=bool(purpose)))
        for record in work.commit_records(command, output):
            self._note(digest(record, 6), Work.COMMIT, record)

    def edited(self, call: str, paths: Iterable[str]) -> None:
        if not (files := [work.short_path(path, self.folder) for path in paths]):
            return
        self.turn.edited += files
        record = work.files_record(files)
        if next(reversed(self.turn.messages.values()), {}).get("content") != record:
            self._note(call, Work.EDIT, record)

    def reported(self, report: str, task: str = "") -> None:
        if record := work.report_record(report):
            self._note(digest(record, 6), Work.REPORT, f"{task}\n{record}".lstrip())

    def planned(self, steps: Iterable[tuple[str, str]]) -> None:
        """Takes the agent's whole list of steps, each with its status."""
        left = [work.clipped(step, 120) for step, status in steps if status in ("pending", "in_progress")]
        self.turn.todo = "\n".join(["Left to do:", *left]) if left else "Nothing is left to do."

    def called(self, call: str, tool: str, arguments: object, *, is_error: bool) -> None:
        """Keeps a call on memory itself, which a forget or a rewind must be able to follow."""
        if tool == "Bash" or is_memory_tool(tool):
            block = {"type": "toolCall", "id": call, "name": tool, "arguments": arguments}
            self._add(self.turn.message("assistant", f"{call}:call", [block], self.at))
            result = {"toolCallId": call, "toolName": tool, "isError": is_error}
            self._add(self.turn.message("toolResult", f"{call}:result", "", self.at, **result))

    def messages(self, since: int = 0, *, is_running: bool = False) -> list[Message]:
        """Lists the turns that stand, from a position on. Each that has ended closes with its sum."""
        return [
            message
            for turn in self.turns
            if turn.position >= since and not turn.is_withdrawn and not _is_bare_command(turn, is_running)
            for message in (turn.messages.values() if is_running and turn is self.latest else turn.closed())
        ]

    def withdrawn(self) -> list[str]:
        turns = (turn for turn in self.turns if turn.is_withdrawn)
        return [message["idempotencyKey"] for turn in turns for message in turn.closed()]

    def _note(self, name: str, kind: Work, record: str) -> None:
        self._add(self.turn.record(name, kind, record, self.at))

    def _say(self, message: Message) -> None:
        """A turn's first message names its branch, and so does any after a switch."""
        if self.branch and self.branch != self.turn.branch:
            self.turn.branch = self.branch
            message["content"] = [message["content"], {"type": "checkout", "branch": self.branch}]
        self._add(message)

    def _add(self, message: Message) -> None:
        self.turn.messages.setdefault(message["idempotencyKey"], message)


def typed_words(prompt: str) -> str:
    """Drops an editor's context, and sets a paste off as a quotation, which never passes for the owner's."""
    prompt = _EDITOR_CONTEXT.sub("", _CLIENTS_NOTE.sub("", prompt))
    return _PASTE.sub(lambda paste: "\n> " + paste[1].replace("\n", "\n> ") + "\n", prompt).strip()


def is_plan(prompt: str) -> bool:
    """Whether the client has handed the assistant's own plan back as a prompt."""
    return prompt.startswith(_PLAN)


def plan_title(prompt: str) -> str:
    heading = re.search(r"^#+ (?:Plan: )?(.+)", prompt, re.MULTILINE) if is_plan(prompt) else None
    return f"{heading[1].strip()}." if heading else ""


def _notice(prompt: str) -> str:
    return work.report_record("\n".join(text for _, text in _NOTIFICATION.findall(prompt)) or prompt)


def _is_bare_command(turn: Turn, is_running: bool) -> bool:
    """Such as /status, which steers the client and never reaches the model."""
    if is_running or len(turn.messages) != 1:
        return False
    [message] = turn.messages.values()
    return bool(re.fullmatch(r"/[\w:-]+", "".join(texts_in(message["content"]))))
