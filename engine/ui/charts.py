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
    """All bars share one scale and one zero. What lowers a score goes to its left."""

    def __init__(self, candidates: Sequence[Reason]) -> None:
        weight: Counter[str] = Counter()
        for candidate in candidates:
            weight.update({name: abs(value) for name, value in _signals(candidate).items()})
        self.signals = [name for name, _ in weight.most_common()]
        self.colours = {name: number for number, name in enumerate(self.signals[:_COLOURS], 1)}
        values = [_signals(candidate).values() for candidate in candidates]
        below = max((-sum(v for v in each if v < 0) for each in values), default=0)
        above = max((sum(v for v in each if v > 0) for each in values), default=0)
        self._scale = 100 / (below + above or 1)
        self.zero = round(below * self._scale, 2)

    def segments(self, candidate: Reason) -> Iterator[Segment]:
        signals = _signals(candidate)
        left = right = self.zero
        for name in filter(signals.__contains__, self.signals):
            width = abs(signals[name]) * self._scale
            if signals[name] > 0:
                x, right = right, right + width
            else:
                x = left = left - width
            yield Segment(name, signals[name], self.colours.get(name, 0), round(x, 2), round(width, 2))


def _signals(candidate: Reason) -> dict[str, float]:
    return {name: value for name, value in candidate.signals.items() if abs(value) >= _FAINT}
