"""Keeps the profile up to date: each message of the owner's, and each fact, is read once."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from peewee import fn

from engine.access import OWNER
from engine.common.progress import progress
from engine.learn.profile.reader import (
    BY_WORDING,
    FOLLOWS_WITHIN_MS,
    Reader,
    Subject,
    reader_for,
    typed_sentences,
)
from engine.models.classifier import EXAMPLES, read_examples
from engine.models.embedding.embedder import Embedder
from engine.notes.claims import claim_of
from engine.notes.format.statement import CUMULATIVE, category_of, classify
from engine.store.database import Store, read_state, write_state
from engine.store.models import Message, ProfileRow
from engine.text.fingerprints import fingerprint
from engine.text.noise import strip_noise
from engine.text.terms import terms

_CURSORS = "profile_read"  # for each reader, the id of the last message that it read
_BATCH, _LONGEST_FACT = 25, 300
_SUBJECT_OF_CATEGORY = {"profile": Subject.IDENTITY, "preference": Subject.PREFERENCE}
_SUBJECT_OF_CATEGORY |= {"pattern": Subject.DECISION, "case": Subject.LESSON}
_ENDS_FROM = 0.5
_COMMON_FROM = 4  # a word in this many examples is too common to name an order


class ProfileRun(NamedTuple):
    read: int
    pending: int
    by_meaning: bool


def update_profile(store: Store, embedder: Embedder, should_stop: Callable[[], bool]) -> ProfileRun:
    """Reads what is new. What was read while there was no model, the model reads again."""
    cursors: dict[str, int] = read_state(store, _CURSORS, {})
    by_model = {name: cursor for name, cursor in cursors.items() if name != BY_WORDING}
    if by_model and not _unread(store, max(by_model.values())):
        return ProfileRun(0, 0, by_meaning=True)  # without loading the model
    reader = reader_for(embedder)
    by_meaning = reader.model is not None
    if by_meaning and reader.name not in cursors:
        with store.writing():
            ProfileRow.delete().where(ProfileRow.fact_id.is_null(False)).execute()
            write_state(store, _CURSORS, cursors := {reader.name: 0})
    cursors.setdefault(reader.name, 0)
    if not by_meaning:
        cursors[reader.name] = max(cursors.values())
    read = 0
    with progress("Reading for the profile", _unread(store, cursors[reader.name])) as advance:
        while count := _read_facts(store, reader) + _read_messages(store, reader, cursors):
            read += count
            advance(count)
            if should_stop():
                break
    return ProfileRun(read, _unread(store, cursors[reader.name]), by_meaning)


def read_briefly(store: Store, embedder: Embedder, seconds: float) -> ProfileRun:
    deadline = time.monotonic() + seconds
    return update_profile(store, embedder, lambda: time.monotonic() > deadline)


def _unread(store: Store, after: int) -> int:
    return int(store.query("profile/count_unread", after=after)[0][0])


def _read_messages(store: Store, reader: Reader, cursors: dict[str, int]) -> int:
    with store.reading():
        newest = Message.select(fn.max(Message.id)).scalar() or 0
        after = cursors[reader.name]
        rows = store.query("profile/unread_messages", after=after, pause=FOLLOWS_WITHIN_MS, limit=_BATCH)
    if not rows:
        return 0
    said = [(message_id, strip_noise(text), *rest) for message_id, text, *rest in rows]
    taken_back = [before for _, text, _, before, _ in said if before and reader.takes_back(text)]
    statements = [
        {"message_id": message_id, "subject": subject.value, "fingerprint": fingerprint(words), "text": words}
        for message_id, text, audience, _, before in said
        if message_id not in taken_back and not reader.announces_text(strip_noise(before or ""))
        for words, subject in reader.lasting_statements(text)
        if audience == OWNER or subject is Subject.ORDER  # a project has rules, and no profile
    ]
    cursors[reader.name] = rows[-1][0] if len(rows) == _BATCH else newest
    with store.writing():
        ProfileRow.delete().where(ProfileRow.message_id.in_([row[0] for row in rows] + taken_back)).execute()
        store.run_each("profile/add_statement", statements)
    ended = []
    for message_id, text, *_ in said:
        orders = dict(store.query("profile/orders_before", message_id=message_id))
        texts = set(_ended_by(reader, text, list(orders.values())))
        ended += [row_id for row_id, order in orders.items() if order in texts]
    with store.writing():
        ProfileRow.delete().where(ProfileRow.id.in_(ended)).execute()
        write_state(store, _CURSORS, cursors)
    return len(rows)


def _read_facts(store: Store, reader: Reader) -> int:
    rows = store.query("profile/unread_facts", limit=_BATCH)
    facts = [
        {"fact_id": id, "text": text, "fingerprint": fingerprint(text)} | _filed(reader, text, *rest)
        for id, *rest, text in rows
    ]
    if facts:
        with store.writing():
            store.run_each("profile/add_fact", facts)
    return len(facts)


def _filed(reader: Reader, text: str, category: str, is_distilled: bool) -> dict[str, str | None]:
    """Gives a fact its subject, and a better category if that was only guessed from its wording."""
    subject = reader.subject_of(text) if (is_short := len(text) <= _LONGEST_FACT) else None
    is_guess = not is_distilled and category == classify(text)
    if is_guess and subject and reader.model and category not in CUMULATIVE:
        category = category_of(subject)
    if is_short and not (subject or is_guess):
        subject = _SUBJECT_OF_CATEGORY.get(category)
    may_be_agents = subject in (Subject.DECISION, Subject.LESSON) and not is_distilled
    return {"category": category, "subject": None if may_be_agents else subject}


def _ended_by(reader: Reader, message: str, orders: Sequence[str]) -> Iterator[str]:
    """Yields the orders that have at least a third of what such a sentence names, and the most of it."""
    for sentence in typed_sentences(message) if orders else ():
        words = set(terms(sentence))
        named = words - _common_terms() or words
        shared = {order: len(named & claim_of(order).keywords) for order in orders if sentence not in order}
        most = max(shared.values(), default=0)
        if most and 3 * most >= len(named) and reader.chances("endings", sentence)["ends"] >= _ENDS_FROM:
            yield from (order for order, count in shared.items() if count == most)


@cache
def _common_terms() -> set[str]:
    examples = read_examples(EXAMPLES / "endings.tsv")
    counts = Counter(term for example in examples for term in set(terms(example.text)))
    return {term for term, count in counts.items() if count >= _COMMON_FROM}
