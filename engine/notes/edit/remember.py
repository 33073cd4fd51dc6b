"""Add a fact to the Markdown, or correct one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from engine.errors import EngineError, InputError
from engine.notes.edit import editing, matching
from engine.notes.edit.archive import archive_superseded
from engine.notes.edit.changes import Pages, change
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.categories import refusal
from engine.notes.format.entries import Entry, read_entries
from engine.notes.format.excerpts import entries_edited
from engine.notes.format.page import Page
from engine.notes.format.statement import Statement, as_line, as_section, given_name, given_text, normal_key
from engine.notes.format.vocabulary import Action
from engine.notes.sync.facts import get_fact
from engine.store.audit import Cause
from engine.store.models import Fact


@dataclass(frozen=True)
class Outcome:
    action: Action
    ref: str | None = None  # of the fact that now says it; None if it was filtered
    path: str | None = None
    superseded: list[str] = field(default_factory=list)
    alike: list[matching.Alike] = field(default_factory=list)
    reason: str | None = None  # why it was filtered
    audit: str | None = None


def remember(
    workspace: Workspace,
    cause: Cause,
    statement: Statement,
    *,
    replaces: Sequence[str] = (),
    path: str | None = None,
) -> Outcome:
    """`replaces` has the refs of facts to correct. `path` is the file to write to, if not the topic's."""
    reason = refusal(statement.text)
    # "vim" is too short to stand alone, but not as the value of a key.
    if reason and not (reason == "too_short" and statement.text.strip() and (statement.key or replaces)):
        return Outcome("filtered", reason=reason)
    statement = _checked(statement)
    path = path and _checked_path(workspace, path)
    changed = change(workspace, cause, lambda pages: _Remembering(pages, statement, replaces, path).apply())
    outcome, written = changed.result
    ref = _ref_of(workspace, written) if written else outcome.ref
    return replace(outcome, ref=ref, audit=changed.audit)


def _ref_of(workspace: Workspace, written: Statement) -> str:
    same = Fact.select(Fact.id).filter(
        workspace=workspace.name, fingerprint=written.fingerprint(), key=written.key
    )
    with workspace.store.reading():
        fact: Fact = same.order_by(Fact.document_id.is_null(), Fact.archived, Fact.id.desc()).get()
    return fact.ref


def _checked(statement: Statement) -> Statement:
    for name, share in (("importance", statement.importance), ("confidence", statement.confidence)):
        if share is not None and not 0 <= share <= 1:
            raise InputError(f"{name} must be from 0 to 1, not {share}")
    if statement.title and statement.priority not in (None, "P0"):
        raise InputError("a section with a title cannot expire; leave out the title or the priority")
    if statement.guild == "__dm__" or (statement.guild and not statement.scope):
        statement = replace(statement, scope="private")
    return replace(
        statement,
        text=given_text(statement.text, "the fact"),
        key=normal_key(given_name(statement.key, "key")) if statement.key else None,
        title=given_name(statement.title, "title") if statement.title else None,
        topic=given_name(statement.topic, "topic") if statement.topic else None,
        agent=given_name(statement.agent, "agent") if statement.agent else None,
        guild=given_name(statement.guild, "guild") if statement.guild else None,
    )


def _checked_path(workspace: Workspace, given: str) -> str:
    path = workspace.relative(given)
    is_live = not layout.in_archive(path) and not layout.is_dream(path)
    if path != layout.MEMORY and not (
        path.startswith(f"{layout.FOLDER}/") and layout.is_memory_file(path) and is_live
    ):
        raise InputError(f"a fact in {path} would not be recalled; use MEMORY.md or a file under memory/")
    return path


def _render(statement: Statement, day: date) -> tuple[list[str], Statement]:
    """Its lines, and the statement that an import will read in them."""
    marked = replace(statement, guild=None, scope=None) if statement.project else statement  # its folder says
    lines = as_section(marked, day) if statement.title else as_line(marked, day)
    entries = read_entries(layout.in_project(statement.project, layout.MEMORY), lines)
    if not entries:
        raise InputError("the text holds nothing to remember")
    return lines, entries[0].statement


