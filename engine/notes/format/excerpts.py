"""Reading some lines of a file just as a reading of all of it would, at a cost that ignores the rest."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from engine.notes.format.blocks import HEADING, BlockKind, read_blocks
from engine.notes.format.entries import Entry, generated_span, read_entries
from engine.notes.format.host_formats import blank_copies
from engine.notes.format.outline import Outline
from engine.notes.format.page import Page
from engine.notes.format.pieces import Piece

LineReader = Callable[[int, int], list[str]]  # from, and up to


def outline_of(path: str, lines: Sequence[str], entries: Iterable[Entry] | None = None) -> Outline:
    """Reads every line. `entries` spares finding them again."""
    lines = blank_copies(lines)
    blocks = read_blocks(lines)
    entries = list(read_entries(path, lines, blocks) if entries is None else entries)
    in_sections = {line for entry in entries if entry.is_section for line in range(entry.line + 1, entry.end)}
    headings = [block for block in blocks if block.level and block.start not in in_sections]
    generated = generated_span(lines, blocks)
    return Outline(
        starts=sorted({*(entry.line for entry in entries), *(block.start for block in headings)}),
        headings=[block.start for block in headings],
        levels=[block.level for block in headings],
        generated=(generated.start, generated.stop),
        front_matter_end=blocks[0].end if blocks and blocks[0].kind is BlockKind.FRONT_MATTER else 0,
    )


def outline_of_page(page: Page) -> Outline:
    """The stored outline while the page is unedited."""
    return page.outline if page.outline and not page.hunks else outline_of(page.path, page.readable_lines())


def heading_lines(read: LineReader, headings: Iterable[int]) -> list[str]:
    """Each on one line, also if it is underlined in the file."""
    texts = (read(line, line + 1)[0] for line in headings)
    return [text if HEADING.match(text) else f"# {text}" for text in texts]


class FileExcerpt:
    """The lines from one of an outline's starts, below the front matter and headings they stand under."""

    def __init__(self, read: LineReader, outline: Outline, start: int, end: int) -> None:
        above = read(0, outline.front_matter_end) + heading_lines(read, outline.headings_over(start))
        above = above if start else []
        self.lines = above + read(start, end)
        self.start = start
        self.offset = start - len(above)  # from a line of ours to the file's
        self._generated = range(*outline.generated)

    def entries(self, path: str) -> list[Entry]:
        found = (self._in_file(entry) for entry in read_entries(path, self.lines))
        return [entry for entry in found if entry.line >= self.start]

    def placed(self, pieces: Iterable[Piece], end: int) -> list[Piece]:
        """Of the pieces cut from our lines, those of the excerpt itself up to `end`, as the file has them."""
        return [
            replace(piece, line=piece.line + self.offset, entry=piece.entry and self._in_file(piece.entry))
            for piece in pieces
            if self.start <= piece.line + self.offset < end
        ]

    def _in_file(self, entry: Entry) -> Entry:
        line = entry.line + self.offset
        return replace(
            entry,
            start=entry.start + self.offset,
            end=entry.end + self.offset,
            line=line,
            is_generated=not entry.is_section and line in self._generated,
        )


def entries_around(page: Page, line: int) -> list[Entry]:
    """The entries at and beside a line of an unedited page; of any other page, all."""
    outline = page.outline
    if not outline or page.hunks:
        return read_entries(page.path, page.readable_lines())
    end = outline.start_from(line + 1, len(page.lines))
    return FileExcerpt(page.readable_lines, outline, outline.start_before(line), end).entries(page.path)


def entries_edited(page: Page) -> list[Entry]:
    """The entries that a page's edits may have made."""
    outline = page.outline
    if not outline or not page.hunks:
        return read_entries(page.path, page.readable_lines())
    first, last = min(hunk.line for hunk in page.hunks), max(hunk.line for hunk in page.hunks)
    slack = sum(len(hunk.added.splitlines()) + len(hunk.removed.splitlines()) for hunk in page.hunks)
    end = outline.start_from(last + slack, len(page.lines)) + slack
    return FileExcerpt(page.readable_lines, outline, outline.start_before(first), end).entries(page.path)
