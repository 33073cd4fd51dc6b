"""Add a fact to the Markdown, or correct one."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from peewee import SQL

from engine.errors import EngineError, InputError
from engine.notes.claims import Clash, authority, claim_of
from engine.notes.edit import editing
from engine.notes.edit.changes import Pages, change
from engine.notes.edit.editing import find_entry, lineage_key, supersede
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.entries import read_entries
from engine.notes.format.layout import slug
from engine.notes.format.page import Page
from engine.notes.format.statement import CUMULATIVE, Statement, as_line, as_section, checked, refusal
from engine.store.audit import Cause
from engine.store.models import Fact
from engine.store.projects import family
from engine.text.terms import terms

Finder = Callable[[Pages], list[Fact]]
Action = Literal["insert", "replace", "coexist", "renew", "skip_duplicate", "filtered"]
_ALIKE = 0.6  # cosine of the two sets of keywords
_MAX_ALIKE = 3
_EFFORT = {"most": 50, "postings": 3_000}  # of the search for related facts
_PREVIEW_CHARS = 100
_LABEL = re.compile(r"(?:\*\*)?([^*:：\n]{1,60})(?:[:：]\*\*|\*\* ?[:：]|: |：)")  # in bold or not


@dataclass(frozen=True)
class Alike:
    ref: str
    preview: str  # empty if the fact is private to another agent
    similarity: float
    agent: str | None


@dataclass
class Outcome:
    action: Action
    ref: str | None = None  # of the fact that now says it; None if it was filtered
    path: str | None = None
    superseded: list[str] = field(default_factory=list)
    alike: list[Alike] = field(default_factory=list)
    reason: str | None = None  # why it was filtered
    audit: str | None = None


def remember(
    workspace: Workspace, cause: Cause, statement: Statement, replaces: Finder | None = None, path: str = ""
) -> Outcome:
    """`replaces` finds the facts to correct. `path` is the file to write to, if not the topic's."""
    reason = refusal(statement.text)
    # "vim" is too short to stand alone, but not as the value of a key.
    if reason and not (reason == "too_short" and statement.text.strip() and (statement.key or replaces)):
        return Outcome("filtered", reason=reason)
    statement = checked(statement)
    path = path and _checked_path(workspace, path)
    changed = change(workspace, cause, lambda pages: _remember(pages, statement, replaces, path))
    return replace(changed.result, audit=changed.audit)


def _checked_path(workspace: Workspace, given: str) -> str:
    path = workspace.relative(given)
    is_note = path.startswith(f"{layout.FOLDER}/") and layout.is_memory_file(path)
    if path != layout.MEMORY and (not is_note or layout.in_archive(path) or layout.is_dream(path)):
        raise InputError(f"a fact in {path} would not be recalled; use MEMORY.md or a file under memory/")
    return path


def _render(statement: Statement, day: date) -> tuple[list[str], Statement]:
    """Its lines, and the statement that an import will read in them."""
    marked = replace(statement, circle=None, scope=None) if statement.project else statement  # its path says
    lines = as_section(marked, day) if statement.title else as_line(marked, day)
    entries = read_entries(layout.in_project(statement.project, layout.MEMORY), lines)
    if not entries:
        raise InputError("the text holds nothing to remember")
    return lines, entries[0].statement


