from dataclasses import dataclass
from typing import Annotated

from engine.browse.chats import chat_name
from engine.browse.conversation import LEAD_MESSAGES, ShownMessage, as_shown, behind, readable, stretch_from
from engine.context import Context
from engine.errors import NotFound
from engine.refs import RefKind, id_in
from engine.registry import command
from engine.report import Result
from engine.sessions.copies import held_by
from engine.store.models import Message, Session
from engine.store.summary_models import Summary


@dataclass
class Conversation(Result):
    chat: str  # its name
    session_id: str
    summary: str | None
    messages: list[ShownMessage]
    earlier: str | None  # the `start` of the page before
    later: str | None


@command("Recall", only="rpc")
def conversation(
    context: Context,
    ref: Annotated[str, "A message, to read around it, or a summary, to read the messages behind it."],
    *,
    start: Annotated[str | None, "The message at which the page starts."] = None,
) -> Conversation:
    """Read a page of a conversation, in any of the agent's chats."""
    with context.store.reading():
        summary = Summary.get_or_none(Summary.id == id_in(ref, RefKind.SUMMARY))
        message = readable(Message.id == id_in(ref, RefKind.MESSAGE)).first()
        found = summary or message
        session = found and Session.get_or_none(id=found.session_id, agent=context.agent)
        if not session:
            raise NotFound(f"{ref:.40} names no message or summary in memory")
        messages = behind(summary) if summary else readable(held_by(session))
        first = messages.where(Message.id == id_in(start, RefKind.MESSAGE)).first() if start else None
        shown, earlier, later = stretch_from(messages, first or message, 0 if first else LEAD_MESSAGES)
        return Conversation(
            chat_name(session.key),
            session.name,
            summary.text if summary else None,
            [as_shown(context.store, session, each) for each in shown],
            earlier,
            later,
        )
