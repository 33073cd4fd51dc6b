"""A plan restated without its words: digests to know each text by, and the offsets to cut it at.

Carrying a tombstone out twice does no more than doing so once, so it serves to finish a forget that was
killed, and to repeat one on a restored backup.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import msgspec

from engine.chats.blanking import MessageCut, message_digest
from engine.forget.find.corpus import Corpus
from engine.forget.find.items import Erasure, Item, MessageItem, NoteItem
from engine.forget.find.notes import NoteFile
from engine.forget.find.plan import ForgetPlan, Traces
from engine.forget.find.scaffolding import session_blocks
from engine.notes.format.blocks import BlockKind
from engine.notes.format.entries import read_entries
from engine.notes.format.generated import is_sealed, sealed
from engine.notes.format.page import Page
from engine.store.models import Message, ServedPacket, Session
from engine.text.edits import Edit, deletion, edited, text_digest

PLACEHOLDER = "[forgotten]"  # holds the place of a heading, a parent item or a table's cell
Replacements = dict[range, list[str]]


class LinesCut(msgspec.Struct, frozen=True, omit_defaults=True):
    line: int  # where they stood, counted from 0
    digests: tuple[str, ...]  # of each line
    edits: tuple[Edit, ...] | None = None  # None removes the lines
    spared: int = 0  # how many identical runs of lines in the file are to stay


class FileCuts(msgspec.Struct, frozen=True, omit_defaults=True):
    cuts: tuple[LinesCut, ...]
    is_removed: bool = False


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


def cut_page(page: Page, tombstone: Tombstone) -> None:
    """Whole facts are also sought by fingerprint, since an older version may have them in another form."""
    file, facts = tombstone.files.get(text_digest(page.path)), tombstone.whole_facts
    was_sealed = {
        label
        for label, lines in session_blocks(page.lines)
        if is_sealed(page.lines[lines.start : lines.stop])
    }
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
