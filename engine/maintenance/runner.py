"""The one maintenance runner, for the gateway, a warm engine, a daemon and `watch --once` alike.

Whoever runs a cycle holds cycle.lock meanwhile. Every step finds its work in the store and can be repeated,
so a runner may be killed at any moment.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass

from filelock import FileLock, Timeout

from engine.common.report import Finding
from engine.context import Context
from engine.errors import EngineError, InputError, SchemaChanged
from engine.maintenance.cycle import Cycle
from engine.maintenance.resident import last_resident, resident
from engine.settings import Settings
from engine.store.database import Store, read_state, write_state
from engine.store.models import DAILY_FILES_JOB, FACTS_JOB
from engine.text.redact import redact
from engine.version import VERSION

LOCK = "cycle.lock"
_LAST_STEPS = "last_cycle"
_STOP_CHECK_SECS = 0.5
_MAX_AGE_VARIABLE, _MAX_AGE_SECS = "MOON_HEALTH_MAX_CYCLE_AGE_SECS", 600

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StepOutcome:
    name: str
    ok: bool
    detail: str  # what was done, "" if there was nothing to do, or the error
    ran_at: int

    @property
    def title(self) -> str:
        job, *agent = self.name.partition(":")
        return "".join([{DAILY_FILES_JOB: "daily files", FACTS_JOB: "facts"}.get(job, job), *agent])


def run_cycle(cycle: Cycle, *, waits: bool = True) -> list[StepOutcome]:
    """Unless it waits for a cycle that another process is running, that one counts for both."""
    if cycle.context.settings.link:  # the machine that has the memory maintains it
        return []
    store = cycle.context.store
    if cycle.dry_run:
        return [_attempt(store, *step) for step in cycle.steps().items()]
    with suppress(Timeout), FileLock(store.path.with_name(LOCK), timeout=-1 if waits else 0, mode=0o600):
        outcomes = [_attempt(store, *step) for step in cycle.steps().items() if not cycle.stop.is_set()]
        if not cycle.stop.is_set():
            write_state(store, _LAST_STEPS, [asdict(outcome) for outcome in outcomes])
        return outcomes
    return []


def maintain(cycle: Cycle, wake: threading.Event) -> None:
    """Runs a cycle at each interval until it is stopped. In between, `wake` has a new turn taken in."""
    context, next_cycle = cycle.context, time.monotonic()
    while not cycle.stop.is_set():
        try:
            if time.monotonic() >= next_cycle:
                try:
                    context.runtime.refresh()
                    run_cycle(cycle, waits=False)
                finally:
                    next_cycle = time.monotonic() + context.settings.watcher.poll_interval_secs
            if wake.wait(min(_STOP_CHECK_SECS, next_cycle - time.monotonic())) and not cycle.stop.is_set():
                wake.clear()
                if not context.settings.link:
                    _attempt(context.store, "turn", cycle.after_turn)  # the next cycle would record a failure
        except SchemaChanged:
            raise
        except (EngineError, OSError) as error:  # a full disk or a long write must not end maintenance
            log.warning("a maintenance cycle failed: %s", error)


def _attempt(store: Store, name: str, step: Callable[[], str]) -> StepOutcome:
    """Runs a step, whose failure must not stop the others."""
    try:
        return StepOutcome(name, True, step(), store.now())
    except SchemaChanged:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, EngineError | OSError) else repr(error)
        return StepOutcome(name, False, redact(cause), store.now())


def last_outcomes(store: Store) -> list[StepOutcome]:
    return [StepOutcome(**outcome) for outcome in read_state(store, _LAST_STEPS, [])]


def maintenance_checks(context: Context) -> Iterator[Finding]:
    steps = last_outcomes(context.store)
    yield _runner_check(context, max((step.ran_at for step in steps), default=0))
    for step in (step for step in steps if not step.ok):
        yield Finding("watcher", "warning", f"{step.title} failed: {step.detail}", "engine watch --once")


def _runner_check(context: Context, last_cycle_at: int) -> Finding:
    home, max_age_secs = context.settings.home, _max_age_secs(context.settings)
    if not (running := resident(home)):
        if (dead := last_resident(home)) and dead.kind == "daemon":
            return Finding("watcher", "failure", f"the daemon (pid {dead.pid}) died", "engine restart")
        return Finding("watcher", "note", "not running; it starts when an agent uses this memory")
    who = f"the {running.kind}'s (pid {running.pid})"
    fix = {"gateway": "openclaw gateway restart", "daemon": "engine restart"}.get(running.kind, "engine stop")
    age_secs = (context.store.now() - max(last_cycle_at, running.started_at)) // 1000
    if age_secs > max_age_secs:
        return Finding("watcher", "failure", f"{who} is stale: no cycle for {age_secs} seconds", fix)
    if running.version != VERSION:
        return Finding("watcher", "failure", f"{who} is version {running.version}, not {VERSION}", fix)
    return Finding("watcher", "ok", f"{who} is running")


def _max_age_secs(settings: Settings) -> float:
    given = settings.env.get(_MAX_AGE_VARIABLE, "").strip()
    if given and not given.isdecimal():
        raise InputError(f"{_MAX_AGE_VARIABLE} must be a whole number of seconds, not {given!r:.60}")
    return int(given) if given else max(_MAX_AGE_SECS, 2 * settings.watcher.poll_interval_secs)
