"""Every memory that recall is measured on, and the tables that report how its prompts fared."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from statistics import fmean
from typing import NamedTuple

from benchmarks import conversations, real_workspaces
from benchmarks.conversations import Conversation, Question
from benchmarks.homes import open_engine, temporary_home
from benchmarks.real_workspaces import QUIET, RealWorkspace
from benchmarks.suite import Cell, Options, Table
from engine import Engine

Memory = Conversation | RealWorkspace
SMALL_PACKET = 3_000


class Outcome(NamedTuple):
    """One prompt, and the packet that one contender gave it."""

    corpus: str
    question: Question
    recall: float
    size: int

    @classmethod
    def of(cls, memory: Memory, question: Question, packet: str) -> "Outcome":
        """A prompt that needs no memory scores 1 for getting no packet."""
        if question.kind == QUIET:
            return cls(f"{memory.corpus}, no packet when none is needed", question, not packet, len(packet))
        return cls(memory.corpus, question, memory.packet_recall(question, packet), len(packet))


Outcomes = dict[str, list[Outcome]]  # by contender


def load(options: Options) -> list[Memory]:
    return [*real_workspaces.load(options), *conversations.preferences(options), *conversations.load(options)]


@contextmanager
def filled(memory: Memory, options: Options) -> Iterator[Engine]:
    """A fresh home that holds one memory, not yet embedded."""
    with temporary_home(0, options.cache) as home, open_engine(home) as engine:
        memory.record(engine)
        yield engine


def tables(title: str, outcomes: Outcomes) -> list[Table]:
    """Compares contenders on each corpus, and on the real workspaces by language and by kind."""
    real = {
        name: [o for o in own if o.corpus.startswith(RealWorkspace.corpus)] for name, own in outcomes.items()
    }
    answered = {name: [o for o in own if o.question.kind != QUIET] for name, own in real.items()}
    quiet = {name: [o for o in own if o.question.kind == QUIET] for name, own in real.items()}
    return [
        _table(title, outcomes, lambda o: o.corpus),
        _table(f"{title}: mean characters", outcomes, lambda o: o.corpus, lambda o: o.size),
        _table(f"{title}: real workspaces by kind", answered, lambda o: o.question.kind),
        _table(f"{title}: real workspaces by language", answered, lambda o: o.question.language),
        _table(f"{title}: no packet when none is needed, by language", quiet, lambda o: o.question.language),
    ]


def _table(
    title: str,
    outcomes: Outcomes,
    group_of: Callable[[Outcome], str],
    measure: Callable[[Outcome], float] = lambda outcome: outcome.recall,
) -> Table:
    columns = [_grouped(own, group_of, measure) for own in outcomes.values()]
    rows: list[list[Cell]] = [
        [group, len(values), *(fmean(column[group]) if column[group] else "" for column in columns)]
        for group, values in columns[0].items()
    ]
    return Table(title, ["", "prompts", *outcomes], rows)


def _grouped(
    outcomes: Iterable[Outcome], group_of: Callable[[Outcome], str], measure: Callable[[Outcome], float]
) -> dict[str, list[float]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[group_of(outcome)].append(measure(outcome))
    return groups
