"""How a line that no search finds gets into a packet: plans, the profile, a project's briefing."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from engine.context import Context
from engine.recall.ranking import Candidate


@dataclass(frozen=True)
class Asked:
    context: Context
    session: str | None
    prompt: str  # redacted
    chances: dict[str, float]  # of each label that the classifier has for prompts
    resumes: bool  # it takes up unfinished work
    scopes: str  # those that the caller may read, as a JSON list
    candidates: list[Candidate]  # the likeliest first


@dataclass(frozen=True)
class Offer:
    """One line. It meets the same cut-off and gets the same verdicts as any candidate."""

    section: str  # the lines of one section keep the order in which they were offered
    ref: str  # empty for a line that cites nothing
    label: str
    text: str
    probability: float  # that the reply needs it; 1 pins it
    replaces: tuple[int, ...] = ()  # the passages that it stands in for
    answers: bool = False  # the prompt asks for this very section, which makes other lines less likely


Offering = Callable[[Asked], Iterable[Offer]]
