"""One of the host's messages, checked and redacted; its tool calls; and a stored one, to record again."""

import json
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

import msgspec

from engine.access import Sender
from engine.common import limits, tool_names
from engine.errors import InputError
from engine.store.database import Store
from engine.store.models import CopiedMessage, Message, Session
from engine.text.attribution import marked_as_forward, marked_as_reply
from engine.text.redact import redact, redact_json, split_private, without_private
from engine.text.unicode import storable

_HEARTBEAT_OPENINGS = ("[OpenClaw heartbeat poll]", "Read HEARTBEAT.md if it exists")
_BULKY_KEYS = {"data", "thinkingSignature", "thoughtSignature", "partialArgs", "partialJson"}
_LAST_TIME = 32_503_680_000_000  # the year 3000
_FIRST_MILLISECOND_TIME = 100_000_000_000  # 1973; anything smaller counts seconds
_KEY = "__moon"
_PROGRAMS = ("engine", "moon", "moon-engine")
_SHELL_OPERATORS = set("();<>|&")


@dataclass(frozen=True)
class HostMessage:
    role: str
    at: int | None
    logged_at: int | None  # when the host wrote it to its transcript, if it comes from there
    text: str
    private: str  # what a user marked <private>, which `text` lacks and which is never stored
    secrets: frozenset[str] = field(repr=False)  # what was redacted, to find its repeats; never stored
    blocks: str | None  # JSON: tool calls, thinking, and what is known of an image
    fingerprint: str  # with the session, its identity
    sender: Sender
    speaker: str | None
    tool_call_id: str | None
    is_error: bool
    is_heartbeat: bool
    is_from_host: bool  # written by OpenClaw or another agent, whatever its role says
    is_mid_turn: bool  # typed while the agent worked, so it opens no turn
    exported: dict[str, Any]  # the columns it had, if it comes from our own export

    @classmethod
    def parse(cls, raw: object, event_time: object = None) -> "HostMessage":
        if not isinstance(raw, dict) or not isinstance(raw.get("role"), str):
            raise InputError("a message must be an object with a role")
        role = raw["role"].strip().lower().replace("toolresult", "toolResult")
        content = raw.get("content") or ""
        text, blocks = _split_content(content)
        at = parse_time(raw.get("timestamp") or event_time)
        facts, provenance = _object(raw, "__openclaw"), _object(raw, "provenance")
        public, private = split_private(text) if role == "user" else (text, "")
        is_owner = facts.get("senderIsOwner")
        secrets, logged_at = set[str](), None
        with suppress(InputError):
            logged_at = parse_time(event_time)
        key, channel = _string(raw, "idempotencyKey"), _string(_object(facts, "transport"), "channel")
        return cls(
            role=role,
            at=at,
            logged_at=logged_at,
            private=private,
            text=redact(_with_origin(public, facts), secrets),
            blocks=json.dumps(redact_json(blocks, secrets)) if blocks else None,
            secrets=frozenset(secrets),
            fingerprint=key or json.dumps([role, at, text, blocks], sort_keys=True),
            sender=Sender(_string(facts, "senderId"), channel, is_owner if type(is_owner) is bool else None),
            speaker=_string(raw, "toolName") or _string(facts, "senderName"),
            tool_call_id=_string(raw, "toolCallId"),
            is_error=raw.get("isError") is True,
            is_heartbeat=provenance.get("sourceTool") == "heartbeat" or text.startswith(_HEARTBEAT_OPENINGS),
            is_from_host=provenance.get("kind") in ("internal_system", "inter_session")
            or raw.get("model") in ("gateway-injected", "delivery-mirror"),
            is_mid_turn=raw.get("__moon_mid_turn") is True,
            exported=_exported_columns(raw),
        )

    def identity(self, agent: str, session_name: str) -> bytes:
        if self.exported:
            return bytes(self.exported["identity"])
        return blake2b(json.dumps([agent, session_name, self.fingerprint]).encode(), digest_size=16).digest()


