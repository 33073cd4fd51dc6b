"""From the owner's words to single cited facts in MEMORY.md, as one change that can be undone.

Only a line that the engine wrote is ever moved. A line that a person added is theirs, even between the
markers, and so is a distilled one that they reworded.
"""

from collections.abc import Sequence
from dataclasses import field, replace

from engine.common.report import Result
from engine.context import Context
from engine.learn.conflicts.finding import record_conflicts, refresh_conflicts
from engine.learn.conflicts.listing import open_conflicts
from engine.learn.distill.picking import Pick, pick
from engine.learn.distill.utterances import Utterance, is_unread, set_handled
from engine.learn.profile.reader import reader_for
from engine.notes.corrections.claim import claim_of
from engine.notes.corrections.judge import Authority, Doubt, authority, doubt
from engine.notes.edit.archive import lineage_key, supersede
from engine.notes.edit.changes import Pages, change
from engine.notes.edit.editing import is_typed_by_hand
from engine.notes.edit.matching import related_facts
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.categories import Category
from engine.notes.format.entries import read_entries
from engine.notes.format.generated import DISTILLED
from engine.notes.format.page import Page
from engine.notes.format.statement import Statement, as_line
from engine.notes.replaced import Replacements
from engine.notes.sync.syncing import sync
from engine.store.citations import cite
from engine.store.models import Distilled, Fact, Message
from engine.text.fingerprints import fingerprint

OVERFLOW = f"{layout.TOPICS}/distilled.md"  # still recalled, but not in every prompt

_SECTIONS: dict[str, tuple[Category, str]] = {
    "lesson": ("case", "## Lessons Learned"),
    "preference": ("preference", "## User Preferences"),
    "decision": ("pattern", "## Durable Decisions & Context"),
}


class LastingFacts(Result):
    method: str  # "local", or the model's name
    dry_run: bool
    added: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    moved: int = 0  # out of MEMORY.md, to keep it within its budget
    audit: str | None = None

    def show(self) -> list[str]:
        add, retire = ("Would add", "Would retire") if self.dry_run else ("Added", "Retired")
        lines = [f"{add}: {text}" for text in self.added] + [f"{retire}: {text}" for text in self.superseded]
        lines += [f"Moved {self.moved} older facts out of MEMORY.md, to keep it short."] if self.moved else []
        lines += [f"`engine undo {self.audit}` takes this back."] if self.audit else []
        return [*(lines or ["Nothing new and lasting was said."]), *self.details]


def distil(context: Context, utterances: Sequence[Utterance], dry_run: bool = False) -> LastingFacts:
    workspace, store = context.notes, context.store
    sync(workspace)
    with store.reading():
        unread = sorted((said for said in utterances if is_unread(workspace, said)), key=lambda said: said.at)
        known = _own_lines(workspace, Pages(workspace)[layout.MEMORY]).values()
    reader, model = reader_for(context.embedder), context.runtime.language_model("DISTILL", context.agent)
    method, picks, notes = pick(unread, list(known), reader, model)

    def edit(pages: Pages) -> LastingFacts:
        done = LastingFacts(method, dry_run, details=notes)
        is_replaced = Replacements(store, context.viewer).retires
        for each in picks:  # a model takes its time, and meanwhile a message may have been forgotten
            if is_unread(workspace, each.said) and not is_replaced(each.text, each.said.at):
                _add(pages, each, done)
        set_handled(workspace, "syns", [said.mark for said in unread])
        done.moved = _keep_within(pages, context.settings.distill.memory_budget_chars)
        return done

    changed = change(workspace, context.cause("distill.syns", f"by {method}"), edit, dry_run)
    if changed.audit:
        refresh_conflicts(workspace)
        if waiting := open_conflicts(workspace, context.viewer):
            notes.append(f"Open conflicts: {len(waiting)}; `engine conflicts` lists them")
    return replace(changed.result, audit=changed.audit)


