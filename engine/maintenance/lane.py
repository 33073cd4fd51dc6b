"""The maintenance lane: who runs it, and how a cycle goes.

Two locks keep each job to one doer. A daemon or a gateway holds watch.lock for as long as it is the
runner, and any other stands by to take over. cycle.lock is held for one cycle, so that `watch --once`
can take its turn between the runner's. Every step finds its work in the store and can be repeated, so
a runner may be killed at any moment.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from filelock import FileLock, Timeout

from engine.errors import EngineError, SchemaChanged
from engine.maintenance.status import (
    RUNNER_LOCK,
    Runner,
    RunnerKind,
    StepOutcome,
    last_outcomes,
    save_outcomes,
    save_runner,
)
from engine.settings import Settings
from engine.store.database import Store
from engine.text.redact import redact
from engine.version import VERSION

CYCLE_LOCK = "cycle.lock"
STOP_CHECK_SECS = 0.5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    name: str
    run: Callable[[], str]  # says what it did; "" if there was nothing to do


def attempt(store: Store, step: Step) -> StepOutcome:
    """Runs a step, whose failure must not stop the others."""
    started = store.now()
    try:
        return StepOutcome(step.name, True, step.run(), started)
    except SchemaChanged:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, EngineError | OSError) else repr(error)
        return StepOutcome(step.name, False, redact(cause), started)


class Lane:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        kind: RunnerKind,
        steps: Callable[[], Sequence[Step]],
        stop: threading.Event,
    ) -> None:
        self._store = store
        self._settings = settings
        self._steps = steps
        self._stop = stop
        self._runner = Runner(kind, os.getpid(), VERSION, store.now(), store.now())
        self._runner_lock = FileLock(settings.home / RUNNER_LOCK, mode=0o600)

    def run_once(self) -> list[StepOutcome]:
        with self._signing_off():
            return self._cycle(self._take_over(), cooldown_secs=0)

    def run_until_stopped(self, wake: threading.Event, on_wake: Step) -> None:
        """Cycles at each poll interval. In between, `wake` runs one step, even while standing by."""
        next_cycle = time.monotonic()
        with self._signing_off():
            while not self._stop.is_set():
                if time.monotonic() >= next_cycle:
                    self._cycle_if_runner()
                    next_cycle = time.monotonic() + self._settings.watcher.poll_interval_secs
                if wake.wait(min(STOP_CHECK_SECS, next_cycle - time.monotonic())) and not self._stop.is_set():
                    wake.clear()
                    attempt(
                        self._store, on_wake
                    )  # if it fails, the next cycle fails likewise and records why

    def _cycle_if_runner(self) -> None:
        try:
            if self._take_over():
                self._cycle(is_runner=True, cooldown_secs=60)
        except SchemaChanged:
            raise
        except (EngineError, OSError) as error:  # a full disk or a long write must not end the lane
            log.warning("a maintenance cycle could not be recorded: %s", error)

    def _cycle(self, is_runner: bool, cooldown_secs: float) -> list[StepOutcome]:
        with FileLock(self._settings.home / CYCLE_LOCK, mode=0o600):
            earlier = {outcome.name: outcome for outcome in last_outcomes(self._store)}
            outcomes = []
            for step in self._steps():
                last = earlier.get(step.name)
                if self._stop.is_set() or (last and self._is_cooling(last, cooldown_secs)):
                    outcomes += [last] if last else []
                else:
                    outcomes.append(attempt(self._store, step))
            with self._store.writing():
                save_outcomes(self._store, outcomes)
                if is_runner:
                    self._beat()
        return outcomes

    def _is_cooling(self, last: StepOutcome, cooldown_secs: float) -> bool:
        return not last.ok and 0 <= self._store.now() - last.ran_at < cooldown_secs * 1000

    def _take_over(self) -> bool:
        if not self._runner_lock.is_locked:
            try:
                self._runner_lock.acquire(timeout=0.2)  # `status` holds it for an instant
            except Timeout:
                return False
            self._beat()
        return True

    def _beat(self, *, signed_off: bool = False) -> None:
        save_runner(self._store, replace(self._runner, heartbeat_at=self._store.now(), signed_off=signed_off))

    @contextmanager
    def _signing_off(self) -> Iterator[None]:
        try:
            yield
            if self._runner_lock.is_locked:
                self._beat(signed_off=True)
        finally:
            self._runner_lock.release()
