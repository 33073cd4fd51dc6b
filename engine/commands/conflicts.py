from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated

from engine.commands import Reason
from engine.conflicts.finding import refresh_if_changed
from engine.conflicts.listing import OpenConflict, open_conflicts, open_rows, with_facts
from engine.conflicts.settling import keep_both, retire
from engine.context import Context
from engine.declared import Positive
from engine.errors import InputError, NotFound
from engine.paging import PageNumber, page_of
from engine.refs import Ref
from engine.registry import command
from engine.report import Result, Table
from engine.workspace.listing import ListedFact
from engine.workspace.sync import sync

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
    "Markdown memory",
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
