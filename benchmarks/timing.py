"""Timing that stays fair on a busy machine."""

import statistics
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

Key = TypeVar("Key", bound=Hashable)

_ROUND = 10


@dataclass
class Timings:
    milliseconds: list[float] = field(default_factory=list)
    results: list[Any] = field(default_factory=list)

    def measure(self, function: Callable[..., object], *arguments: object, **options: object) -> None:
        started = time.perf_counter()
        result = function(*arguments, **options)
        self.milliseconds.append((time.perf_counter() - started) * 1000)
        self.results.append(result)

    @property
    def p50(self) -> float:
        return statistics.median(self.milliseconds)

    @property
    def p95(self) -> float:
        return statistics.quantiles(self.milliseconds, n=20, method="inclusive")[-1]


def interleaved(
    contenders: Mapping[Key, Callable[[Any], object]], inputs: Sequence[Any]
) -> dict[Key, Timings]:
    """Gives every input to every contender, a few at a time in turn, so that all meet the same load."""
    timings = {key: Timings() for key in contenders}
    for start in range(0, len(inputs), _ROUND):
        for key, contender in contenders.items():
            for item in inputs[start : start + _ROUND]:
                timings[key].measure(contender, item)
    return timings
