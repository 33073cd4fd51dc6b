"""A chat, which is a session between two resets, read as compaction needs it."""

from dataclasses import dataclass, replace
from typing import Any

from engine.chats.copies import held_by
from engine.chats.projection import reset_before, spoken_text, tool_calls
from engine.chats.summary.local import Remark
from engine.chats.summary.outline import Source
from engine.common.tool_names import is_memory_tool
from engine.store.database import Store
from engine.store.models import Message, Reset, Session, Summary
from engine.text.attribution import Voice, stretches
from engine.text.names import plain_name

END_OF_TIME = 1 << 62


@dataclass(frozen=True)
class Chat:
    """Its methods need an open transaction."""

    session: Session
    began: int

    @classmethod
    def current(cls, store: Store, session: Session) -> "Chat":
        return cls(session, reset_before(store, session.id, END_OF_TIME))

    @classmethod
    def of(cls, summary: Summary) -> "Chat":
        return cls(Session.get_by_id(summary.session_id), summary.reset_at)

    def messages(self, audience: str | None = None) -> Any:
        """A query for its messages in order: everyone's, or one audience's."""
        later = Reset.select().where(Reset.session_id == self.session.id, Reset.at > self.began)
        ended = min((reset.at for reset in later), default=END_OF_TIME)
        query = Message.select().where(held_by(self.session), Message.at >= self.began, Message.at < ended)
        return (query.filter(audience=audience) if audience else query).order_by(Message.at, Message.id)

    def summaries(self) -> Any:
        """A query for its summaries, newest first."""
        query = Summary.select().where(Summary.session_id == self.session.id, Summary.reset_at == self.began)
        return query.order_by(Summary.id.desc())

    def summary_for(self, audience: str) -> Summary | None:
        return next(iter(self.summaries().filter(audience=audience).limit(1)), None)


def utterances(session: Session, messages: list[Message]) -> list[Remark]:
    spoken = (each for message in messages if not message.noise for each in _remarks(session, message))
    return [utterance for utterance in spoken if utterance.text or utterance.calls]


def _remarks(session: Session, message: Message) -> list[Remark]:
    name = message.speaker or ""
    if message.role == "toolResult":
        text = "" if is_memory_tool(name) else message.text
        return [Remark(Source(message.id, "tool", name), text, is_error=bool(message.is_error))]
    text = spoken_text(session, message)
    if message.role == "user":
        label, name = ("guest", plain_name(name)) if message.origin == "person" else ("user", name)
        return _by_voice(Source(message.id, label, name), text)
    calls = (f"{tool} {arguments}" for tool, arguments in tool_calls(message) if not is_memory_tool(tool))
    return [Remark(Source(message.id, "assistant", name), text, "\n".join(calls))]


def _by_voice(sender: Source, text: str) -> list[Remark]:
    """What a person forwarded or quoted is a remark apart, under its own label."""
    remarks: list[Remark] = []
    for voice, start, end, author in stretches(text):
        if voice is Voice.OWN:
            remarks.append(Remark(sender, text[start:end]))
        elif voice is Voice.REPLIED_TO and remarks:
            remarks[-1] = replace(remarks[-1], reply_mark=text[start:end].strip())
        else:
            label = "forwarded" if voice is Voice.FORWARDED else "quoted"
            remarks.append(Remark(Source(sender.message_id, label, author), text[start:end]))
    return remarks
