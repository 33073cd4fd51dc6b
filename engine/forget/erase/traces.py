"""The engine's own records of what is forgotten: packets, undo data, summaries and whole tool results.

A plan finds those that hold its words. Those that a link leads to are found from the tombstone alone, and so
also in a database that was restored or merged.
"""

from collections import defaultdict
from collections.abc import Iterator

import msgspec
from peewee import chunked

from engine.access import fact_readers
from engine.chats.projection import reset_before
from engine.chats.record import find_session
from engine.common.refs import mentioned_in
from engine.forget.erase.tombstone import Tombstone, file_cuts, message_cut
from engine.forget.find.plan import ForgetPlan
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.page import read_lines
from engine.store.audit import digests_of
from engine.store.database import Store
from engine.store.models import (
    Audit,
    AuditHunk,
    Document,
    Fact,
    Message,
    ServedPacket,
    Session,
    Summary,
    TrimmedResult,
)
from engine.text.edits import text_digest
from engine.text.split import sentences
from engine.text.words import words

_BATCH = 500


def tombstone_of(plan: ForgetPlan, actor: str, ref: str | None) -> Tombstone:
    corpus, erased, target = plan.corpus, plan.erased, plan.target
    cut = {note.fact.id: note.fact.fingerprint for note in erased.notes if note.fact}
    kept = {n.fact.fingerprint for n in corpus.facts.values() if n.fact and not erased.is_gone(n)}
    paths = sorted({note.path for note in erased.notes} | target.files)
    oldest_packet = ServedPacket.select(ServedPacket.at).order_by(ServedPacket.id).first()
    tombstone = Tombstone(
        token=plan.token,
        at=corpus.store.now(),
        actor=actor,
        ref=ref,
        agents=corpus.agents,
        workspace=corpus.workspace.name,
        root=str(corpus.workspace.root),
        messages=[message_cut(message, erased[message]) for message in erased.messages],
        files={text_digest(p): file_cuts(corpus.files[p], erased, p in target.files) for p in paths},
        facts=[*cut.values(), *_deleted_facts(plan)],
        whole_facts=[fingerprint for fingerprint in cut.values() if fingerprint not in kept],
        chats=sorted(set(_summarised_chats(plan))),
        trimmed=list(_trimmed(plan)),
        packets=list(_packets(plan)),
        packets_since=oldest_packet.at if oldest_packet else corpus.store.now(),
        changes=list(_changes(plan)),
    )
    return with_linked_traces(corpus.workspace, tombstone)


def _deleted_facts(plan: ForgetPlan) -> Iterator[str]:
    """Their lines are gone, by a person's hand or with a rewound prompt, and could still come back."""
    corpus, named = plan.corpus, {f"f{id}" for id in plan.target.facts}
    gone = {item.ref for item in plan.erased if plan.erased.is_gone(item)}
    for row in Audit.select().filter(workspace=corpus.workspace.name, action="rewind"):
        named.update(row.refs.split() if gone.intersection(mentioned_in(row.reason)) else ())
    for fact in Fact.select().filter(workspace=corpus.workspace.name, document_id=None):
        is_named = fact.ref in named or plan.holds(f"{fact.key or ''}\n{fact.topic}")
        if is_named and corpus.reaches(fact_readers(fact.agent, fact.circle, fact.scope)[1]):
            yield fact.fingerprint


def _summarised_chats(plan: ForgetPlan) -> Iterator[tuple[str, str, int]]:
    chats = chats_holding(plan.corpus.store, [message.id for message in plan.erased.messages])
    sessions = {each.id: each for each in Session.select().where(Session.agent.in_(plan.corpus.agents))}
    for row in (row for row in Summary.select() if row.session_id in sessions):
        is_named = row.id in plan.target.summaries or plan.holds(row.text)
        if (row.session_id, row.reset_at) in chats or (is_named and plan.corpus.reaches(row.audience)):
            yield sessions[row.session_id].agent, sessions[row.session_id].name, row.reset_at


