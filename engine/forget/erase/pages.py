"""Makes a tombstone's cuts in a page. Lines are found by their digests, since they may have moved."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from engine.forget.erase.tombstone import LinesCut, Tombstone
from engine.forget.find.scaffolding import session_blocks
from engine.notes.format.entries import read_entries
from engine.notes.format.generated import is_sealed, sealed
from engine.notes.format.page import Page
from engine.text.edits import edited, text_digest

Replacements = dict[range, list[str]]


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
