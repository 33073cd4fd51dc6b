from dataclasses import dataclass
from typing import Any

from engine.maintenance.runner import StepOutcome, last_outcomes
from engine.settings import Settings
from engine.store.database import Store


@dataclass(frozen=True)
class LaneStatus:
    steps: list[StepOutcome]
    runner: Any = None
    running: bool = False
    crashed: bool = False


def lane_status(store: Store, _settings: Settings) -> LaneStatus:
    return LaneStatus(last_outcomes(store))