def _trimmed(plan: ForgetPlan) -> Iterator[str]:
    corpus, target = plan.corpus, plan.target
    for row in TrimmedResult.select().where(TrimmedResult.agent.in_(corpus.agents)).iterator():
        is_named = row.ref in target.trimmed or row.audience in target.audiences or plan.holds(row.text or "")
        if corpus.messages.get(row.message_id) in plan.erased or (is_named and corpus.reaches(row.audience)):
            yield row.ref


def _packets(plan: ForgetPlan) -> Iterator[str]:
    for packet in _packets_with_words(plan.corpus.agents):
        is_named = packet.audience in plan.target.audiences or (packet.session or "") == plan.target.session
        if plan.corpus.reaches(packet.audience) and (
            is_named or plan.holds(f"{packet.query}\n{packet.text}")
        ):
            yield packet.ref


def _changes(plan: ForgetPlan) -> Iterator[tuple[int, int]]:
    viewer = plan.corpus.viewer
    holding = {
        hunk.audit_id
        for hunk in AuditHunk.select().iterator()
        if viewer.sees_personal or layout.project_of(hunk.path) in viewer.projects
        if plan.holds("\n".join(_lines_of(hunk)))
    }
    for row in Audit.select().filter(workspace=plan.corpus.workspace.name):
        is_named = plan.target.files.intersection(digests_of(row)) or row.id in holding
        if is_named or (viewer.sees_personal and plan.holds(row.reason)):
            yield row.id, row.at


def with_linked_traces(workspace: Workspace, tombstone: Tombstone) -> Tombstone:
    """Adds the packets that carried or answered what it cuts, and the changes that could bring it back."""
    fingerprints, here = set(tombstone.facts), {"workspace": workspace.name}
    facts = {fact.ref for fact in Fact.select().filter(**here) if fact.fingerprint in fingerprints}
    documents = Document.select(Document.id, Document.path).filter(**here)
    refs = {*facts, *(f"d{each.id}" for each in documents if text_digest(each.path) in tombstone.files)}
    refs.update(f"s{row.id}" for row in summaries_of(tombstone))
    asked: dict[str, set[tuple[str, ...]]] = defaultdict(set)  # by session
    for batch in chunked(tombstone.messages, _BATCH):
        sessions = {cut.identity: cut.session for cut in batch}
        for message in Message.select().where(Message.identity.in_(list(sessions))):
            refs.add(f"m{message.id}")
            said = map(words, sentences(message.text if message.role == "user" else ""))
            asked[sessions[bytes(message.identity)]].update(filter(None, said))
    packets = [
        packet.ref
        for packet in _packets_with_words(tombstone.agents)
        if refs.intersection(mentioned_in(packet.refs))
        or asked[packet.session or ""].intersection(map(words, sentences(packet.query)))
    ]
    lines = {path: file.lines_with_words for path, file in tombstone.files.items()}
    holding = {
        hunk.audit_id
        for hunk in (AuditHunk.select().iterator() if lines else ())
        if lines.get(text_digest(hunk.path), set()).intersection(map(text_digest, _lines_of(hunk)))
    }
    rows = (
        row for row in Audit.select().filter(**here) if row.id in holding or facts & set(row.refs.split())
    )
    return msgspec.structs.replace(
        tombstone,
        packets=sorted({*tombstone.packets, *packets}),
        changes=sorted({*tombstone.changes, *((row.id, row.at) for row in rows)}),
    )


def summaries_of(tombstone: Tombstone) -> Iterator[Summary]:
    for agent, name, began in tombstone.chats:
        if session := find_session(agent, name):
            yield from Summary.select().filter(session_id=session.id, reset_at=began)


def chats_holding(store: Store, message_ids: list[int]) -> set[tuple[int, int]]:
    """Give the session's id and the start of each chat that these messages are part of."""
    moments = store.query("forget/moments_of", ids=message_ids)
    return {(session_id, reset_before(store, session_id, at)) for session_id, at in moments}


def _packets_with_words(agents: list[str]) -> Iterator[ServedPacket]:
    has_words = (ServedPacket.text != "") | (ServedPacket.query != "")
    yield from ServedPacket.select().where(ServedPacket.agent.in_(agents), has_words).iterator()


def _lines_of(hunk: AuditHunk) -> list[str]:
    return read_lines(b"\n".join([hunk.removed, hunk.added]))