def _remember(pages: Pages, statement: Statement, replaces: Finder | None, path: str) -> Outcome:
    workspace, today = pages.workspace, pages.workspace.store.today()
    path = path or (layout.topic_file(statement.topic) if statement.topic else "")
    named = replaces(pages) if replaces else []
    if named:
        statement = _inheriting(statement, find_entry(pages, named[0])[1].statement)
    if statement.project:
        path = layout.in_project(statement.project, layout.MEMORY)

    _, as_read = _render(statement, today)
    held = list(dict.fromkeys([*related_facts(workspace, as_read), *named]))
    twin = _twin_of(as_read, held)
    withdrawn = (f for f in _withdrawn_by(as_read, held) if not editing.is_typed_by_hand(pages, f))
    corrected = [*named, *_with_same_key(as_read, held), *withdrawn]
    corrected += _copies_of(as_read, corrected, held)
    corrected = [fact for fact in dict.fromkeys(corrected) if fact != twin]
    alike = _alike(as_read, [fact for fact in held if fact != twin], corrected)
    superseded = [fact.ref for fact in corrected]
    if corrected:
        statement = replace(statement, key=statement.key or (twin and twin.key) or lineage_key(corrected[0]))

    for fact in corrected if twin else corrected[1:]:
        supersede(pages, fact, statement.key or "")
    if twin:
        page = _restate(pages, twin, statement)
        action: Action = "replace" if corrected else "renew" if page.hunks else "skip_duplicate"
        return Outcome(action, twin.ref, page.path, superseded, alike)
    page = _correct(pages, corrected[0], statement, path) if corrected else _add(pages, statement, path)
    is_disputed = statement.agent and any(other.agent not in (None, statement.agent) for other in alike)
    action = "replace" if corrected else "coexist" if is_disputed else "insert"
    return Outcome(action, _read_back(pages, page, as_read, statement.key).ref, page.path, superseded, alike)


def _inheriting(statement: Statement, old: Statement) -> Statement:
    """A correction by ref keeps whatever it does not give anew."""
    readers = statement if statement.circle or statement.scope else old
    return replace(
        statement,
        category=statement.category or old.category,
        topic=statement.topic or old.topic,
        key=statement.key or old.key,
        title=statement.title or (old.title if statement.priority in (None, "P0") else None),
        agent=readers.agent,
        circle=readers.circle,
        scope=readers.scope,
        importance=old.importance if statement.importance is None else statement.importance,
    )


def _restate(pages: Pages, twin: Fact, statement: Statement) -> Page:
    """The same words again may still bring a key, a priority or a later date."""
    today, (page, entry) = pages.workspace.store.today(), find_entry(pages, twin)
    priority = statement.priority or ("P0" if entry.has_lapsed(today) else None)
    is_as_tagged = priority == twin.priority and (priority == "P0" or entry.written == today)
    if priority and not is_as_tagged and not entry.is_section:
        editing.retag(page, entry, priority, today)
    if statement.key and not twin.key:
        editing.give_key(page, entry, statement.key)
    return page


def _correct(pages: Pages, fact: Fact, statement: Statement, path: str) -> Page:
    page, old = find_entry(pages, fact)
    if old.last_day and not statement.title:
        statement = replace(statement, priority=statement.priority or old.statement.priority)
    fits_in_place = (
        not (old.is_generated or old.is_promotion)  # distilling or the host may drop those lines
        and old.is_section == bool(statement.title)
        and not page.lines[old.line][0].isspace()
        and (path or page.path, statement.project) == (page.path, layout.project_of(page.path))
    )
    lines, _ = _render(statement, pages.workspace.store.today())
    supersede(pages, fact, statement.key or "", lines if fits_in_place else ())
    return page if fits_in_place else _add(pages, statement, path)


def _add(pages: Pages, statement: Statement, path: str) -> Page:
    page = pages[path or layout.MEMORY]
    if page.original is None:
        is_topic = layout.role_of(page.path) != layout.MEMORY
        page.titled(f"# {statement.topic or layout.topic_of(page.path) if is_topic else layout.MEMORY}")
    lines, _ = _render(statement, pages.workspace.store.today())
    (editing.add_section if statement.title else editing.add_line)(page, lines)
    return page


def _read_back(pages: Pages, page: Page, statement: Statement, key: str | None) -> Fact:
    pages.catch_up()
    same = pages.workspace.facts(fingerprint=statement.fingerprint(), key=key, archived=0, removed_at=None)
    fact: Fact | None = same.order_by(Fact.id.desc()).first()
    if not fact:
        raise EngineError(f"the fact would not be read back from {page.path}, so nothing was written")
    return fact


def related_facts(workspace: Workspace, statement: Statement) -> list[Fact]:
    ids = SQL("(SELECT value FROM json_each(?))", [str(related_ids(workspace, statement))])
    return list(Fact.select().where(Fact.id.in_(ids)).order_by(Fact.id))