def _add(pages: Pages, chosen: Pick, done: LastingFacts) -> None:
    workspace, said, claim = pages.workspace, chosen.said, claim_of(chosen.text)
    category, heading = _SECTIONS[chosen.kind]
    source = cite(Message.get_by_id(said.message_id)) if said.message_id else said.source
    statement = Statement(chosen.text, category=category, source=source)
    facts = {fact: _row_of(workspace, fact.text) for fact in related_facts(workspace, statement)}
    if chosen.is_only_denial and all(doubt(claim_of(fact.text), claim) is not Doubt.DENIAL for fact in facts):
        return
    later = (fact for fact, row in facts.items() if (row.said_at if row else fact.stated_at or 0) > said.at)
    if _is_dealt_with(workspace, statement, said.at) or any(
        authority(claim, claim_of(f.text)) for f in later
    ):
        return
    # The sentences around it may take its authority away: "That's what she said."
    is_plain = not claim_of(said.text.replace(chosen.text, " ")).is_qualified
    for fact, row in facts.items():
        if is_plain and _gives_way(pages, fact, row, authority(claim_of(fact.text), claim)):
            statement = replace(statement, key=statement.key or lineage_key(fact))
            supersede(pages, fact, statement.key or "")
            _set_row(workspace, fact.text, row.said_at if row else fact.stated_at or 0, said.at)
            done.superseded.append(fact.text)
    page = pages[layout.MEMORY].titled("# MEMORY")
    page.insert(_end_of_section(page, heading), as_line(statement, workspace.store.day_of(said.at)))
    _set_row(workspace, chosen.text, said.at)
    done.added.append(chosen.text)
    pages.catch_up()
    if chosen.replaces and chosen.replaces not in done.superseded:
        held = Fact.select().filter(
            workspace=workspace.name, archived=0, text__in=[chosen.replaces, chosen.text]
        )
        refs = {fact.text: fact.ref for fact in held}
        if len(refs) == 2:
            record_conflicts(workspace.store, {(refs[chosen.replaces], refs[chosen.text]): Doubt.NOMINATED})


def _gives_way(pages: Pages, fact: Fact, row: Distilled | None, granted: Authority | None) -> bool:
    """A line of ours gives way to any authority, and one that `remember` wrote only to its withdrawal."""
    if not granted or fact.category == "case" or fact.scope == "private":  # a lesson stays learnt
        return False
    if fact.generated:
        return row is not None
    return granted is Authority.WITHDRAWAL and not is_typed_by_hand(pages, fact)


def _is_dealt_with(workspace: Workspace, statement: Statement, said_at: int) -> bool:
    """Tells whether these words already stand, were deleted by a person, or were corrected since."""
    same = list(Fact.select().filter(workspace=workspace.name, fingerprint=statement.fingerprint()))
    if any(fact.document_id and not fact.archived for fact in same):
        return True
    if row := _row_of(workspace, statement.text):
        corrected_at = row.superseded_at or max((fact.superseded_at or 0 for fact in same), default=0)
        return not corrected_at or said_at < corrected_at
    return bool(same) and not any(fact.document_id for fact in same)


def _row_of(workspace: Workspace, text: str) -> Distilled | None:
    row: Distilled | None = Distilled.get_or_none(workspace=workspace.name, fingerprint=fingerprint(text))
    return row


def _set_row(workspace: Workspace, text: str, said_at: int, superseded_at: int | None = None) -> None:
    row = {"workspace": workspace.name, "fingerprint": fingerprint(text), "superseded_at": superseded_at}
    Distilled.insert(**row, said_at=said_at).on_conflict_replace().execute()


def _own_lines(workspace: Workspace, page: Page) -> dict[int, str]:
    """The distilled facts that are as they were written, by line, the oldest first."""
    entries = (entry for entry in read_entries(page.path, page.readable_lines()) if entry.is_generated)
    texts = ((entry.line, entry.statement.text) for entry in entries if entry.statement.priority == "P0")
    own = [(row.said_at, line, text) for line, text in texts if (row := _row_of(workspace, text))]
    return {line: text for _, line, text in sorted(own)}


def _keep_within(pages: Pages, budget: int) -> int:
    """Tells how many lines had to leave MEMORY.md."""
    page, leaving = pages[layout.MEMORY], []
    excess = sum(len(text) + 1 for text in DISTILLED.read(page) or []) - budget
    for line in _own_lines(pages.workspace, page):
        if excess > 0:
            leaving.append(line)
            excess -= len(page.lines[line]) + 1
    if leaving:
        overflow = pages[OVERFLOW].titled("# Distilled")
        moved = [page.lines[line] for line in leaving if page.lines[line] not in overflow.lines]
        overflow.insert(DISTILLED.find_or_add(overflow).stop, moved)
    for line in sorted(leaving, reverse=True):
        page.delete(line, line + 1)
    return len(leaving)


def _end_of_section(page: Page, heading: str) -> int:
    """The line after that heading's last text in our part. The heading is added if it is missing."""
    span = DISTILLED.find_or_add(page)
    start = next((line for line in span if page.lines[line].strip() == heading), None)
    if start is None:
        added = ["", heading] if span else [heading]
        page.insert(span.stop, added, scaffolding=True)
        return span.stop + len(added)
    end = next((line for line in range(start + 1, span.stop) if page.lines[line].startswith("#")), span.stop)
    while not page.lines[end - 1].strip():
        end -= 1
    return end
