"""What holds about the owner, and the facts that disagree."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Annotated, Literal

from engine.commands import Reason
from engine.commands.registry import command
from engine.common.declared import Positive, Seconds
from engine.common.paging import PageNumber, page_of
from engine.common.refs import Ref
from engine.common.report import Result, Table
from engine.context import Context
from engine.errors import InputError, NotFound
from engine.learn.conflicts.finding import refresh_if_changed
from engine.learn.conflicts.listing import OpenConflict, open_conflicts, open_rows, with_facts
from engine.learn.conflicts.settling import keep_both, retire
from engine.learn.profile.entries import ProfileEntry
from engine.learn.profile.kept import entries_by_subject
from engine.learn.profile.subjects import Subject
from engine.learn.profile.updating import update_profile
from engine.notes.listing import ListedFact
from engine.notes.sync.syncing import sync

CATCH_UP_SECS = 30

SubjectName = Literal[
    "identity",
    "people",
    "home",
    "work",
    "health",
    "things",
    "routine",
    "preference",
    "order",
    "decision",
    "lesson",
]


@dataclass
class Profile(Result):
    entries: list[ProfileEntry]
    headings: dict[str, str]  # of the subjects, in the order to show them
    pending: int  # messages and facts that are yet to be read
    method: Literal["meaning", "cues"]
    totals: dict[str, int]  # how many entries each subject has, on all pages

    def show(self) -> Iterable[str]:
        width = max((len(entry.ref) for entry in self.entries), default=0)
        for subject, entries in groupby(self.entries, lambda entry: entry.subject):
            yield subject.heading
            yield from (
                f"  {each.date or 'undated'!s:10}  {each.ref:{width}}  {each.text}" for each in entries
            )
            yield ""
        if self.entries:
            yield "Newest first. `engine expand REF` shows the source, and `engine forget REF` erases it."
        else:
            yield "Nothing yet. The profile grows from what you tell your agent about yourself."
        yield from self.details


@command("Remembering and forgetting", "profile", "profile --subject health", not_flags=("catch_up_secs",))
def profile(
    context: Context,
    *,
    subject: Annotated[SubjectName | None, "Only this part of it."] = None,
    limit: Annotated[Positive | None, "The most entries to show of each subject."] = None,
    page: PageNumber = 1,
    catch_up_secs: Annotated[Seconds, "The longest to spend on reading what is new."] = CATCH_UP_SECS,
) -> Profile:
    """Show what holds about you: who you are, your people, places, work, health, tastes and standing orders.

    Each entry is your own words or one of your facts, with its date and ref.
    """
    notes = context.notes
    sync(notes)
    deadline = time.monotonic() + catch_up_secs
    run = update_profile(context.store, context.embedder, lambda: time.monotonic() > deadline)
    wanted = {
        name.value: entries
        for name, entries in entries_by_subject(notes, context.agent).items()
        if subject in (None, name)
    }
    totals = {name: len(entries) for name, entries in wanted.items()}
    shown = [each for entries in wanted.values() for each in page_of(entries, page, limit or len(entries))[0]]
    details = []
    if run.pending:
        details.append(f"{run.pending:,} messages and facts are still to be read; run this again for more.")
    if not run.by_meaning:
        details.append("There is no embedding model, so only plain English and Chinese was understood.")
    headings = {each.value: each.heading for each in Subject}
    method: Literal["meaning", "cues"] = "meaning" if run.by_meaning else "cues"
    return Profile(shown, headings, run.pending, method, totals, details=details)


_HOW_TO_SETTLE = "Settle one with `engine conflicts {} --keep later`, `--keep earlier` or `--keep both`."


@dataclass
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
        if not self.conflicts:
            return ["No conflicts."]
        rows = [[each.ref, _dated(each.earlier), _dated(each.later), each.reason] for each in self.conflicts]
        return [Table(["ref", "earlier", "later", "why"], rows), _HOW_TO_SETTLE.format(self.conflicts[0].ref)]


@command(
    "Remembering and forgetting",
    "conflicts",
    "conflicts c1 --keep later",
    "conflicts --keep f7",
    arguments=("ref",),
    not_flags=("known_only",),
)
def conflicts(
    context: Context,
    ref: Annotated[str | None, "One conflict, such as c1."] = None,
    *,
    keep: Annotated[
        str | None, "What is true: `earlier`, `later`, `both`, or a fact's ref, which wins all its conflicts."
    ] = None,
    reason: Reason = "",
    limit: Annotated[Positive | None, "The most conflicts to list."] = None,
    page: PageNumber = 1,
    known_only: Annotated[bool, "List those found so far, without comparing the facts again."] = False,
) -> Conflicts:
    """List the facts that may disagree, or settle which is true. The other moves to the archive."""
    notes = context.notes
    sync(notes)
    if not known_only:
        refresh_if_changed(notes)
    rows = [row for row in open_rows(notes, context.agent) if not ref or row.ref == str(Ref.parse(ref))]
    if ref and not rows:
        raise NotFound(f"there is no open conflict {ref[:40]}; `engine conflicts` lists them")
    if keep is None:
        on_page, more = page_of(rows, page, limit or len(rows))
        shown = with_facts(notes, on_page)
        return Conflicts(shown, total=len(rows), more=more, details=[_summary(each) for each in shown])
    chosen = with_facts(notes, rows)
    keep, cause = keep.strip().lower(), context.cause("conflicts.settle", reason)
    if keep in ("earlier", "later", "both") and not ref:
        raise InputError(f"name the conflict, as in `engine conflicts c1 --keep {keep}`")
    if keep == "both":
        keep_both(notes, cause, chosen[0].ref)
        kept = [chosen[0].earlier.ref, chosen[0].later.ref]
        return Conflicts(
            open_conflicts(notes, agent=context.agent), kept, details=[f"Kept both {kept[0]} and {kept[1]}"]
        )
    winner, losers = _sides(chosen, keep)
    audit = retire(notes, cause, winner, [fact.ref for fact in losers])
    details = [
        f"Kept {winner}",
        *(f"Retired {fact.ref}: {fact.text}" for fact in losers),
        f"`engine undo {audit}` takes it back",
    ]
    return Conflicts(
        open_conflicts(notes, agent=context.agent),
        [winner],
        [fact.ref for fact in losers],
        audit,
        details=details,
    )


def _sides(chosen: list[OpenConflict], keep: str) -> tuple[str, list[ListedFact]]:
    """Gives the ref of the fact to keep, and the facts that it is in conflict with."""
    named = {"earlier": chosen[0].earlier.ref, "later": chosen[0].later.ref} if chosen else {}
    winner = named.get(keep) or str(Ref.parse(keep))
    losers = [each.earlier for each in chosen if each.later.ref == winner]
    losers += [each.later for each in chosen if each.earlier.ref == winner]
    if not losers:
        raise InputError(f"--keep takes earlier, later, both or a fact in the conflict, not {keep!r:.40}")
    return winner, losers


def _dated(fact: ListedFact) -> str:
    return f"{fact.ref} ({fact.stated or 'undated'}) {fact.text}"


def _summary(conflict: OpenConflict) -> str:
    return f"{conflict.ref}: {_dated(conflict.earlier)} | {_dated(conflict.later)}"
