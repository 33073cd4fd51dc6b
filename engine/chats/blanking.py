"""Taking the words out of stored messages, and out of any copy of them that is recorded later.

A blanked message keeps its row and its identity, so no transcript brings it back. Every function needs
`store.writing()`.
"""

import json
import re
from collections.abc import Sequence

import msgspec

from engine.access import OWNER, PROJECT
from engine.chats.message import HostMessage, calls_in
from engine.chats.projection import project
from engine.index.passages import remove_messages
from engine.store.database import Store
from engine.store.models import Forget, Message, Session
from engine.text.edits import Edit, edited, text_digest

_CLOCK_SLACK_MS = 5_000  # between the host's timestamps and ours
_TOKEN = re.compile(r"\b[0-9a-f]{12}\b")
_RECEIPT_CHARS = 10_000


class MessageCut(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a forget took from one message."""

    identity: bytes
    session: str  # the host's id of it
    at: int
    digest: str  # of the message as it was
    edits: tuple[Edit, ...] | None = None  # None blanks it
    clears_blocks: bool = False  # its thinking, attachments and tool arguments


def message_digest(message: Message) -> str:
    return text_digest(f"{message.role}\n{message.text}\n{message.blocks}")


def cut_messages(store: Store, forget: str, cuts: Sequence[MessageCut]) -> list[int]:
    """Cut the stored messages, and note the cuts for those yet to arrive."""
    due = []
    for cut in cuts:
        spelt = msgspec.json.encode(cut).decode()
        store.query("forget/add_tombstone", forget=forget, identity=cut.identity, at=cut.at, cut=spelt)
        row = Message.get_or_none(identity=cut.identity, forgotten=0)
        if row and (cut.edits is None or message_digest(row) == cut.digest):  # else it was cut already
            due.append((row, cut))
    remove_messages(store, [row.id for row, _ in due])
    for row, cut in due:
        _cut(row, cut)
        if not row.forgotten:
            project(store, Session.get_by_id(row.session_id), [row])
    return [row.id for row, _ in due]


def apply_tombstones(store: Store, session: Session, arrived: HostMessage, stored: Message) -> Message:
    """Cut from a newly stored message what a forget took from it, or from its original, in the past."""
    for cut_json, forgotten_at in store.query("forget/tombstones_of", identity=stored.identity, at=stored.at):
        cut = msgspec.json.decode(cut_json, type=MessageCut)
        is_older_twin = stored.at < forgotten_at and message_digest(stored) == cut.digest
        if is_older_twin or arrived.identity(session.agent, cut.session) == cut.identity:
            _cut(stored, cut)
    return stored


def without_forgotten(store: Store, session: Session, added: Sequence[Message]) -> list[Message]:
    """Blank the new turns in which a forget ran, and give the messages left to index."""
    if blanked := _turns_that_forgot(store, session, added) if added else set():
        remove_messages(store, sorted(blanked))
        store.query("forget/blank_messages", ids=sorted(blanked))
    return [message for message in added if message.id not in blanked and not message.forgotten]


def _cut(message: Message, cut: MessageCut) -> None:
    if cut.edits is None or message_digest(message) != cut.digest:
        message.text, message.blocks, message.speaker, message.forgotten = "", None, None, 1
    else:
        message.text = edited(message.text, cut.edits)
        message.cuts += 1
        if cut.clears_blocks:
            calls = [{"type": "toolCall", "id": it.id, "name": it.tool} for it in calls_in(message.blocks)]
            message.blocks = json.dumps([call | {"arguments": {}} for call in calls]) if calls else None
    message.save(only=[Message.text, Message.blocks, Message.speaker, Message.forgotten, Message.cuts])


def _turns_that_forgot(store: Store, session: Session, added: Sequence[Message]) -> set[int]:
    """Find the turns in which a forget ran. They are recorded after it, and they name what it erased."""
    blanked: set[int] = set()
    for message in (each for each in added if "forget" in (each.blocks or "")):
        if _ran_a_forget(turn := _turn_around(store, session, message)):
            blanked.update(each.id for each in turn)
    first = added[0]
    if first.role != "user" and store.query("forget/any_forget"):  # the rest of a turn that began earlier
        turn = _turn_around(store, session, first)
        earlier = [each for each in turn if each.id < first.id]
        if (earlier and all(each.forgotten for each in earlier)) or _ran_a_forget(turn):
            blanked.update(each.id for each in turn)
    return blanked


def _turn_around(store: Store, session: Session, message: Message) -> list[Message]:
    rows = store.query("forget/turn_around", session_id=session.id, at=message.at, id=message.id)
    return [Message.get_by_id(id) for (id,) in rows]


def _ran_a_forget(turn: Sequence[Message]) -> bool:
    """Asking is not enough: the call must not have failed, and our own records must bear it out."""
    results = {message.tool_call_id: message for message in turn if message.tool_call_id}
    for message in (each for each in turn if each.audience.startswith((OWNER, PROJECT))):
        for call in (each for each in calls_in(message.blocks) if each.forget_mode == "erase"):
            result = results.get(call.id or "", message)
            period = Forget.at.between(turn[0].at - _CLOCK_SLACK_MS, result.at + _CLOCK_SLACK_MS)
            receipt = Forget.token.in_(_TOKEN.findall(result.text[-_RECEIPT_CHARS:]))
            ref = str(call.arguments.get("ref") or "").lower()
            ran = Forget.select().where(period | receipt)
            if not result.is_error and any((row.ref or "") in ref or not ref for row in ran):
                return True
    return False
