"""After synthesis: finds the new conflicts, and puts each to a language model once, if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from engine.errors import ProviderError
from engine.learn.conflicts.finding import Suspicion, current_facts, record_conflicts, refresh_conflicts
from engine.learn.conflicts.listing import OpenConflict, open_conflicts
from engine.learn.conflicts.settling import keep_both, retire
from engine.learn.distill.durable import DurableFacts
from engine.learn.distill.picking import Pick
from engine.models.llm import Model
from engine.notes.corrections.judge import Doubt
from engine.notes.corrections.verdict import DisputedPair, Ruling, ask_for_rulings
from engine.notes.edit.changes import Pages
from engine.notes.folder import Workspace
from engine.notes.sync.facts import get_fact
from engine.store.audit import Cause
from engine.store.models import Conflict

_MOST_PAIRS = 20  # in one run; the rest wait for the next
_LONGEST_FACT = 500


@dataclass
class Refereed:
    retired: list[str] = field(default_factory=list)  # their texts
    notes: list[str] = field(default_factory=list)


def referee(workspace: Workspace, actor: str, picks: Sequence[Pick], model: Model | None) -> Refereed:
    refresh_conflicts(workspace)
    record_conflicts(workspace, _nominated(workspace, picks))
    done = _apply_rulings(workspace, actor, model) if model else Refereed()
    if waiting := open_conflicts(workspace):
        done.notes.append(f"conflicts={len(waiting)}; `engine conflicts` lists them")
    return done


def _nominated(workspace: Workspace, picks: Sequence[Pick]) -> list[Suspicion]:
    """Lists the pairs in which the model that picked a sentence took it for a correction."""
    named = {frozenset((pick.replaces, pick.text)) for pick in picks if pick.replaces}
    texts = frozenset().union(*named)
    facts = [fact for fact in current_facts(workspace) if fact.generated and fact.text in texts]
    return [
        Suspicion(earlier, later, Doubt.NOMINATED)
        for earlier, later in combinations(facts, 2)
        if {earlier.text, later.text} in named
    ]


def _apply_rulings(workspace: Workspace, actor: str, model: Model) -> Refereed:
    done, disputed = Refereed(), _unasked(workspace)[:_MOST_PAIRS]
    if not disputed:
        return done
    try:
        rulings = ask_for_rulings(model, [_pair(conflict) for conflict in disputed])
    except ProviderError as error:
        return Refereed(notes=[f"verdicts=none, because {error}"])
    cause = Cause(actor, "conflicts.verdict", f"by {model.name}")
    for conflict in disputed:
        # A model takes its time, and meanwhile either fact may have been edited, retired or forgotten.
        if _pair(conflict) not in map(_pair, open_conflicts(workspace)):
            continue
        if rulings[conflict.ref] is Ruling.REPLACES:
            change = retire(workspace, cause, conflict.later.ref, [conflict.earlier.ref])
            done.retired.append(conflict.earlier.text)
            done.notes.append(f"verdict={conflict.later.ref} replaces {conflict.earlier.ref}; undo={change}")
        elif rulings[conflict.ref] is Ruling.BOTH_HOLD:
            keep_both(workspace, cause, conflict.ref)
        with workspace.store.writing():
            Conflict.update(asked=True).where(Conflict.id == conflict.id).execute()
    return done


def _unasked(workspace: Workspace) -> list[OpenConflict]:
    """Lists the conflicts that a model may rule on. A line that a person wrote is theirs to retire."""
    with workspace.store.reading():
        durable = DurableFacts(Pages(workspace))
        asked = set(Conflict.select(Conflict.id).where(Conflict.asked == 1).scalars())
        return [
            conflict
            for conflict in open_conflicts(workspace)
            if conflict.id not in asked
            and not (conflict.earlier.guild or conflict.earlier.scope == "private")
            and max(len(conflict.earlier.text), len(conflict.later.text)) <= _LONGEST_FACT
            and durable.is_written_by_engine(get_fact(workspace, conflict.earlier.ref))
        ]


def _pair(conflict: OpenConflict) -> DisputedPair:
    earlier, later = conflict.earlier, conflict.later
    return DisputedPair(conflict.ref, earlier.text, str(earlier.stated), later.text, str(later.stated))
