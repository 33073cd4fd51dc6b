"""Stored summaries: reading what is new, writing the next ones, and keeping them in the index."""

import logging
from dataclasses import dataclass

from engine.chats.compaction.chat import Chat, utterances
from engine.chats.compaction.cut import Budget
from engine.chats.summary import outline
from engine.chats.summary.written import Writer
from engine.index import passages
from engine.index.draft import Draft, ScopeKey
from engine.models.llm import Deadline
from engine.store.database import Store
from engine.store.models import IS_FORGOTTEN, Message, Summary
from engine.text.split import split_spans

log = logging.getLogger(__name__)

RETELLING_PRIOR = -0.3  # the messages themselves should rank above an account of them


@dataclass(frozen=True)
class Update:
    """All that the next summaries are made from, so that making them needs no database."""

    chat: Chat
    first_kept_at: int
    previous: dict[str, Summary | None]  # by audience
    read_up_to: int
    unread: list[Message]
    revision: tuple[int, int]

    @classmethod
    def read(cls, chat: Chat, audience: str, first_kept_at: int) -> "Update":
        """Load what is to be summarised. The caller's audience comes first, to get the model's time."""
        latest = chat.summaries().first()
        read_up_to = latest.last_message_id if latest else 0
        unread = list(chat.messages().where(Message.id > read_up_to))
        audiences = dict.fromkeys([audience, *(message.audience for message in unread)])
        previous = {name: chat.summary_for(name) for name in audiences}
        return cls(chat, first_kept_at, previous, read_up_to, unread, _revision(chat))

    def summarise(self, writer: Writer, now: int) -> list[Summary]:
        """Make one unsaved row for each audience, from that audience's messages alone."""
        last_message_id = max((message.id for message in self.unread), default=self.read_up_to)
        rows = []
        for audience, previous in self.previous.items():
            new = utterances(self.chat.session, [m for m in self.unread if m.audience == audience])
            draft = writer.write(previous.text if previous else "", new)
            if draft.fallback:
                log.warning("summarised locally: %s", draft.fallback)
            rows.append(
                Summary(
                    session_id=self.chat.session.id,
                    reset_at=self.chat.began,
                    audience=audience,
                    at=now,
                    first_kept_at=self.first_kept_at,
                    last_message_id=last_message_id,
                    **vars(draft),
                )
            )
        return rows

    def save(self, store: Store, rows: list[Summary]) -> bool:
        """Store the rows, unless another summary or a `forget` came first. Needs `store.writing()`."""
        if _revision(self.chat) != self.revision:
            return False
        for row in rows:
            if previous := self.previous[row.audience]:
                _unindex(store, previous)
            row.save(force_insert=True)
            _index(store, self.chat, row)
        return True


def _revision(chat: Chat) -> tuple[int, int]:
    """Identify what a summary is written from: the newest summary, and how much has been taken out."""
    latest, changed = chat.summaries().first(), chat.messages().where(IS_FORGOTTEN | (Message.noise != 0))
    return latest.id if latest else 0, sum(each.forgotten + each.cuts + each.noise for each in changed)


def rewrite(store: Store, chat: Chat, budget: Budget) -> None:
    """Replace a chat's summaries with local ones made from its messages as they now are.

    For after a message is blanked: the cut stays where it is. Needs `store.writing()`.
    """
    old = list(chat.summaries())
    if not old:
        return
    for summary in old:
        _unindex(store, summary)
        summary.delete_instance()
    update = Update.read(chat, old[0].audience, old[0].first_kept_at)
    update.save(store, update.summarise(Writer(budget, Deadline(0)), store.now()))


def rebuild_index(store: Store) -> None:
    """Index the newest summary of each chat and audience. Needs `store.writing()`."""
    newest = {
        (row.session_id, row.reset_at, row.audience): row for row in Summary.select().order_by(Summary.id)
    }
    for summary in newest.values():
        _index(store, Chat.of(summary), summary)


def _index(store: Store, chat: Chat, summary: Summary) -> None:
    """Index a summary's own words. The lines that it quotes are indexed already, as their messages."""
    scope = ScopeKey(chat.session.agent, "", summary.audience, "chat")
    drafts = [
        Draft(
            line.text[start:end],
            scope,
            "assistant",
            at=summary.at,
            prior=RETELLING_PRIOR,
            summary_id=summary.id,
        )
        for line in outline.parse(summary.text)
        if line.source is None
        for start, end in split_spans(line.text)
    ]
    passages.replace_source(store, f"summary:{summary.id}", drafts, chat.session.id)


def _unindex(store: Store, summary: Summary) -> None:
    passages.replace_source(store, f"summary:{summary.id}", [])