def parse_time(value: object) -> int | None:
    """Milliseconds, from the host's own milliseconds or from ISO 8601, which is UTC unless it says."""
    if value is None:
        return None
    try:
        if isinstance(value, str) and not value.strip().isdigit():
            moment = datetime.fromisoformat(value.strip())
            at = round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
        else:
            number = float(str(value))
            at = round(number if number >= _FIRST_MILLISECOND_TIME else number * 1000)
    except (ValueError, OverflowError):
        at = -1
    if not 0 <= at < _LAST_TIME:
        raise InputError(f"timestamp {value!r:.40} is neither ISO 8601 nor milliseconds since 1970")
    return at


def _split_content(content: object) -> tuple[str, list[dict[str, Any]]]:
    """The text, and the blocks that are not text."""
    parts = [content] if isinstance(content, str) else content
    if not isinstance(parts, list) or not all(isinstance(part, str | dict) for part in parts):
        raise InputError("a message's content must be text or a list of blocks")
    texts, blocks = [], []
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part.get("text"), str):
            texts.append(part["text"])
        else:
            blocks.append({key: value for key, value in part.items() if key not in _BULKY_KEYS})
    limits.require_shallow(blocks, "the message")
    size = sum(map(len, texts)) + sum(len(json.dumps(block, ensure_ascii=False)) for block in blocks)
    limits.require_within(size, limits.MESSAGE_CHARS, "the message")
    return storable("\n".join(texts)), blocks


def _with_origin(text: str, facts: dict[str, Any]) -> str:
    """Writes into the text what the plugin, or the host's own chat page, knew of a forward or a reply."""
    noted = _object(facts, "moon")
    if author := _string(noted, "forwardedFrom"):
        return marked_as_forward(text, author)
    target = _object(noted, "replyTo") or _object(facts, "replyToPreview")
    if quote := _string(target, "text"):
        # Redacted before it is shortened, since half a key would not be recognised.
        return marked_as_reply(text, redact(without_private(quote)), _string(target, "senderLabel") or "")
    return text


def _object(parent: dict[str, Any], key: str) -> dict[str, Any]:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _string(parent: dict[str, Any], key: str) -> str | None:
    value = parent.get(key)
    return storable(str(value)) if isinstance(value, str | int) and value != "" else None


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


def _exported_columns(raw: dict[str, Any]) -> dict[str, Any]:
    """Read the columns that an exported message brings with it. One from the host has none."""
    if _KEY not in raw:
        return {}
    try:
        return msgspec.structs.asdict(msgspec.convert(raw[_KEY], _Decided))
    except msgspec.ValidationError as error:
        raise InputError(f"the exported message's {_KEY} is damaged: {error}") from None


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


def find_original(store: Store, session: Session, message: HostMessage, *, is_event: bool) -> Message | None:
    """The message that would have this one's identity, had it come under its own session's id.

    Two chats may say "ok" at one moment, so a bare message opens a copy only if it has the host's key.
    """
    own = message.identity(session.agent, session.name)
    here = {"session_id": session.id, "agent": session.agent}
    names = store.query("chats/sessions_at", **here, at=message.at, identity=own)
    identities = [message.identity(session.agent, name) for (name,) in names]
    if not identities:
        return None
    original: Message | None = Message.get_or_none(Message.identity.in_(identities), Message.at == message.at)
    if original is None or _copies_in(session).exists():
        return original
    has_key = not message.fingerprint.startswith("[")  # one without is a JSON list of its parts
    has_same_words = original.forgotten or original.text == message.text
    return original if is_event or (has_key and has_same_words) else None


def held_by(session: Session) -> Any:
    """The condition that a message is part of a session's transcript, as its own or as a copy."""
    own, copies = Message.session_id == session.id, _copies_in(session)
    return own | Message.id.in_(copies) if copies.exists() else own


def _copies_in(session: Session) -> Any:
    return CopiedMessage.select(CopiedMessage.message_id).where(CopiedMessage.session_id == session.id)
