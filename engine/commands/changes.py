"""Facts that disagree, the changes that were made, and taking one back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated

from engine.access import Viewer
from engine.commands.registry import PageNumber, Reason, command
from engine.common.declared import Positive
from engine.common.refs import Ref, RefKind, id_in
from engine.common.report import Result, Table, page_of
from engine.context import Context
from engine.errors import InputError, NotFound
from engine.learn.conflicts import OpenConflict, keep_both, open_conflicts, refresh_if_changed, settle
from engine.learn.profile.entries import read_briefly
from engine.notes.edit.changes import undo as reverse_change
from engine.notes.format import layout
from engine.notes.format.dating import stamp
from engine.notes.format.entries import read_entries
from engine.notes.format.page import read_lines, served_lines
from engine.notes.listing import ListedFact, readers_of
from engine.notes.statements import sentences_of
from engine.notes.sync.syncing import sync
from engine.store.audit import digests_of
from engine.store.models import Audit, AuditHunk, Fact, Message

_CATCH_UP_SECS = 1
_HOW_TO_SETTLE = "Settle one with `engine conflicts {} --keep later`, `--keep earlier` or `--keep both`."


class Conflicts(Result):
    conflicts: list[OpenConflict]  # those still open
    kept: list[str] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)
    audit: str | None = None
    total: int = 0  # in a listing: how many there are on all pages
    more: bool = False

    def show(self) -> Iterable[str | Table]:
        if self.kept:
            return self.details
        rows = [[each.ref, _dated(each.earlier), _dated(each.later), each.reason] for each in self.conflicts]
        hint = _HOW_TO_SETTLE.format(rows and rows[0][0])
        return [Table(["ref", "earlier", "later", "why"], rows, if_empty="No conflicts.", footer=hint)]


@command("conflicts", "conflicts c1 --keep later", "conflicts --keep f7", not_flags=("known_only",))
def conflicts(
    context: Context,
    ref: Annotated[str | None, "One conflict, such as c1."] = None,
    *,
    keep: Annotated[str | None, "`earlier`, `later`, `both`, or a fact that wins all its conflicts."] = None,
    reason: Reason = "",
    limit: Annotated[Positive | None, "The most conflicts to list."] = None,
    page: PageNumber = 1,
    known_only: Annotated[bool, "List those found so far, without comparing the facts again."] = False,
) -> Conflicts:
    """List the facts and statements that may disagree, or settle which is true. The other is retired."""
    notes, viewer = context.notes, context.viewer
    sync(notes)
    if not known_only:
        read_briefly(context.store, context.embedder, _CATCH_UP_SECS)
        refresh_if_changed(notes, viewer)
    chosen = [each for each in open_conflicts(notes, viewer) if not ref or each.ref == str(Ref.parse(ref))]
    if ref and not chosen:
        raise NotFound(f"there is no open conflict {ref[:40]}; `engine conflicts` lists them")
    if keep is None:
        shown, more = page_of(chosen, page, limit or len(chosen))
        return Conflicts(shown, total=len(chosen), more=more)
    keep, cause = keep.strip().lower(), context.cause("conflicts.settle", reason)
    if keep in ("earlier", "later", "both") and not ref:
        raise InputError(f"name the conflict, as in `engine conflicts c1 --keep {keep}`")
    losers: list[ListedFact] = []
    if keep == "both":
        audit: str | None = keep_both(notes, cause, chosen[0])
        kept = [chosen[0].earlier.ref, chosen[0].later.ref]
    else:
        winner, losers = _sides(chosen, keep)
        kept, audit = [winner.ref], settle(notes, viewer, cause, winner, [fact.ref for fact in losers])
    retired = {fact.ref: f"Retired {fact.ref}: {fact.text}" for fact in losers}
    details = [f"Kept {' and '.join(kept)}", *retired.values(), f"`engine undo {audit}` takes it back"]
    return Conflicts(open_conflicts(notes, viewer), kept, list(retired), audit, details=details)


def _sides(chosen: list[OpenConflict], keep: str) -> tuple[ListedFact, list[ListedFact]]:
    """Gives the statement to keep, and those that it is in conflict with."""
    named = {"earlier": chosen[0].earlier.ref, "later": chosen[0].later.ref} if chosen else {}
    winner = named.get(keep) or str(Ref.parse(keep))
    losers = [each.earlier for each in chosen if each.later.ref == winner]
    losers += [each.later for each in chosen if each.earlier.ref == winner]
    if not losers:
        raise InputError(f"--keep takes earlier, later, both or a fact in the conflict, not {keep!r:.40}")
    return next(side for each in chosen for side in (each.earlier, each.later) if side.ref == winner), losers


def _dated(fact: ListedFact) -> str:
    return f"{fact.ref} ({fact.stated or 'undated'}) {fact.text}"


_MOST_FACTS = 3
_MOST_HUNKS = 20
_SAID_CHARS = 300
_TITLES = {
    "remember": "Remembered",
    "remove": "Removed",
    "forget": "Erased",
    "pin": "Pinned",
    "promote": "Copied to another file",
    "conflicts": "Settled",
    "undo": "Took back a change",
    "janitor": "Archived",
    "distill": "Noted from chat",
    "lesson add": "Added a lesson",
    "lesson render": "Tidied the lessons",
    "state": "Updated the session state",
    "daily-log": "Wrote the daily log",
    "import": "Imported",
    "review": "Reviewed the notes",
    "rewind": "Followed a rewind",
    "agenda.done": "Marked as done",
    "agenda.cancelled": "Marked as cancelled",
    "agenda.open": "Reopened",
}


@dataclass(frozen=True)
class ChangedFact:
    text: str
    is_history: bool = False  # by now


@dataclass(frozen=True)
class ChangeRow:
    ref: str
    at: str
    actor: str
    action: str
    reason: str
    refs: list[str]
    files: list[str]
    undone_by: str | None
    facts: list[ChangedFact]  # the first few that it concerns
    can_undo: bool
    title: str  # the action, in plain words

    def __str__(self) -> str:
        return f"{self.title}: {self.facts[0].text:.100}" if self.facts else self.title


class History(Result):
    changes: list[ChangeRow]
    more: bool = False

    def show(self) -> Iterable[str | Table]:
        rows = []
        for row in self.changes:
            what = f"{row} (undone by {row.undone_by})" if row.undone_by else str(row)
            rows.append([row.ref, row.at, row.actor, what, " ".join([*row.refs, *row.files]), row.reason])
        return [Table(["ref", "when", "who", "what", "where", "why"], rows, if_empty="No changes yet.")]


@command("history --limit 5")
def history(
    context: Context, *, limit: Annotated[Positive, "The most changes to list."] = 20, page: PageNumber = 1
) -> History:
    """List the changes that the engine made, newest first."""
    rows = Audit.select().where(Audit.workspace.in_([context.notes.name, ""])).order_by(Audit.id.desc())
    with context.store.reading():
        shown, more = page_of(rows.limit(min(page * limit + 1, 1 << 62)), page, limit)
        return History([_described(context, row) for row in shown], more)


def _described(context: Context, row: Audit) -> ChangeRow:
    """Needs an open transaction."""
    viewer, undone_by = context.viewer, f"a{row.undone_by}" if row.undone_by else None
    refs, files = row.refs.split(), list(digests_of(row))
    hunks = list(AuditHunk.select().filter(audit_id=row.id).order_by(AuditHunk.id).limit(_MOST_HUNKS))
    rulings = [text for _, text in context.store.query("notes/ruling", audit_id=row.id)]
    facts = [ChangedFact(text) for (text,) in context.store.query("plans/ruled_in", audit_id=row.id)]
    facts = facts or _named_facts(viewer, refs) or _written_facts(viewer, hunks) or _said(refs)
    facts += [ChangedFact(it, not undone_by) for it in rulings if it not in (None, *(f.text for f in facts))]
    title = _TITLES.get(row.action) or _TITLES.get(re.split("[. ]", row.action)[0], "Changed")
    if row.action == "remember" and (rulings or any(map(layout.in_archive, files))):
        title = "Corrected"
    can_undo = not undone_by and bool(hunks or (rulings and not files))
    cause = row.ref, stamp(row.at), row.actor, row.action, row.reason
    return ChangeRow(*cause, refs, files, undone_by, facts[:_MOST_FACTS], can_undo, title)


def _named_facts(viewer: Viewer, refs: list[str]) -> list[ChangedFact]:
    ids = [id_in(ref, RefKind.FACT) for ref in refs]
    facts = Fact.select().where(Fact.id.in_(ids), Fact.text != "").order_by(Fact.id.desc())
    return [ChangedFact(it.text, bool(it.archived)) for it in facts if viewer.may_see(*readers_of(it))]


def _said(refs: list[str]) -> list[ChangedFact]:
    """Reads the sentences of chat that a change names, such as a plan or the sides of a conflict."""
    named = [ref for ref in map(Ref.parse, refs) if ref and ref.kind is RefKind.MESSAGE]
    messages = ((ref.line, Message.get_or_none(id=ref.key, noise=0, forgotten=0)) for ref in named)
    sentences = (sentences_of(it.text)[line - 1 : line] if line else [it.text] for line, it in messages if it)
    return [ChangedFact(text[:_SAID_CHARS]) for found in sentences for text in found]


def _written_facts(viewer: Viewer, hunks: list[AuditHunk]) -> list[ChangedFact]:
    """Reads the lines themselves, for a lesson, a pin, or a fact that is no longer in any file."""
    lines = (read_lines(bytes(hunk.added or hunk.removed)) for hunk in hunks if not hunk.scaffolding)
    statements = (entry.statement for it in lines for entry in read_entries(layout.MEMORY, served_lines(it)))
    return [ChangedFact(each.text) for each in statements if viewer.may_see(*each.readers)]


class Undone(Result):
    undone: str
    audit: str | None


@command("undo", "undo a9")
def undo(
    context: Context, ref: Annotated[str | None, "A change from `history`. By default, the latest."] = None
) -> Undone:
    """Reverse one change. It is refused if the same lines have been edited since."""
    changed = reverse_change(context.notes, context.actor, ref)
    row = changed.result
    with context.store.reading():
        detail = f"Undid {row.ref} ({_described(context, row)})"
    return Undone(row.ref, changed.audit, details=[detail])
