"""The profile. Updating it reads each of the owner's messages and facts once; serving it runs no model."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from peewee import fn

from engine.access import OWNER, PROJECT, Viewer
from engine.chats.antecedents import antecedent
from engine.common.progress import progress
from engine.common.refs import Ref
from engine.context import Context
from engine.errors import InputError, NotFound
from engine.learn.profile.reader import BY_WORDING, FOLLOWS_WITHIN_MS, Reader, Subject, reader_for
from engine.models.classifier import shipped
from engine.models.embedding.embedder import Embedder
from engine.notes.claims import Claim, authority, claim_of
from engine.notes.edit.remember import Outcome, remember
from engine.notes.folder import Workspace
from engine.notes.format.statement import CUMULATIVE, Statement, category_of, classify
from engine.notes.replaced import Replacements
from engine.notes.statements import sentences_of, statement_ref
from engine.store.citations import cite
from engine.store.database import Store, read_state, write_state
from engine.store.models import Message, ProfileRow
from engine.text.fingerprints import fingerprint
from engine.text.noise import strip_noise
from engine.text.split import on_one_line

ORDERS_CHARS = 1_000  # older orders are still found by search
_MOST_ORDERS_READ = 100
_SUBJECTS = list(Subject)

# A connection's data_version counts only the others' commits. This thread's connection makes none.
_onlooker = ThreadPoolExecutor(1, "data-version")
_CURSORS = "profile_read"  # for each reader, the id of the last message that it read
_BATCH, _LONGEST_FACT = 25, 300
_SUBJECT_OF_CATEGORY = {"profile": Subject.IDENTITY, "preference": Subject.PREFERENCE}
_SUBJECT_OF_CATEGORY |= {"pattern": Subject.DECISION, "case": Subject.LESSON}


@dataclass(frozen=True)
class ProfileEntry:
    ref: str  # of the statement or the fact, for `expand`, `forget` and `remember --replaces`
    subject: Subject
    text: str
    origin: Literal["chat", "notes"]
    source: str  # a message's session id, or a fact's file and line
    date: date | None  # None for a note that nothing dates
    at: int


def profile_entries(workspace: Workspace, agent: str) -> list[ProfileEntry]:
    """Lists what holds about the owner, by subject, and newest first within each."""
    store = workspace.store
    noted = [
        ProfileEntry(
            f"f{id}", Subject(of), on_one_line(text), "notes", path, at and store.day_of(at), at or 0
        )
        for id, of, text, path, at in workspace.query("profile/noted", agent=agent)
    ]
    said = said_in_chat(workspace, Viewer(agent, workspace.root))
    entries = _not_withdrawn(sorted([*noted, *said], key=lambda entry: -entry.at))
    return sorted(entries, key=lambda entry: _SUBJECTS.index(entry.subject))


def standing_orders(context: Context) -> list[ProfileEntry]:
    """Lists the newest orders that the owner gave in chat, or in the caller's project, oldest first."""
    said = said_in_chat(context.notes, context.viewer, Subject.ORDER, _MOST_ORDERS_READ)
    orders = list(_not_withdrawn(said))
    sizes = accumulate(len(order.text) for order in orders)
    return [order for order, size in zip(orders, sizes, strict=True) if size <= ORDERS_CHARS][::-1]


def accept(context: Context, ref: str) -> Outcome:
    """Makes a fact of an entry that was said in chat, citing its message."""
    wanted, said = Ref.parse(ref), said_in_chat(context.notes, context.viewer)
    named = [entry for entry in said if str(wanted) in (entry.ref, entry.ref.partition(":")[0])]
    if not (wanted and named):
        raise NotFound(f"{ref[:40]} is no entry from chat in the profile; `engine profile` lists them")
    with context.store.reading():
        source = cite(Message.get_by_id(wanted.key))
    text = " ".join(entry.text for entry in named)
    statement = Statement(text, category=category_of(named[0].subject), source=source)
    outcome = remember(context.notes, context.cause("remember", "accepted from the profile"), statement)
    if outcome.ref is None:
        raise InputError(f"{named[0].ref} says too little to stand alone; use `engine remember`")
    return outcome


def entries_by_subject(workspace: Workspace, agent: str) -> dict[Subject, tuple[ProfileEntry, ...]]:
    """Keeps the profile from one page to the next, for as long as nothing can have changed it.

    Call it outside a transaction, whose snapshot could be older than the revision.
    """
    store = workspace.store
    commits = _onlooker.submit(lambda: store.connection.pragma("data_version")).result()
    expired = store.query("profile/count_expired", now=store.now())[0]
    return dict(_grouped(workspace, agent, (commits, expired, store.zone)))


@lru_cache(maxsize=1)
def _grouped(workspace: Workspace, agent: str, _revision: object) -> dict[Subject, tuple[ProfileEntry, ...]]:
    grouped = groupby(profile_entries(workspace, agent), lambda entry: entry.subject)
    return {subject: tuple(entries) for subject, entries in grouped}


def said_in_chat(
    workspace: Workspace, viewer: Viewer, subject: Subject | None = None, limit: int = -1
) -> Iterator[ProfileEntry]:
    """Yields what the owner said where the caller is and has not replaced, newest first."""
    store = workspace.store
    audiences = [OWNER] if viewer.is_owner else [PROJECT + project for project in viewer.projects]
    wanted = {"audiences": audiences, "subject": subject and subject.value, "limit": limit}
    rows = workspace.query("profile/said", agent=viewer.agent, **wanted)
    replacements = Replacements(store, viewer) if rows else None
    for about, quoted, at, session, message_id, message, audience in rows:
        held = replacements.standing(quoted, at, audience, "profile").text if replacements else quoted
        sentences = sentences_of(quoted)
        if not held or (len(sentences) > 1 and held != quoted):
            continue
        # Of a message that is quoted whole, the statement is still one sentence.
        own = max(sentences, key=partial(_chance_of, about)) if len(sentences) > 1 else quoted
        ref = statement_ref(message_id, message, own)
        who = antecedent(store, message_id, quoted) if about == Subject.PEOPLE else None
        text = on_one_line(f"{who or ''} {held}")
        yield ProfileEntry(ref, Subject(about), text, "chat", session, store.day_of(at), at)


def _chance_of(subject: str, sentence: str) -> float:
    return shipped("sentences").classify(None, sentence)[subject]


def _not_withdrawn(newest_first: Iterable[ProfileEntry]) -> Iterator[ProfileEntry]:
    """Leaves out what was said in chat and then plainly withdrawn. Where that is in doubt, both stay."""
    later: dict[str, list[Claim]] = defaultdict(list)
    for entry in newest_first:
        claim = claim_of(entry.text)
        handles = [*filter(None, {claim.wording, claim.withdrawn, claim.setting})]  # such a pair shares one
        if entry.origin == "notes" or not any(authority(claim, new) for h in handles for new in later[h]):
            yield entry
        for handle in handles:
            later[handle].append(claim)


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
        texts = set(reader.orders_ended_by(text, list(orders.values())))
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
