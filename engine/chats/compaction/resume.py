"""The unfinished work of the last chat, for someone who asks to carry on in a new one."""

from typing import NamedTuple

from engine.access import Viewer
from engine.chats.compaction.chat import Chat, utterances
from engine.chats.record import find_session
from engine.chats.summary import outline
from engine.chats.summary.local import candidates, rank
from engine.chats.summary.outline import OutlineLine, RemarkKind
from engine.store.database import Store
from engine.store.models import Message, Session, Summary

CHATS_TRIED = 5  # the last few may hold nothing but a greeting
MESSAGES_READ = 400
# Each of the packet's sections, with the kinds of line it takes and how many.
SECTIONS = {
    "Current Goal": ((RemarkKind.REQUEST, RemarkKind.AIM), 4),
    "Standing Orders": ((RemarkKind.INSTRUCTION,), 8),
    "Active Work": ((RemarkKind.PROGRESS, RemarkKind.DECISION, RemarkKind.PROBLEM, RemarkKind.REFERENCE), 5),
    "Open Items": ((RemarkKind.TASK, RemarkKind.INTENTION), 6),
}


class WorkLine(NamedTuple):
    section: str
    ref: str
    at: int
    speaker: str
    text: str


def unfinished_work(store: Store, viewer: Viewer, session_name: str | None) -> list[WorkLine]:
    """Finds the last chat's open work, unless the chat under way has work of its own."""
    with store.reading():
        session = find_session(viewer.agent, session_name) if session_name else None
        if session and _work_of(Chat.current(store, session), viewer.audience):
            return []
        reader = {"agent": viewer.agent, "audience": viewer.audience}
        for session_id, began in store.query("summaries/recent_chats", **reader, limit=CHATS_TRIED):
            if work := _work_of(Chat(Session.get_by_id(session_id), began), viewer.audience):
                return work
    return []


def _work_of(chat: Chat, audience: str) -> list[WorkLine]:
    summary = chat.summary_for(audience)
    unread = chat.messages(audience).where(Message.id > (summary.last_message_id if summary else 0))
    newest = list(unread.order_by(Message.at.desc(), Message.id.desc()).limit(MESSAGES_READ))
    previous = outline.parse(summary.text) if summary else []
    lines = candidates(previous, utterances(chat.session, newest[::-1]))
    ranked = rank([line for line in lines if line.voice != "tool"])  # tool output is never injected unasked
    if not any(line.voice == "user" for line in ranked):
        return []
    work = []
    for section, (kinds, most) in SECTIONS.items():
        chosen = [line for line in ranked if line.kind in kinds][:most]
        work += [_cited(section, line, summary) for line in sorted(chosen, key=lines.index)]
    return work


def _cited(section: str, line: OutlineLine, summary: Summary | None) -> WorkLine:
    if line.source is None and summary:
        return WorkLine(section, f"s{summary.id}", summary.at, "summary", line.text)
    message = Message.get_by_id(line.message_id)
    speaker = line.source.speaker if line.source else message.role
    return WorkLine(section, f"m{message.id}", message.at, speaker, line.text)
