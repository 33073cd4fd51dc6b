"""Stored summaries: reading what is new, writing the next ones, and keeping them in the index."""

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

RETELLING_PRIOR = -0.3  # the messages themselves should rank above an account of them


class Update:
    """All that the next summaries are made from, so that making them needs no transaction."""

    def __init__(self, store: Store, chat: Chat, audience: str, cut: int | None) -> None:
        """Without a `cut`, it stays where it is."""
        self.store, self.chat, self.audience = store, chat, audience
        with store.reading():
            latest, self._revision = chat.summaries().first(), _revision(chat)
            self._read_up_to = latest.last_message_id if latest else 0
            self._unread = list(chat.messages().where(Message.id > self._read_up_to))
            audiences = [
                audience,
                *(each.audience for each in self._unread),
            ]  # the first gets the model's time
            self.previous = {name: chat.summary_for(name) for name in dict.fromkeys(audiences)}
        self.first_kept_at = cut or (latest.first_kept_at if latest else 0)
        self.is_needless = not (cut or self._unread)

    def summarise(self, writer: Writer) -> list[Summary]:
        """Make one unsaved row for each audience, from that audience's messages alone."""
        rows = []
        for audience, previous in self.previous.items():
            new = utterances(self.chat.session, [each for each in self._unread if each.audience == audience])
            row = Summary(**vars(writer.write(previous.text if previous else "", new)))
            row.session_id, row.reset_at, row.audience = self.chat.session.id, self.chat.began, audience
            row.at, row.first_kept_at = self.store.now(), self.first_kept_at
            row.last_message_id = max((each.id for each in self._unread), default=self._read_up_to)
            rows.append(row)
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
        delete(store, old)
        update = Update(store, chat, old[0].audience, old[0].first_kept_at)
        update.save(update.summarise(Writer(budget, Deadline(0))))


def delete(store: Store, summaries: list[Summary]) -> None:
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
    drafts = [
        Draft(
            text[start:end], scope, "assistant", at=summary.at, prior=RETELLING_PRIOR, summary_id=summary.id
        )
        for text in own
        for start, end in split_spans(text)
    ]
    passages.replace_source(store, f"summary:{summary.id}", drafts, summary.session_id)