def related_ids(workspace: Workspace, statement: Statement) -> list[int]:
    """Finds the unarchived facts of the statement's circle that are worth comparing it with."""
    circles = family(workspace.store, statement.project) if statement.project else [statement.circle or ""]
    named = {"fingerprint": statement.fingerprint(), "key": statement.key, "title": statement.title}
    words = list({*terms(f"{statement.key or ''} {statement.title or ''} {statement.text}")})
    rows = workspace.query("notes/related_facts", **named, circles=circles, terms=words, **_EFFORT)
    return [id for (id,) in rows]


def _twin_of(statement: Statement, facts: Sequence[Fact]) -> Fact | None:
    """Finds the fact that already says this."""
    fingerprint = statement.fingerprint()
    same = [fact for fact in facts if fact.fingerprint == fingerprint]
    if not same and statement.resolved_category() in CUMULATIVE:
        words = terms(statement.text, keep_stop_words=True)
        own = [fact for fact in facts if _same_author(fact, statement) and fact.scope == statement.scope]
        same = [fact for fact in own if terms(fact.text, keep_stop_words=True) == words]
    # The same words under another key are another fact: two people may both be "away until May".
    return next((fact for fact in same if not statement.key or fact.key in (None, statement.key)), None)


def _withdrawn_by(statement: Statement, facts: Sequence[Fact]) -> list[Fact]:
    claim = claim_of(statement.text)
    own = [fact for fact in facts if _same_author(fact, statement) and fact.title == statement.title]
    return [fact for fact in own if authority(claim_of(fact.text), claim) is Clash.DENIAL]


def _with_same_key(statement: Statement, facts: Sequence[Fact]) -> list[Fact]:
    """Finds the facts under the statement's key. A label or a section's title counts as one."""
    own = [fact for fact in facts if _same_author(fact, statement)]
    if statement.key:
        named = [fact for fact in own if not fact.key and _name_of(fact) == statement.key]
        # A label such as **Status** may stand under many headings, and then names none of them.
        return [fact for fact in own if fact.key == statement.key] or (named if len(named) == 1 else [])
    if statement.title and statement.resolved_category() not in CUMULATIVE:
        return [fact for fact in own if _same_section(fact, statement) and fact.category not in CUMULATIVE]
    return []


def _copies_of(statement: Statement, corrected: Sequence[Fact], facts: Sequence[Fact]) -> list[Fact]:
    """Finds the other lines that say what is being corrected, or say this for the owner alone."""
    fingerprints = {fact.fingerprint for fact in corrected}
    if statement.scope == "everywhere":
        fingerprints.add(replace(statement, scope=None).fingerprint())
    return [fact for fact in facts if fact.fingerprint in fingerprints and fact.key in (None, statement.key)]


def _alike(statement: Statement, facts: Sequence[Fact], corrected: Sequence[Fact]) -> list[Alike]:
    """Lists the facts that it corrects, then the nearest others."""
    words, near = claim_of(statement.text).keywords, []
    for fact in facts:
        others = claim_of(fact.text).keywords
        cosine = len(words & others) / (math.sqrt(len(words) * len(others)) or 1)
        is_same_subject = fact.key == statement.key if statement.key else _same_section(fact, statement)
        if cosine >= _ALIKE or is_same_subject or fact in corrected:
            is_hidden = fact.scope == "private" and fact.agent != statement.agent
            preview = "" if is_hidden else fact.text[:_PREVIEW_CHARS]
            near.append(Alike(fact.ref, preview, round(cosine, 2), fact.agent))
    near.sort(key=lambda each: (all(each.ref != fact.ref for fact in corrected), -each.similarity))
    return near[: max(_MAX_ALIKE, len(corrected))]


def _same_author(fact: Fact, statement: Statement) -> bool:
    """As link_corrections.sql has it: outside a circle, only private facts have an author."""
    held = fact.agent if fact.circle or fact.scope == "private" else None
    return bool(held == (statement.agent if statement.circle or statement.scope == "private" else None))


def _same_section(fact: Fact, statement: Statement) -> bool:
    same_title = fact.title and statement.title and fact.title.casefold() == statement.title.casefold()
    return bool(same_title) and slug(fact.topic) == slug(statement.topic or "general")


def _name_of(fact: Fact) -> str | None:
    label = _LABEL.match(fact.text)
    name = fact.title or (label and label[1])
    return slug(name) if name else None
