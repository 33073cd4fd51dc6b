"""The events that a coding client sends to its hooks, and the answer that it takes."""

import json
from typing import Annotated, Any

import msgspec

from engine.clients.sessions import CodingClient, is_machine_made
from engine.clients.work import error_lines
from engine.errors import InputError
from engine.recall.size_limit import SizeLimit

Client = Annotated[CodingClient, "The coding client."]

SESSION_START, PROMPT, STOP, SESSION_END = "SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"
INTERRUPT, SUBAGENT_START = "Interrupt", "SubagentStart"
TOOL_USED, TOOL_FAILED = "PostToolUse", "PostToolUseFailure"
_COMMON = (SESSION_START, PROMPT, STOP, SESSION_END, SUBAGENT_START, TOOL_USED)
EVENTS = {"claude-code": (*_COMMON, TOOL_FAILED, INTERRUPT), "codex": _COMMON}
MACHINE_SOURCES = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")
# Past these, a client cuts the text and writes the whole to a file that `forget` cannot reach.
CONTEXT_LIMITS = {"claude-code": SizeLimit(20_000, "utf-16-le"), "codex": SizeLimit(10_000, "utf-8")}


class HookEvent(msgspec.Struct):
    """The fields that matter of both clients' events."""

    hook_event_name: str
    session_id: str = ""
    cwd: str = ""  # another editor that runs Claude Code's hooks may give none
    transcript_path: str | None = None
    source: str | None = None  # why a session started, or who made a prompt
    reason: str | None = None  # for an interruption
    prompt: str | None = None
    last_assistant_message: str | None = None
    prompt_id: str | None = None  # Claude Code's name for the turn
    turn_id: str | None = None  # and Codex's
    agent_id: str | None = None  # set within a subagent
    tool_input: Any = None
    error: str | None = None  # a command's output, if it may have failed

    @classmethod
    def parse(cls, text: str) -> "HookEvent":
        try:
            return msgspec.convert(json.loads(text), cls)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not a hook's event: {error}") from None

    @property
    def by_machine(self) -> bool:
        return bool(self.agent_id) or self.source in MACHINE_SOURCES or is_machine_made(self.prompt or "")

    @property
    def starts(self) -> str | None:
        """Says why a session starts, if the event is that."""
        return self.source if self.hook_event_name == SESSION_START else None

    @property
    def errors(self) -> str:
        """The lines that name why a command failed. Codex gives no exit status to say that it did."""
        command = self.tool_input.get("command") if isinstance(self.tool_input, dict) else ""
        status = 1 if self.hook_event_name == TOOL_FAILED else 0 if self.prompt_id else None
        return "\n".join(error_lines(str(command), status, self.error or ""))

    @property
    def may_have_withdrawn(self) -> bool:
        """Whether the client may have dropped turns, and their packets, before its transcript shows it."""
        return self.starts == "resume" or (
            self.hook_event_name == INTERRUPT and self.reason in ("stop", "rewind")
        )

    def answer(self, context: str) -> str:
        """Wraps text for the model. An empty answer adds nothing."""
        output = {"hookEventName": self.hook_event_name, "additionalContext": context}
        return json.dumps({"hookSpecificOutput": output}) if context else ""