class _Remembering:
    def __init__(self, pages: Pages, statement: Statement, replaces: Sequence[str], path: str | None) -> None:
        self.pages = pages
        self.today = pages.workspace.store.today()
        named = [get_fact(pages.workspace, ref) for ref in replaces]
        self.statement = self._inheriting(statement, named[0]) if named else statement
        self.wanted_path = path or (statement.topic and layout.topic_file(statement.topic))
        if self.statement.project:
            self.wanted_path = layout.in_project(self.statement.project, layout.MEMORY)
        _, as_read = _render(self.statement, self.today)
        related = matching.related_ids(pages.workspace, as_read)
        held = list(Fact.select().where(Fact.id.in_(related)).order_by(Fact.id))
        held += [fact for fact in named if fact not in held]
        withdrawn = [
            f for f in matching.withdrawn_by(as_read, held) if not editing.is_typed_by_hand(pages, f)
        ]
        self.twin = matching.twin_of(as_read, held)
        corrected = [*named, *matching.with_same_key(as_read, held), *withdrawn]
        corrected += matching.copies_of(as_read, corrected, held)
        self.corrected = [fact for fact in dict.fromkeys(corrected) if fact != self.twin]
        self.alike = matching.alike(as_read, [fact for fact in held if fact != self.twin], self.corrected)

    def apply(self) -> tuple[Outcome, Statement | None]:
        """The outcome, and the statement as it was written if it is a new one."""
        superseded = [fact.ref for fact in self.corrected]
        if self.corrected:
            self.statement = replace(self.statement, key=self._lineage_key(self.corrected[0]))
        if self.twin:
            self._retire(self.corrected)
            page = self._restate(self.twin)
            action: Action = "replace" if superseded else "renew" if page.hunks else "skip_duplicate"
            return Outcome(action, self.twin.ref, page.path, superseded, self.alike), None
        page, written = self._correct() if self.corrected else self._add()
        if written not in (entry.statement for entry in entries_edited(page)):
            raise EngineError(f"the fact would not be read back from {page.path}, so nothing was written")
        is_disputed = any(other.is_foreign for other in self.alike)
        action = "replace" if superseded else "coexist" if is_disputed else "insert"
        return Outcome(action, None, page.path, superseded, self.alike), written

    def _inheriting(self, statement: Statement, fact: Fact) -> Statement:
        """A correction by ref keeps whatever it does not give anew."""
        old = editing.find_entry(self.pages, fact)[1].statement
        readers = statement if statement.guild or statement.scope else old
        return replace(
            statement,
            category=statement.category or old.category,
            topic=statement.topic or old.topic,
            key=statement.key or old.key,
            title=statement.title or (old.title if statement.priority in (None, "P0") else None),
            agent=readers.agent,
            guild=readers.guild,
            scope=readers.scope,
            importance=old.importance if statement.importance is None else statement.importance,
        )

    def _lineage_key(self, old: Fact) -> str:
        # Where nobody named one, a hash: the old words must not live on in the new line.
        known = self.statement.key or (self.twin and self.twin.key) or old.key
        return str(known or (normal_key(old.title) if old.title else old.fingerprint[:8]))

    def _retire(self, facts: list[Fact]) -> None:
        for fact in facts:
            page, entry = self._archive(fact)
            page.delete(entry.start, entry.end)

    def _archive(self, fact: Fact) -> tuple[Page, Entry]:
        page, entry = editing.find_entry(self.pages, fact)
        archive_superseded(self.pages, page, entry, self.statement.key or "")
        return page, entry

    def _restate(self, twin: Fact) -> Page:
        """The same words again may still bring a key, a priority or a later date."""
        page, entry = editing.find_entry(self.pages, twin)
        priority = self.statement.priority or ("P0" if entry.has_lapsed(self.today) else None)
        is_as_tagged = priority == twin.priority and (priority == "P0" or entry.written == self.today)
        if priority and not is_as_tagged and not entry.is_section:
            editing.retag(page, entry, priority, self.today)
        if self.statement.key and not twin.key:
            editing.give_key(page, entry, self.statement.key)
        return page

    def _correct(self) -> tuple[Page, Statement]:
        latest, *others = self.corrected
        self._retire(others)
        page, old = self._archive(latest)
        if old.last_day and not self.statement.title:
            self.statement = replace(
                self.statement, priority=self.statement.priority or old.statement.priority
            )
        if not self._fits_in_place(page, old):
            page.delete(old.start, old.end)
            return self._add()
        lines, written = _render(self.statement, self.today)
        page.replace(old.start, old.end, lines)
        return page, written

    def _fits_in_place(self, page: Page, old: Entry) -> bool:
        is_managed = old.is_generated or old.is_promotion  # synthesis or the host may drop those lines
        is_same_form = old.is_section == bool(self.statement.title) and not page.lines[old.line][0].isspace()
        is_same_file = (self.wanted_path or page.path) == page.path
        is_same_project = layout.project_of(page.path) == self.statement.project
        return is_same_form and not is_managed and is_same_file and is_same_project

    def _add(self) -> tuple[Page, Statement]:
        page = self.pages[self.wanted_path or layout.MEMORY]
        if page.original is None:
            is_topic = layout.role_of(page.path) != layout.MEMORY
            title = self.statement.topic or layout.topic_of(page.path) if is_topic else layout.MEMORY
            page.append([f"# {title}"], scaffolding=True)
        lines, written = _render(self.statement, self.today)
        if self.statement.title:
            editing.add_section(page, lines)
        else:
            editing.add_line(page, lines)
        return page, written
