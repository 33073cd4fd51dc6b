"""The events that a coding client sends to its hooks, and the answer that it takes."""

import json
from typing import Annotated, Literal

import msgspec

from engine.errors import InputError
from engine.recall.size_limit import SizeLimit

Client = Annotated[Literal["claude-code", "codex"], "The coding client."]

SESSION_START, PROMPT, STOP = EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")
# Past these, a client cuts the text and writes the whole to a file that `forget` cannot reach.
CONTEXT_LIMITS = {"claude-code": SizeLimit(20_000, "utf-16-le"), "codex": SizeLimit(10_000, "utf-8")}


class HookEvent(msgspec.Struct):
    """The fields that matter of both clients' events."""

    hook_event_name: str
    session_id: str
    cwd: str
    source: str | None = None  # why a session started, or who made a prompt
    prompt: str | None = None
    last_assistant_message: str | None = None
    prompt_id: str | None = None  # Claude Code's name for the turn
    turn_id: str | None = None  # and Codex's
    agent_id: str | None = None  # set within a subagent

    @classmethod
    def parse(cls, text: str) -> "HookEvent":
        try:
            return msgspec.convert(json.loads(text), cls)
        except (ValueError, msgspec.ValidationError) as error:
            raise InputError(f"not a hook's event: {error}") from None

    @property
    def by_machine(self) -> bool:
        return bool(self.agent_id) or self.source not in (None, "user")

    def answer(self, context: str) -> str:
        """Wraps text for the model. An empty answer adds nothing."""
        output = {"hookEventName": self.hook_event_name, "additionalContext": context}
        return json.dumps({"hookSpecificOutput": output}) if context else ""
