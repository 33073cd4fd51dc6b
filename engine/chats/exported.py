"""A stored message as a line of a transcript, which records again as the same row."""

import json
from typing import Annotated, Any, Literal

import msgspec

from engine.errors import InputError
from engine.store.models import Message

_KEY = "__moon"


class _Decided(msgspec.Struct):
    """What was decided when the message was first recorded, from facts that are not stored."""

    identity: Annotated[bytes, msgspec.Meta(min_length=16, max_length=16)]
    audience: str
    origin: Literal["owner", "person", "assistant", "tool"]
    noise: bool
    forgotten: bool


def as_host_message(message: Message) -> dict[str, Any]:
    text = [{"type": "text", "text": message.text}] if message.text else []
    decided = msgspec.convert(message, _Decided, from_attributes=True, strict=False)
    is_result = message.role == "toolResult"
    fields = {
        "role": message.role,
        "content": text + json.loads(message.blocks or "[]"),
        "timestamp": message.at,
        "toolCallId": message.tool_call_id,
        "toolName": message.speaker if is_result else None,
        "isError": True if message.is_error else None,
        "__openclaw": {"senderName": message.speaker} if message.speaker and not is_result else None,
        _KEY: msgspec.to_builtins(decided),
    }
    return {name: value for name, value in fields.items() if value is not None}


def exported_columns(raw: dict[str, Any]) -> dict[str, Any]:
    """Read the columns that an exported message brings with it. One from the host has none."""
    if _KEY not in raw:
        return {}
    try:
        return msgspec.structs.asdict(msgspec.convert(raw[_KEY], _Decided))
    except msgspec.ValidationError as error:
        raise InputError(f"the exported message's {_KEY} is damaged: {error}") from None
