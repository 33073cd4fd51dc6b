"""A plan restated without its words: digests to know each text by, and the offsets to cut it at.

Carrying a tombstone out twice does no more than doing so once, so it serves to finish a forget that was
killed, and to repeat one on a restored backup. It also names the engine's own records that hold the words.
Those that a link leads to are found from the tombstone alone, and so also in a restored or merged database.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import msgspec
from peewee import chunked

from engine.chats.blanking import MessageCut, message_digest
from engine.chats.compaction.chat import Chat
from engine.chats.projection import reset_before
from engine.chats.record import find_session
from engine.common.refs import mentioned_in
from engine.forget.find.items import Erased, Erasure, MessageItem, NoteFile, NoteItem
from engine.forget.find.plan import ForgetPlan
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.blocks import BlockKind
from engine.notes.format.entries import read_entries
from engine.notes.format.generated import is_sealed, sealed, session_blocks
from engine.notes.format.page import Page, read_lines
from engine.notes.listing import readers_of
from engine.store.audit import digests_of
from engine.store.database import Store
from engine.store.models import Audit, AuditHunk, Document, Message, ServedPacket, Summary, TrimmedResult
from engine.text.edits import Edit, deletion, edited, text_digest
from engine.text.split import Span, sentences
from engine.text.terms import words

FORGOTTEN = "[forgotten]"  # holds the place of a heading, a parent item or a table's cell
Replacements = dict[range, list[str]]
_BATCH = 500


class LinesCut(msgspec.Struct, frozen=True, omit_defaults=True):
    line: int  # where they stood, counted from 0
    digests: tuple[str, ...]  # of each line
    edits: tuple[Edit, ...] | None = None  # None removes the lines
    spared: int = 0  # how many identical runs of lines in the file are to stay
    is_markup: bool = False  # the same lines elsewhere give nothing away


class FileCuts(msgspec.Struct, frozen=True, omit_defaults=True):
    cuts: tuple[LinesCut, ...]
    is_removed: bool = False

    @property
    def lines_with_words(self) -> set[str]:
        return {each for cut in self.cuts if not cut.is_markup for each in cut.digests} - {text_digest("")}


class Tombstone(msgspec.Struct, frozen=True):
    token: str
    at: int
    actor: str
    ref: str | None  # that was named
    agents: list[str]
    workspace: str
    root: str  # where the workspace then was
    messages: list[MessageCut]
    files: dict[str, FileCuts]  # by the digest of the path, since a name can be a secret
    facts: list[str]  # fingerprints of those that lose any words
    whole_facts: list[str]  # and of those that go wherever they stand
    chats: list[tuple[str, str, int]]  # to summarise again: agent, session name, and when the chat began
    trimmed: list[str]
    packets: list[str]
    packets_since: int  # older packets had been pruned, so only a backup can have them
    changes: list[tuple[int, int]]  # id and time


def _message_cut(item: MessageItem, erasure: Erasure) -> MessageCut:
    row, said = Message.get_by_id(item.id), item.spoken_chars
    whole = MessageCut(bytes(row.identity), item.session.name, row.at, message_digest(row))
    if erasure.spans is None:
        return whole
    edits = tuple(deletion(row.text, (start, min(end, said))) for start, end in erasure.spans if start < said)
    return msgspec.structs.replace(whole, edits=edits, clears_blocks=erasure.spans[-1][1] > said)


def _file_cuts(file: NoteFile, erased: Erased, is_removed: bool) -> FileCuts:
    spared, cuts = Counter(item.text for item in file.items if item not in erased), []
    for item in filter(erased.__contains__, file.items):
        digests = tuple(map(text_digest, file.lines[item.start : item.end]))
        edits = _edits(file, item, erased)
        cuts.append(LinesCut(item.start, digests, edits, spared[item.text], is_markup=not item.sentences))
    return FileCuts(tuple(cuts), is_removed)


def _edits(file: NoteFile, item: NoteItem, erased: Erased) -> tuple[Edit, ...] | None:
    def edit(span: Span) -> Edit:
        if not item.quote(span).strip():  # a key or a topic
            return Edit(*span)
        keeps_place = item.kind in (BlockKind.HEADING, BlockKind.TABLE)
        return Edit(*span, FORGOTTEN) if keeps_place else deletion(item.text, span)

    if spans := erased[item].spans:
        return tuple(map(edit, spans))
    # Without a parent, what stands under it would pass for part of whatever stands above.
    is_parent = item.kind in (BlockKind.HEADING, BlockKind.ITEM) and item.sentences
    if is_parent and not all(map(erased.is_gone, file.under(item))):
        return (Edit(item.sentences[0][0], item.sentences[-1][1], FORGOTTEN),)
    return None


def cut_page(page: Page, tombstone: Tombstone) -> None:
    """Whole facts are also sought by fingerprint, since an older version may have them in another form."""
    file, facts = tombstone.files.get(text_digest(page.path)), tombstone.whole_facts
    blocks = session_blocks(page.lines)
    was_sealed = {label for label, at in blocks if is_sealed(page.lines[at.start : at.stop])}
    cuts = replacements(page.lines, file.cuts) if file else {}
    for lines in sorted(cuts, key=lambda lines: -lines.start):
        page.replace(lines.start, lines.stop, cuts[lines])
    for entry in reversed(read_entries(page.path, page.readable_lines()) if facts else []):
        if entry.statement.fingerprint() in facts:
            page.delete(entry.start, entry.end)
    for label, lines in session_blocks(page.lines) if cuts else ():
        if label in was_sealed:  # or the cut would pass for a person's edit, and the block never be updated
            page.replace(lines.start, lines.stop, sealed(page.lines[lines.start : lines.stop - 1]))
    if file and file.is_removed and not "".join(page.lines).strip():
        page.remove_file()


def replacements(lines: Sequence[str], cuts: Sequence[LinesCut]) -> Replacements:
    """Find the lines that each cut is for, and give what is to stand in their place."""
    found: Replacements = {}
    for cut, start in _located(tuple(map(text_digest, lines)), cuts):
        place = range(start, start + len(cut.digests))
        left = edited("\n".join(lines[place.start : place.stop]), cut.edits) if cut.edits else ""
        found[place] = left.split("\n") if left.strip() else []
    removed = sorted((place for place, left in found.items() if not left), key=lambda place: place.start)
    for above, below in pairwise(removed):
        if above.stop < below.start and not any(map(str.strip, lines[above.stop : below.start])):
            found[range(above.stop, below.start)] = []
    return found


def _located(digests: tuple[str, ...], cuts: Sequence[LinesCut]) -> Iterator[tuple[LinesCut, int]]:
    starts = defaultdict(list)
    for line, digest in enumerate(digests):
        starts[digest].append(line)
    taken: set[int] = set()
    for cut in cuts:
        size = len(cut.digests)
        is_unmoved = digests[cut.line : cut.line + size] == cut.digests and cut.line not in taken
        if is_unmoved and not cut.spared:
            free = [cut.line]
        else:
            same = (line for line in starts[cut.digests[0]] if digests[line : line + size] == cut.digests)
            free = [line for line in same if taken.isdisjoint(range(line, line + size))]
        if len(free) > cut.spared:
            start = min(free, key=lambda line: abs(line - cut.line))
            taken.update(range(start, start + size))
            yield cut, start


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
        messages=[_message_cut(message, erased[message]) for message in erased.messages],
        files={text_digest(p): _file_cuts(corpus.files[p], erased, p in target.files) for p in paths},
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
    for fact in corpus.workspace.facts(document_id=None):
        is_named = fact.ref in named or plan.holds(f"{fact.key or ''}\n{fact.topic}")
        if is_named and corpus.reaches(readers_of(fact)[1]):
            yield fact.fingerprint


def _summarised_chats(plan: ForgetPlan) -> Iterator[tuple[str, str, int]]:
    chats = chats_holding(plan.corpus.store, [message.id for message in plan.erased.messages])
    for row in Summary.select():
        is_named = row.id in plan.target.summaries or plan.holds(row.text)
        is_due = (row.session_id, row.reset_at) in chats or (is_named and plan.corpus.reaches(row.audience))
        if is_due and (session := Chat.of(row).session).agent in plan.corpus.agents:
            yield session.agent, session.name, row.reset_at


def _trimmed(plan: ForgetPlan) -> Iterator[str]:
    corpus, target = plan.corpus, plan.target
    for row in TrimmedResult.select().where(TrimmedResult.agent.in_(corpus.agents)).iterator():
        is_named = row.ref in target.trimmed or row.audience in target.audiences or plan.holds(row.text or "")
        if corpus.messages.get(row.message_id) in plan.erased or (is_named and corpus.reaches(row.audience)):
            yield row.ref


def _packets(plan: ForgetPlan) -> Iterator[str]:
    for packet in _packets_with_words(plan.corpus.agents):
        is_named = packet.audience in plan.target.audiences or (packet.session or "") == plan.target.session
        is_named = is_named or plan.holds(f"{packet.query}\n{packet.text}")
        if is_named and plan.corpus.reaches(packet.audience):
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
    facts = {fact.ref for fact in workspace.facts() if fact.fingerprint in fingerprints}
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
    rows = (it for it in Audit.select().filter(**here) if it.id in holding or facts & set(it.refs.split()))
    changes = sorted({*tombstone.changes, *((row.id, row.at) for row in rows)})
    return msgspec.structs.replace(tombstone, packets=sorted({*tombstone.packets, *packets}), changes=changes)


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
