"""Merges another home's Markdown into a workspace's. The result is the same from either side.

There is no common ancestor to go by, so every line stays, under its own heading. A fact goes only if the
other side has it too, has that very line in its archive, or has removed it by a command or a rewind.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import pairwise
from json import detect_encoding
from typing import NamedTuple

from engine.notes.edit.editing import REMEMBERED
from engine.notes.format import layout
from engine.notes.format.blocks import BlockKind, missing_fence, read_blocks
from engine.notes.format.entries import Entry, read_entries
from engine.notes.format.generated import Part
from engine.notes.format.page import Page

Lines = Sequence[str]
_BY_LINE = (BlockKind.PARAGRAPH, BlockKind.TABLE)
_LEAF = 7  # below every heading's level


class Side(NamedTuple):
    pages: Mapping[str, Page]
    removed: Collection[str]  # the lines that `remove` or a rewind took out


def holds_items(page: Page) -> bool:
    """Whether a page has facts, lessons or state. Those pages must be merged together."""
    return layout.role_of(page.path) in layout.ROOT_FILES or bool(_entries(page))


def merge_pages(ours: Side, theirs: Side) -> None:
    """Edits our pages, of which there must be one for each of theirs."""
    gone = _leaving(ours, theirs)
    for path, page in ours.pages.items():
        other = theirs.pages.get(path)
        if other and other.lines == page.lines and not gone[page] and not gone[other]:
            continue
        if other and other.original and page.original is None and not gone[other]:  # with its own line ends
            page.splice(0, 0, other.original.decode(detect_encoding(other.original), "surrogateescape"))
            continue
        kept, offered = (
            [line for at, line in enumerate(each.lines) if at not in gone[each]] if each else []
            for each in (page, other)
        )
        merged = merged_lines(path, kept, offered)
        edits = SequenceMatcher(None, page.lines, merged).get_opcodes()
        for kind, start, end, first, last in reversed(edits):
            if kind != "equal":
                page.replace(start, end, merged[first:last])


def merged_lines(path: str, ours: Lines, theirs: Lines) -> Lines:
    own, offered = (Counter(filter(None, map(str.strip, lines))) for lines in (ours, theirs))
    if offered <= own:
        return ours
    if own <= offered:
        return theirs
    first, second = sorted((ours, theirs), key=lambda lines: (lines[0] != "---", lines))  # front matter leads
    return list(_joined(path, _tree(path, first), _tree(path, second)).rendered())


class _Fact(NamedTuple):
    page: Page
    entry: Entry

    @property
    def line(self) -> Hashable:
        """The same for a fact and for the copy of it that goes to the archive."""
        return self.entry.statement.fingerprint(), self.entry.written

    @property
    def identity(self) -> Hashable:
        entry = self.entry
        if entry.is_history:
            return self.line, entry.superseded_at
        # "Birthday: 3 May" is one fact under Ada's heading, and another under Kit's.
        is_typed = not (entry.is_generated or entry.is_section or REMEMBERED in entry.headings)
        titles = self.page.lines[: self.page.lines.index("") if "" in self.page.lines else None]
        headings = [title for title in entry.headings if is_typed and f"# {title}" not in titles]
        return entry.statement.fingerprint(), *headings

    @property
    def rank(self) -> tuple[object, ...]:
        """Of two forms of one fact, the one that says more and holds longer stays."""
        entry, lines = self.entry, self.page.lines[self.entry.start : self.entry.end]
        form = bool(entry.statement.key), not entry.last_day, str(entry.written or ""), len("".join(lines))
        return *form, lines, self.page.path, entry.headings


def _entries(page: Page) -> list[Entry]:
    return read_entries(page.path, page.readable_lines()) if layout.is_memory_file(page.path) else []


def _leaving(*sides: Side) -> dict[Page, set[int]]:
    """Chooses the lines of each page that take no part in the merge."""
    gone: dict[Page, set[int]] = defaultdict(set)
    facts: list[dict[Hashable, list[_Fact]]] = [defaultdict(list) for _ in sides]
    for side, held in zip(sides, facts, strict=True):
        for fact in (_Fact(page, entry) for page in side.pages.values() for entry in _entries(page)):
            held[fact.identity].append(fact)
    for side, own, other_side, others in zip(sides, facts, sides[::-1], facts[::-1], strict=True):
        news = (fact for identity, copies in others.items() if identity not in own for fact in copies)
        retired = {fact.line for fact in news if fact.entry.is_history}
        for identity, copies in own.items():
            is_outranked = [fact.rank for fact in copies] < [fact.rank for fact in others.get(identity, ())]
            for fact in copies:
                is_over = identity not in others and fact.line in retired and not fact.entry.is_history
                if is_outranked or is_over:
                    gone[fact.page].update(range(fact.entry.start, fact.entry.end))
        present = {line for page in other_side.pages.values() if other_side.removed for line in page.lines}
        for page in side.pages.values() if (removed := set(other_side.removed) - present) else ():
            for block in read_blocks(page.lines):
                if block.kind is BlockKind.ITEM and page.lines[block.start] in removed:
                    gone[page].update(range(block.start, block.end))
    return gone


@dataclass(frozen=True)
class _Node:
    """A heading with all that stands under it, or something that is kept whole: a line, an item, a fence."""

    kind: BlockKind | None
    level: int
    lines: Lines
    gap: Lines = ()  # the blank lines above it
    children: list["_Node"] = field(default_factory=list)
    is_part: bool = False  # generated text, with its markers

    def rendered(self) -> Iterator[str]:
        yield from (*self.gap, *self.lines)
        for child in self.children:
            yield from child.rendered()


def _tree(path: str, lines: Lines) -> _Node:
    open_nodes, read_to = [_Node(None, 0, ())], 0
    for kind, level, start, end in _spans(path, lines):
        is_part = kind is BlockKind.COMMENT and end - start > 1 and bool(Part.opened_by(lines[start]))
        unclosed = missing_fence(lines[start:end]) if end == len(lines) else []
        node = _Node(kind, level, [*lines[start:end], *unclosed], lines[read_to:start], is_part=is_part)
        while open_nodes[-1].level >= level:
            open_nodes.pop()
        open_nodes[-1].children.append(node)
        open_nodes.append(node)
        read_to = end
    return open_nodes[0]


def _spans(path: str, lines: Lines) -> Iterator[tuple[BlockKind, int, int, int]]:
    blocks, read_to = read_blocks(lines), 0
    facts = {entry.start: entry.end for entry in read_entries(path, lines, blocks)}
    for block in blocks:
        start, end = max(block.start, read_to), facts.get(block.start, block.end)
        if (part := Part.opened_by(lines[block.start])) and part.end in lines[end:]:
            end = lines.index(part.end, end) + 1
        if block.kind in _BY_LINE:
            yield from ((block.kind, _LEAF, at, at + 1) for at in range(start, end))
        elif start < end:
            yield block.kind, block.level or _LEAF, start, end
        read_to = max(read_to, end)


def _keyed(nodes: Sequence[_Node]) -> dict[Hashable, _Node]:
    """The second of two nodes that read alike is told from the first by its number."""
    keyed: dict[Hashable, _Node] = {}
    seen: Counter[Hashable] = Counter()
    for node in nodes:
        is_container = node.is_part or node.kind is BlockKind.FRONT_MATTER
        words = tuple(line.rstrip() for line in (node.lines[:1] if is_container else node.lines))
        keyed[words, seen[words]] = node
        seen[words] += 1
    return keyed


def _joined(path: str, first: _Node, second: _Node) -> _Node:
    if first.is_part or first.kind is BlockKind.FRONT_MATTER:
        inside = merged_lines(path, first.lines[1:-1], second.lines[1:-1])
        return replace(first, lines=[first.lines[0], *inside, first.lines[-1]])
    own, others = _keyed(first.children), _keyed(second.children)
    own_keys, other_keys = list(own), list(others)
    keys: list[Hashable] = []
    for _, start, end, other_start, other_end in SequenceMatcher(None, own_keys, other_keys).get_opcodes():
        keys += [*own_keys[start:end], *(key for key in other_keys[other_start:other_end] if key not in own)]
    nodes = {**others, **own}
    keys.sort(key=lambda key: -nodes[key].level)  # or it would come to stand under a sibling's heading
    neighbours = {*pairwise(own_keys), *pairwise(other_keys)}
    children = []
    for above, key in zip([None, *keys], keys, strict=False):
        node = _joined(path, own[key], others[key]) if key in own and key in others else nodes[key]
        if above and (above, key) not in neighbours:
            is_same_list = node.kind is nodes[above].kind and node.kind in (BlockKind.ITEM, BlockKind.TABLE)
            is_data = path == layout.JSON_LESSONS
            node = replace(node, gap=() if is_same_list or is_data else node.gap or [""])
        children.append(node)
    return replace(first, children=children)
