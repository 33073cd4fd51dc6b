"""A chat, which is a session between two resets, and its stored summaries."""

from dataclasses import dataclass, replace
from typing import Any

from engine.chats.compaction.cut import Budget
from engine.chats.message import held_by
from engine.chats.projection import reset_before, spoken_text, tool_calls
from engine.chats.summary import outline
from engine.chats.summary.local import Speech
from engine.chats.summary.outline import Source
from engine.chats.summary.written import Writer
from engine.common.tool_names import is_memory_tool
from engine.index import passages
from engine.index.draft import Draft, ScopeKey
from engine.models.llm import Deadline
from engine.store.database import Store
from engine.store.models import IS_FORGOTTEN, Message, Reset, Session, Summary
from engine.text.attribution import Voice, plain_name, stretches
from engine.text.split import split_spans

END_OF_TIME = 1 << 62
RETELLING_PRIOR = -0.3  # the messages themselves should rank above an account of them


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


def utterances(session: Session, messages: list[Message]) -> list[Speech]:
    spoken = (each for message in messages if not message.noise for each in _remarks(session, message))
    return [utterance for utterance in spoken if utterance.text or utterance.calls]


def _remarks(session: Session, message: Message) -> list[Speech]:
    name = message.speaker or ""
    if message.role == "toolResult":
        text = "" if is_memory_tool(name) else message.text
        return [Speech(Source(message.id, "tool", name), text, is_error=bool(message.is_error))]
    text = spoken_text(session, message)
    if message.role == "user":
        label, name = ("guest", plain_name(name)) if message.origin == "person" else ("user", name)
        return _by_voice(Source(message.id, label, name), text)
    calls = (f"{tool} {arguments}" for tool, arguments in tool_calls(message) if not is_memory_tool(tool))
    return [Speech(Source(message.id, "assistant", name), text, "\n".join(calls))]


def _by_voice(sender: Source, text: str) -> list[Speech]:
    """What a person forwarded or quoted is a remark apart, under its own label."""
    remarks: list[Speech] = []
    for voice, start, end, author in stretches(text):
        if voice is Voice.OWN:
            remarks.append(Speech(sender, text[start:end]))
        elif voice is Voice.REPLIED_TO and remarks:
            remarks[-1] = replace(remarks[-1], reply_mark=text[start:end].strip())
        else:
            label = "forwarded" if voice is Voice.FORWARDED else "quoted"
            remarks.append(Speech(Source(sender.message_id, label, author), text[start:end]))
    return remarks


class Update:
    """All that the next summaries are made from, so that making them needs no transaction."""

    def __init__(self, store: Store, chat: Chat, audience: str, cut: int | None) -> None:
        """Without a `cut`, it stays where it is."""
        self.store, self.chat, self.audience = store, chat, audience
        with store.reading():
            latest, self._revision = chat.summaries().first(), _revision(chat)
            self._read_up_to = latest.last_message_id if latest else 0
            self._unread = list(chat.messages().where(Message.id > self._read_up_to))
            audiences = [audience, *(it.audience for it in self._unread)]  # the first gets the model's time
            self.previous = {name: chat.summary_for(name) for name in dict.fromkeys(audiences)}
        self.first_kept_at = cut or (latest.first_kept_at if latest else 0)
        self.is_needless = not (cut or self._unread)

    def summarise(self, writer: Writer) -> list[Summary]:
        """Make one unsaved row for each audience, from that audience's messages alone."""
        rows, last = [], max((each.id for each in self._unread), default=self._read_up_to)
        for audience, previous in self.previous.items():
            new = utterances(self.chat.session, [each for each in self._unread if each.audience == audience])
            written = writer.write(previous.text if previous else "", new)
            place = {"session_id": self.chat.session.id, "reset_at": self.chat.began, "audience": audience}
            span = {"first_kept_at": self.first_kept_at, "last_message_id": last, "at": self.store.now()}
            rows.append(Summary(**vars(written), **place, **span))
        return rows

    def save(self, rows: list[Summary]) -> bool:
        """Store the rows, unless another summary or a `forget` came first. Needs `store.writing()`."""
        if _revision(self.chat) != self._revision:
            return False
        for row in rows:
            if previous := self.previous[row.audience]:
                passages.replace_source(self.store, f"summary:{previous.id}", [])
            row.save(force_insert=True)
            _index(self.store, row)
        return True


def _revision(chat: Chat) -> tuple[int, int]:
    """Identify what a summary is written from: the newest summary, and how much has been taken out."""
    latest, changed = chat.summaries().first(), chat.messages().where(IS_FORGOTTEN | (Message.noise != 0))
    return latest.id if latest else 0, sum(each.forgotten + each.cuts + each.noise for each in changed)


def rewrite(store: Store, chat: Chat, budget: Budget) -> None:
    """Replace a chat's summaries with local ones made from its messages as they now are.

    For after a message is blanked: the cut stays where it is. Needs `store.writing()`.
    """
    if old := list(chat.summaries()):
        delete_summaries(store, old)
        update = Update(store, chat, old[0].audience, old[0].first_kept_at)
        update.save(update.summarise(Writer(budget, Deadline(0))))


def delete_summaries(store: Store, summaries: list[Summary]) -> None:
    for summary in summaries:
        passages.replace_source(store, f"summary:{summary.id}", [])
        summary.delete_instance()


def rebuild_index(store: Store) -> None:
    """Index the newest summary of each chat and audience. Needs `store.writing()`."""
    rows = Summary.select().order_by(Summary.id)
    for summary in {(row.session_id, row.reset_at, row.audience): row for row in rows}.values():
        _index(store, summary)


def _index(store: Store, summary: Summary) -> None:
    """Index a summary's own words. The lines that it quotes are indexed already, as their messages."""
    scope = ScopeKey(Chat.of(summary).session.agent, "", summary.audience, "chat")
    own = (line.text for line in outline.parse(summary.text) if line.source is None)
    retold = Draft("", scope, "assistant", at=summary.at, prior=RETELLING_PRIOR, summary_id=summary.id)
    drafts = [replace(retold, text=text[start:end]) for text in own for start, end in split_spans(text)]
    passages.replace_source(store, f"summary:{summary.id}", drafts, summary.session_id)
