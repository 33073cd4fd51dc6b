"""Tool calls that forget, and those that save a memory."""

import json
import shlex
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any, Literal

from engine.common import tool_names
from engine.text.unicode import storable

_PROGRAMS = ("engine", "moon", "moon-engine")
_SHELL_OPERATORS = set("();<>|&")


@dataclass(frozen=True)
class ToolCall:
    id: str | None
    tool: str
    arguments: dict[str, Any]

    @property
    def name(self) -> str:
        """The tool's name without the plugin or the server that offers it."""
        return tool_names.unqualified(self.tool.rpartition(":")[2])

    @property
    def saved_text(self) -> str | None:
        text = self.arguments.get("text")
        return storable(text) if isinstance(text, str) and self.name in tool_names.SAVING else None

    @property
    def noted_texts(self) -> list[str]:
        """What it writes as a lesson, or into the session's state."""
        names = {tool_names.LESSON: ("text",), tool_names.STATE: ("focus", "next", "blockers", "note")}
        values = (self.arguments.get(name) for name in names.get(self.name, ()))
        texts = (text for value in values for text in (value if isinstance(value, list) else [value]))
        return [storable(text).strip() for text in texts if isinstance(text, str) and text.strip()]

    @property
    def forget_mode(self) -> Literal["preview", "erase"] | None:
        """What it asks of `forget`, through the tool or through a shell. None if it asks nothing."""
        if self.name == tool_names.FORGET:
            return "erase" if self.arguments.get("yes") in (True, "true") else "preview"
        command = self.arguments.get("command") or self.arguments.get("cmd")
        script = command[-1] if command and isinstance(command, list) else command
        runs = _forget_arguments(script) if isinstance(script, str) and "forget" in script else []
        if not runs:
            return None
        return "erase" if any("--yes" in run for run in runs) else "preview"


def calls_in(blocks: str | None) -> tuple[ToolCall, ...]:
    """Read the calls in a stored message's blocks."""
    return tuple(_call(block) for block in json.loads(blocks or "[]") if block.get("type") == "toolCall")


def _call(block: dict[str, Any]) -> ToolCall:
    match block:
        # With tool search on, the host wraps each call in one named tool_call.
        case {"name": "tool_call", "arguments": {"id": str(tool), "args": dict(arguments)}}:
            return ToolCall(block.get("id"), tool, arguments)
        case {"name": str(tool), "arguments": dict(arguments)}:
            return ToolCall(block.get("id"), tool, arguments)
    return ToolCall(block.get("id"), "", {})


def _forget_arguments(script: str) -> list[list[str]]:
    """Find each `engine … forget …` in a shell script. Inside quotes it is one word, and so is not found."""
    lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return []
    starts = (n for n, word in enumerate(words) if PurePosixPath(word).name in _PROGRAMS)
    runs = (list(takewhile(lambda word: not _SHELL_OPERATORS.issuperset(word), words[n:])) for n in starts)
    return [run for run in runs if "forget" in run]
