"""Conversations held outside OpenClaw, in the shape that recording takes.

A hook and an import both come through here, so a turn that arrives by both is one row.
"""

import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any, Literal

CodingClient = Literal["claude-code", "codex"]

# What the coding clients put in a prompt's place when no person typed one.
_MACHINE_MADE = re.compile(
    r"\s*<(?:task-notification|system-reminder|teammate-message|command-(?:name|message)|local-command-\w+"
    r"|bash-std\w+|environment_context|subagent_notification|turn_aborted|hook_prompt)\b"
)


def is_machine_made(prompt: str) -> bool:
    return bool(_MACHINE_MADE.match(prompt))


def client_message(
    role: str, text: str, at: int | None, turn_id: str | None, *, by_machine: bool = False
) -> dict[str, Any]:
    """Makes a prompt or a reply into a host's message. One turn may hold several of each."""
    message: dict[str, Any] = {"role": role, "content": text, "timestamp": at}
    if turn_id:
        message["idempotencyKey"] = f"{turn_id}:{role}:{digest(text.strip(), 8)}"
    if role == "user" and (by_machine or is_machine_made(text)):
        message["provenance"] = {"kind": "internal_system"}
    elif role == "user":
        message["__openclaw"] = {"senderIsOwner": True}
    return message


def digest(text: str, size: int) -> str:
    return blake2b(text.encode("utf-8", "replace"), digest_size=size).hexdigest()


def texts_in(content: object) -> Iterator[str]:
    """Yields the text of a message's content, which is a string or a list of typed blocks."""
    for block in content if isinstance(content, list) else [content]:
        match block:
            case str(text) | {"type": "text" | "Text" | "input_text" | "output_text", "text": str(text)}:
                yield text
