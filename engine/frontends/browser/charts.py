"""The geometry of the bars that show what each candidate's score is made of."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.recall.why import Reason

_COLOURS = 6  # as many as style.css has; the weaker signals share a grey
_FAINT = 0.005


class Segment(NamedTuple):
    signal: str
    value: float
    colour: int  # from 1; 0 is grey
    x: float  # this and the width are in percent
    width: float


class ScoreChart:
    """All bars share one scale. What raises a score runs to the right, and what lowers it runs back."""

    def __init__(self, candidates: Sequence[Reason]) -> None:
        weight: Counter[str] = Counter()
        for candidate in candidates:
            share = 1 if candidate.is_kept else 1 / len(candidates)  # the colours go first to what was kept
            weight.update({name: share * abs(value) for name, value in _signals(candidate).items()})
        self.signals = [name for name, _ in weight.most_common()]
        self.colours = {name: number for number, name in enumerate(self.signals[:_COLOURS], 1)}
        self._scale = 100 / (max(map(_reach, candidates), default=0) or 1)

    def segments(self, candidate: Reason) -> Iterator[Segment]:
        signals = _signals(candidate)
        start, end = 0.0, _reach(candidate) * self._scale
        for name in filter(signals.__contains__, self.signals):
            width = abs(signals[name]) * self._scale
            if signals[name] > 0:
                x, start = start, start + width
            else:
                x = end = end - width
            yield Segment(name, signals[name], self.colours.get(name, 0), round(x, 2), round(width, 2))


def _reach(candidate: Reason) -> float:
    """The longer of its two bars."""
    values = _signals(candidate).values()
    return max(sum(value for value in values if value > 0), -sum(value for value in values if value < 0))


def _signals(candidate: Reason) -> dict[str, float]:
    return {name: value for name, value in candidate.signals.items() if abs(value) >= _FAINT}
