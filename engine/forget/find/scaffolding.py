"""Finds the titles, markers and tags that would be left standing around erased Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from engine.forget.find.corpus import Corpus
from engine.forget.find.items import Erased, Erasure, NoteItem
from engine.forget.find.notes import NoteFile
from engine.notes.format.blocks import BlockKind
from engine.notes.format.generated import Part, is_sealed

_LEFT_EMPTY = "left with nothing under it"

_CREDIT = re.compile(r"\*(?:Promoted from|source): .*\*")


def scaffolding_of(corpus: Corpus, erased: Erased) -> Iterator[Erasure]:
    gone = set(filter(erased.is_gone, erased.notes))
    for path in dict.fromkeys(note.path for note in erased.notes):
        file = corpus.files[path]
        for item in (*_of_facts(file, gone), *_of_credited_copies(file, gone)):
            yield Erasure(item, _LEFT_EMPTY)
        yield from _of_session_blocks(file, gone)


def session_blocks(lines: Sequence[str]) -> Iterator[tuple[str, range]]:
    """Yield each session block's label, and its lines between the markers."""
    for begin, line in enumerate(lines):
        part = Part.opened_by(line)
        if part and part.name == "SESSION" and part.end in lines[begin:]:
            yield part.label, range(begin + 1, lines.index(part.end, begin))


def _of_facts(file: NoteFile, gone: set[NoteItem]) -> Iterator[NoteItem]:
    """A fact without its text is only a title and metadata."""
    for _, group in groupby(file.items, lambda item: id(item.entry)):
        items = list(group)
        if items[0].entry and _is_emptied(items[1:] if items[0].entry.is_section else items, gone):
            yield from items


def _of_credited_copies(file: NoteFile, gone: set[NoteItem]) -> Iterator[NoteItem]:
    """So is a promotion, or a copy that review filed."""
    for position, credit in enumerate(file.items):
        if _CREDIT.fullmatch(credit.text.strip()):
            above = (n for n in range(position, -1, -1) if file.items[n].kind is BlockKind.HEADING)
            heading = next(above, position)
            if _is_emptied(file.items[heading + 1 : position], gone):
                yield from file.items[heading : position + 1]


def _of_session_blocks(file: NoteFile, gone: set[NoteItem]) -> Iterator[Erasure]:
    for label, lines in session_blocks(file.lines):
        items = [item for item in file.items if lines.start - 1 <= item.start <= lines.stop]
        if gone.intersection(items):
            tags = (item for item in file.items if item.text.startswith(f"- session_id={label} "))
            yield from (Erasure(item, "topics drawn from the session") for item in tags)
        quotes = [item for item in items if item.citation]
        if _is_emptied(quotes, gone) and is_sealed(file.lines[lines.start : lines.stop]):
            yield from (Erasure(item, _LEFT_EMPTY) for item in items)


def _is_emptied(items: Sequence[NoteItem], gone: set[NoteItem]) -> bool:
    texts = [item for item in items if item.prose.strip()]
    return bool(texts) and gone.issuperset(texts)
