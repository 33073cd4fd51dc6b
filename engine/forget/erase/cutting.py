"""Turns a plan into a tombstone."""

from collections import Counter

from engine.chats.blanking import MessageCut, message_digest
from engine.forget.erase.tombstone import FileCuts, LinesCut, Tombstone
from engine.forget.erase.traces import Traces
from engine.forget.find.corpus import Corpus
from engine.forget.find.erasure import Erasure
from engine.forget.find.items import Item, MessageItem, NoteItem
from engine.forget.find.notes import NoteFile
from engine.forget.find.plan import ForgetPlan
from engine.notes.format.blocks import BlockKind
from engine.store.models import Message, ServedPacket, Session
from engine.text.edits import Edit, deletion, text_digest

PLACEHOLDER = "[forgotten]"  # holds the place of a heading, a parent item or a table's cell


def tombstone_of(corpus: Corpus, plan: ForgetPlan, traces: Traces, actor: str, ref: str | None) -> Tombstone:
    erased = {erasure.item: erasure for erasure in plan.erasures}
    paths = {item.path for item in erased if isinstance(item, NoteItem)} | plan.target.files
    kept = {
        note.fact.fingerprint for note in corpus.facts.values() if note.fact and not _is_gone(note, erased)
    }
    sessions = {row.session_id: Session.get_by_id(row.session_id) for row in traces.summaries}
    oldest_packet = ServedPacket.select(ServedPacket.at).order_by(ServedPacket.id).first()
    return Tombstone(
        token=plan.token,
        at=corpus.store.now(),
        actor=actor,
        ref=ref,
        agents=corpus.agents,
        workspace=corpus.workspace.name,
        root=str(corpus.workspace.root),
        messages=[_message_cut(item, each) for item, each in erased.items() if isinstance(item, MessageItem)],
        files={
            text_digest(path): FileCuts(_lines_cuts(corpus.files[path], erased), path in plan.target.files)
            for path in sorted(paths)
        },
        facts=[fact.fingerprint for fact in traces.facts],
        whole_facts=[
            fact.fingerprint for fact in traces.facts if fact.document_id and fact.fingerprint not in kept
        ],
        chats=sorted(
            {
                (sessions[row.session_id].agent, sessions[row.session_id].name, row.reset_at)
                for row in traces.summaries
            }
        ),
        trimmed=traces.trimmed,
        packets=traces.packets,
        packets_since=oldest_packet.at if oldest_packet else corpus.store.now(),
        changes=[(row.id, row.at) for row in traces.changes],
    )


def _is_gone(item: Item, erased: dict[Item, Erasure]) -> bool:
    return item in erased and erased[item].spans is None


def _message_cut(item: MessageItem, erasure: Erasure) -> MessageCut:
    row = Message.get_by_id(item.id)
    identity, digest = bytes(row.identity), message_digest(row)
    if erasure.spans is None:
        return MessageCut(identity, item.session.name, row.at, digest)
    spoken = [
        (start, min(end, item.spoken_chars)) for start, end in erasure.spans if start < item.spoken_chars
    ]
    edits = tuple(deletion(row.text, span) for span in spoken)
    return MessageCut(
        identity,
        item.session.name,
        row.at,
        digest,
        edits,
        clears_blocks=erasure.spans[-1][1] > item.spoken_chars,
    )


def _lines_cuts(file: NoteFile, erased: dict[Item, Erasure]) -> tuple[LinesCut, ...]:
    spared = Counter(item.text for item in file.items if item not in erased)
    return tuple(
        LinesCut(
            item.start,
            tuple(map(text_digest, file.lines[item.start : item.end])),
            _edits(file, item, erased),
            spared[item.text],
        )
        for item in file.items
        if item in erased
    )


def _edits(file: NoteFile, item: NoteItem, erased: dict[Item, Erasure]) -> tuple[Edit, ...] | None:
    spans = erased[item].spans
    if spans is None:
        # Without it, what stands under it would pass for part of whatever stands above.
        is_parent = item.kind in (BlockKind.HEADING, BlockKind.ITEM) and item.sentences
        if is_parent and not all(_is_gone(child, erased) for child in file.under(item)):
            return (Edit(item.sentences[0][0], item.sentences[-1][1], PLACEHOLDER),)
        return None
    keeps_place = item.kind in (BlockKind.HEADING, BlockKind.TABLE)
    return tuple(
        Edit(*span)  # a key or a topic
        if not item.quote(span).strip()
        else Edit(*span, PLACEHOLDER)
        if keeps_place
        else deletion(item.text, span)
        for span in spans
    )
