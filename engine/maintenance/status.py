"""What the lane keeps about itself, so that `status` and `health` can tell from any process."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from engine.settings import Settings
from engine.store.database import Store
from engine.store.state import read_state, write_state

RunnerKind = Literal["daemon", "gateway", "client", "once"]
RUNNER_LOCK = "watch.lock"


@dataclass(frozen=True)
class Runner:
    kind: RunnerKind
    pid: int
    version: str
    started_at: int
    heartbeat_at: int
    signed_off: bool = False


@dataclass(frozen=True)
class StepOutcome:
    name: str
    ok: bool
    detail: str  # what was done, "" if there was nothing to do, or the error
    ran_at: int


@dataclass(frozen=True)
class LaneStatus:
    runner: Runner | None  # the last to hold the lane
    running: bool
    steps: list[StepOutcome]

    @property
    def crashed(self) -> bool:
        return self.runner is not None and not self.running and not self.runner.signed_off


def lane_status(store: Store, settings: Settings) -> LaneStatus:
    runner = read_state(store, "lane_runner")
    return LaneStatus(runner and Runner(**runner), is_held(settings.home / RUNNER_LOCK), last_outcomes(store))


def last_outcomes(store: Store) -> list[StepOutcome]:
    return [StepOutcome(**outcome) for outcome in read_state(store, "lane_steps", [])]


def save_outcomes(store: Store, outcomes: list[StepOutcome]) -> None:
    write_state(store, "lane_steps", [asdict(outcome) for outcome in outcomes])


def save_runner(store: Store, runner: Runner) -> None:
    write_state(store, "lane_runner", asdict(runner))


def is_held(lock_file: Path) -> bool:
    """The system frees a dead process's lock, so this is never stale, as a stored pid can be."""
    from filelock import FileLock, Timeout  # `engine.api` imports this module

    if not lock_file.exists():
        return False
    try:
        with FileLock(lock_file, timeout=0, mode=0o600):
            return False
    except Timeout:
        return True
