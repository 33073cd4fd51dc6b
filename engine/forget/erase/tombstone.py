"""A plan restated without its words: digests to know each text by, and the offsets to cut it at.

Carrying a tombstone out twice does no more than doing so once, so it serves to finish a forget that was
killed, and to repeat one on a restored backup.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import msgspec

from engine.chats.blanking import MessageCut, message_digest
from engine.forget.find.items import Erased, Erasure, MessageItem, NoteItem
from engine.forget.find.notes import NoteFile
from engine.forget.find.scaffolding import session_blocks
from engine.notes.format.blocks import BlockKind
from engine.notes.format.entries import read_entries
from engine.notes.format.generated import is_sealed, sealed
from engine.notes.format.page import Page
from engine.store.models import Message
from engine.text.edits import Edit, deletion, edited, text_digest
from engine.text.split import Span

PLACEHOLDER = "[forgotten]"  # holds the place of a heading, a parent item or a table's cell
Replacements = dict[range, list[str]]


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


def message_cut(item: MessageItem, erasure: Erasure) -> MessageCut:
    row, said = Message.get_by_id(item.id), item.spoken_chars
    whole = MessageCut(bytes(row.identity), item.session.name, row.at, message_digest(row))
    if erasure.spans is None:
        return whole
    edits = tuple(deletion(row.text, (start, min(end, said))) for start, end in erasure.spans if start < said)
    return msgspec.structs.replace(whole, edits=edits, clears_blocks=erasure.spans[-1][1] > said)


def file_cuts(file: NoteFile, erased: Erased, is_removed: bool) -> FileCuts:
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
        return Edit(*span, PLACEHOLDER) if keeps_place else deletion(item.text, span)

    if spans := erased[item].spans:
        return tuple(map(edit, spans))
    # Without a parent, what stands under it would pass for part of whatever stands above.
    is_parent = item.kind in (BlockKind.HEADING, BlockKind.ITEM) and item.sentences
    if is_parent and not all(map(erased.is_gone, file.under(item))):
        return (Edit(item.sentences[0][0], item.sentences[-1][1], PLACEHOLDER),)
    return None


def cut_page(page: Page, tombstone: Tombstone) -> None:
    """Whole facts are also sought by fingerprint, since an older version may have them in another form."""
    file, facts = tombstone.files.get(text_digest(page.path)), tombstone.whole_facts
    was_sealed = {
        name for name, at in session_blocks(page.lines) if is_sealed(page.lines[at.start : at.stop])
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
