"""From the owner's words to single cited facts in MEMORY.md, as one change that can be undone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.context import Context
from engine.learn.distill.durable import DurableFacts, Merged
from engine.learn.distill.picking import pick
from engine.learn.distill.referee import referee
from engine.learn.distill.utterances import Utterance, is_handled, set_handled
from engine.learn.profile.reader import reader_for
from engine.notes.edit.changes import Pages, change
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.replaced import Replacements
from engine.notes.sync.syncing import sync
from engine.store.models import Distilled, Message


@dataclass
class Distillation:
    read: int  # utterances not read before
    method: str
    merged: Merged = field(default_factory=Merged)
    notes: list[str] = field(default_factory=list)
    audit: str | None = None


def distil(context: Context, utterances: Sequence[Utterance], *, dry_run: bool = False) -> Distillation:
    workspace, store, budget = context.notes, context.store, context.settings.distill.memory_budget_chars
    sync(workspace)
    with store.reading():
        unread = [said for said in utterances if _is_unread(workspace, said)]
        known = [line.statement.text for line in DurableFacts(Pages(workspace)).own_lines(layout.MEMORY)]
    reader, model = reader_for(context.embedder), context.runtime.language_model("WISDOM", context.agent)
    picked = pick(sorted(unread, key=lambda said: said.at), known, reader, model)
    meant = [(said, sentence) for said in unread for sentence in reader.meant_sentences(said.text)]

    def edit(pages: Pages) -> Merged:
        # A model takes its time, and meanwhile a message may have been forgotten.
        left = {said for said in unread if _is_unread(workspace, said)}
        replaced = Replacements(store, context.viewer).retires
        picks = [each for each in picked.picks if each.said in left and not replaced(each.text, each.said.at)]
        return DurableFacts(pages).merge(picks, [pair for pair in meant if pair[0] in left], budget)

    if dry_run:
        with store.reading():
            return Distillation(len(unread), picked.method, edit(Pages(workspace)), picked.notes)
    with store.writing():
        changed = change(workspace, context.cause("distill.syns", f"by {picked.method}"), edit)
        for row in changed.result.rows:
            Distilled.insert(row.__data__).on_conflict_replace().execute()
        set_handled(workspace, "syns", [said.mark for said in unread])
    merged, notes = changed.result, picked.notes
    if unread:
        refereed = referee(workspace, context.actor, picked.picks, model)
        merged.superseded += refereed.retired
        notes += refereed.notes
    return Distillation(len(unread), picked.method, merged, notes, changed.audit)


def _is_unread(workspace: Workspace, said: Utterance) -> bool:
    is_forgotten = Message.select().filter(id=said.message_id or 0, forgotten=1).exists()
    return not is_forgotten and not is_handled(workspace, "syns", said.mark)
