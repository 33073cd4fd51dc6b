"""`distill --mode syns`: from the owner's words to single cited facts, as one change that can be undone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.learn.distill.durable import DurableFacts, Merged
from engine.learn.distill.picking import Picker
from engine.learn.distill.processed import is_handled, set_handled
from engine.learn.distill.referee import referee
from engine.learn.distill.utterances import Utterance
from engine.notes.edit.changes import Pages, change
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.sync.syncing import sync
from engine.store.audit import Cause
from engine.store.models import Distilled, Message


@dataclass
class Synthesis:
    read: int  # utterances not read before
    method: str
    merged: Merged = field(default_factory=Merged)
    notes: list[str] = field(default_factory=list)
    audit: str | None = None


def synthesise(
    workspace: Workspace,
    actor: str,
    utterances: Sequence[Utterance],
    picker: Picker,
    budget: int,
    *,
    dry_run: bool = False,
) -> Synthesis:
    store = workspace.store
    sync(workspace)
    with store.reading():
        unread = [said for said in utterances if _is_unread(workspace, said)]
        known = [line.statement.text for line in DurableFacts(Pages(workspace)).own_lines(layout.MEMORY)]
    picked = picker.pick(sorted(unread, key=lambda said: said.at), known)

    def edit(pages: Pages) -> Merged:
        # A model takes its time, and meanwhile a message may have been forgotten.
        picks = [each for each in picked.picks if _is_unread(workspace, each.said)]
        return DurableFacts(pages).merge(
            picks, [said for said in unread if _is_unread(workspace, said)], budget
        )

    if dry_run:
        with store.reading():
            return Synthesis(len(unread), picked.method, edit(Pages(workspace)), picked.notes)
    with store.writing():
        changed = change(workspace, Cause(actor, "distill.syns", f"by {picked.method}"), edit)
        for row in changed.result.rows:
            Distilled.insert(
                workspace=row.workspace,
                fingerprint=row.fingerprint,
                said_at=row.said_at,
                superseded_at=row.superseded_at,
            ).on_conflict_replace().execute()
        set_handled(workspace, "syns", [said.mark for said in unread])
    merged, notes = changed.result, picked.notes
    if unread:
        refereed = referee(workspace, actor, picked.picks, picker.model)
        merged.superseded += refereed.retired
        notes += refereed.notes
    return Synthesis(len(unread), picked.method, merged, notes, changed.audit)


def _is_unread(workspace: Workspace, said: Utterance) -> bool:
    is_forgotten = Message.select().filter(id=said.message_id or 0, forgotten=1).exists()
    is_corrected = workspace.store.query("conflicts/corrections_of", ids=[said.message_id])
    return not (is_forgotten or is_corrected) and not is_handled(workspace, "syns", said.mark)
