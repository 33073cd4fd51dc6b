"""Copy a memory to a file that the agent always reads, such as SOUL.md or AGENTS.md."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.common.refs import Ref, RefKind
from engine.errors import InputError, NotFound
from engine.notes.edit.changes import Changed, Pages, change
from engine.notes.edit.editing import REMEMBERED, add_section, find_entry
from engine.notes.folder import Workspace, get_fact
from engine.notes.format.blocks import Block, BlockKind, read_blocks, without_comments
from engine.notes.format.entries import Entry, read_entries
from engine.notes.format.page import Page, served_lines
from engine.notes.format.statement import as_body, escape_comments
from engine.store.audit import Cause
from engine.store.models import Document

_RECORD_FILES = {"ERR": "memory/ERRORS.md", "LRN": "memory/LEARNINGS.md", "FRQ": "memory/FEATURE_REQUESTS.md"}
_RECORD_ID = re.compile(r"\[?((ERR|LRN|FRQ)-\d{8}-\w{1,8})\]?", re.IGNORECASE)
_RECORD_FIELD = re.compile(r"(?:- )?\*\*(Logged|Priority|Status|Promote-To):?\*\*:?\s*+(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class TitledSection:
    """The first section of that title in that file."""

    path: str
    title: str


@dataclass(frozen=True)
class _Excerpt:
    page: Page
    title: str
    text: str
    target: str | None = None  # a record's Promote-To
    status_line: int | None = None


def promote(
    workspace: Workspace, cause: Cause, source: str | TitledSection, target: str | None
) -> Changed[str]:
    """`source` is a ref, a Codex record's id or a section. The result is the path of the target."""

    def edit(pages: Pages) -> str:
        excerpt = _excerpt(pages, source)
        if not (given := target or excerpt.target):
            raise InputError("say where to promote it, such as --to AGENTS.md")
        page = pages[workspace.relative(given)]
        if page is excerpt.page:
            raise InputError(f"it is already in {page.path}")
        title, *body = served_lines([excerpt.title, excerpt.text])
        origin = f"*Promoted from: {excerpt.page.path}*"
        lines = [f"## {escape_comments(title)}", "", *as_body("\n".join(body)), "", origin]
        if "\n".join(lines) not in "\n".join(page.lines):
            add_section(page, lines)
        if (line := excerpt.status_line) is not None:
            excerpt.page.replace(line, line + 1, ["**Status**: promoted"])
        return page.path

    return change(workspace, cause, edit)


def _excerpt(pages: Pages, ref: str | TitledSection) -> _Excerpt:
    if isinstance(ref, TitledSection):
        page, title = pages[pages.workspace.relative(ref.path)], ref.title.strip()
        return _section(page, [each for each in _headings(page) if each.headings[-1] == title], title)
    if record := _RECORD_ID.fullmatch(ref.strip()):
        page, id = pages[_RECORD_FILES[record[2].upper()]], record[1].upper()
        return _section(page, [each for each in _headings(page) if id in each.headings[-1].upper()], ref)
    if (place := Ref.parse(ref)) and place.kind is RefKind.DOCUMENT:
        document = Document.get_or_none(id=place.key, workspace=pages.workspace.name)
        if document is None:
            raise NotFound(f"there is no document {ref} in this workspace")
        page = pages[document.path]
        above = [block for block in _headings(page) if block.start < (place.line or 1)]
        return _section(page, ([block for block in above if block.level <= 2] or above)[-1:], ref)
    return _of_entry(*find_entry(pages, get_fact(pages.workspace, ref)))


def _headings(page: Page) -> list[Block]:
    return [block for block in read_blocks(page.readable_lines()) if block.kind is BlockKind.HEADING]


def _of_entry(page: Page, entry: Entry) -> _Excerpt:
    statement = entry.statement
    if entry.is_history:
        raise InputError("that fact is history, and a copy would read as current")
    is_subject = len(entry.headings) > 1 and entry.headings[-1] != REMEMBERED and not entry.is_promotion
    title = statement.title or (entry.headings[-1] if is_subject else statement.resolved_category().title())
    return _Excerpt(page, title, statement.text)


def _section(page: Page, found: list[Block], name: str) -> _Excerpt:
    if not found:
        raise NotFound(f"{page.path} has no section for {name[:80]}")
    heading, lines = found[0], page.readable_lines()
    if entries := [entry for entry in read_entries(page.path, lines) if entry.line == heading.start]:
        return _of_entry(page, entries[0])
    peers = (each.start for each in _headings(page) if each.level <= heading.level)
    body = range(heading.end, next((start for start in peers if start > heading.start), len(lines)))
    if _RECORD_ID.match(heading.headings[-1]):
        return _of_record(page, heading.headings[-1], lines, body)
    return _Excerpt(page, heading.headings[-1], _words(lines, body))


def _of_record(page: Page, title: str, lines: Sequence[str], body: range) -> _Excerpt:
    fields: dict[str, tuple[int, str]] = {}
    for number in body:
        if field := _RECORD_FIELD.match(lines[number].strip()):
            fields.setdefault(field[1].lower(), (number, field[2].strip(" `")))
    bookkeeping = {number for number, _ in fields.values()}
    text = _words(lines, [number for number in body if number not in bookkeeping])
    target = fields["promote-to"][1] if "promote-to" in fields else None
    return _Excerpt(page, title, text, target, fields["status"][0] if "status" in fields else None)


def _words(lines: Sequence[str], numbers: Sequence[int]) -> str:
    return without_comments("\n".join(lines[number] for number in numbers)).strip().removesuffix("\n---")
