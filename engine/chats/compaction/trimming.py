"""Shortens an oversized tool result for the model, and keeps the whole."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice

from engine.access import Viewer
from engine.errors import StoreBusy
from engine.store.database import Store
from engine.store.models import Message, Session, TrimmedResult
from engine.text.redact import redact
from engine.text.split import on_one_line
from engine.text.tokens import estimate_tokens


@dataclass(frozen=True)
class Limit:
    tokens: int
    chars: int

    def admits(self, text: str) -> bool:
        return len(text) <= self.chars and estimate_tokens(text) <= self.tokens


DEFAULT_LIMIT = Limit(12_000, 60_000)
TOOL_LIMITS = {
    "read": Limit(6_000, 32_000),
    "web_fetch": Limit(7_000, 35_000),
    "web.fetch": Limit(7_000, 35_000),
    "message/readMessages": Limit(5_000, 28_000),
    "message/searchMessages": Limit(5_000, 28_000),
}
HEAD_SHARE = 0.62
OUTLINE_ITEMS = 20
OUTLINE_ITEM_CHARS = 200
LOCK_WAIT_SECS = 0.2

_REF_IN_MARKER = re.compile(r"`expand (t[0-9a-f]{12})`")


def limit_for(tool: str, max_tokens: int | None, max_chars: int | None) -> Limit:
    usual = TOOL_LIMITS.get(tool, DEFAULT_LIMIT)
    return Limit(max_tokens or usual.tokens, max_chars or usual.chars)


def shorten(tool: str, text: str, limit: Limit, ref: str) -> str:
    """Cut `text` to the limit, leaving a marker that says what is missing and how to get it."""
    if limit.admits(text):
        return text
    advice = f"; `expand {ref}` returns the whole" if ref else ""
    if tool in TOOL_LIMITS and (outline := _json_outline(text, advice)) and limit.admits(outline):
        return outline
    kept = min(limit.chars, len(text))
    while True:
        head = int(kept * HEAD_SHARE)
        marker = f"\n\n[moon: {len(text) - kept:,} of {len(text):,} characters left out{advice}]\n\n"
        shortened = text[:head] + marker + text[len(text) - (kept - head) :]
        if limit.admits(shortened) or kept == 0:
            return shortened
        kept = int(kept * 0.95)  # what a character costs varies along the text


def _json_outline(text: str, advice: str) -> str | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict | list):
        return None
    kind = f"object of {len(value):,} keys" if isinstance(value, dict) else f"array of {len(value):,} items"
    items = ({key: item} for key, item in value.items()) if isinstance(value, dict) else value
    rows = (on_one_line(json.dumps(item, ensure_ascii=False), OUTLINE_ITEM_CHARS) for item in items)
    heading = f"[moon: outline of a JSON {kind}, {len(text):,} characters{advice}]"
    return "\n".join([heading, *islice(rows, OUTLINE_ITEMS)])


def keep_whole(store: Store, viewer: Viewer, tool_call_id: str, text: str) -> str:
    """Store a result that is about to be shortened, and return its ref."""
    readers = {"agent": viewer.agent, "audience": viewer.audience}
    row = readers | {"tool_call_id": tool_call_id, "text": redact(text)}
    ref = "t" + blake2b(json.dumps(row).encode(), digest_size=6).hexdigest()

    def insert() -> None:
        TrimmedResult.insert(ref=ref, at=store.now(), **row).on_conflict_ignore().execute()

    try:
        with store.writing(LOCK_WAIT_SECS):
            insert()
    except StoreBusy:
        store.defer(insert)
    return ref


def restore_trimmed(session: Session, messages: Iterable[Message]) -> None:
    """Move each whole result into its newly recorded message. Needs `store.writing()`."""
    for message in messages:
        refs = _REF_IN_MARKER.findall(message.text) if message.role == "toolResult" else []
        if not refs:
            continue
        waiting = TrimmedResult.select().filter(ref__in=refs[:100], message_id=None, agent=session.agent)
        if whole := waiting.filter(audience=message.audience, tool_call_id=message.tool_call_id).first():
            message.text, whole.text, whole.message_id = whole.text, None, message.id
            message.save(only=[Message.text])
            whole.save()
