from collections import Counter
from datetime import time
from zoneinfo import ZoneInfo

import pytest

from engine.maintenance.cycle import days_owed, set_done
from engine.store.database import Store


@pytest.mark.parametrize(
    ("zone", "start", "trigger"),
    [
        ("Europe/Berlin", "2026-03-27T12:00Z", time(2, 30)),  # 02:30 is skipped
        ("Europe/Berlin", "2026-10-23T12:00Z", time(2, 30)),  # 02:30 comes twice
        ("America/Santiago", "2026-09-04T12:00Z", time(0, 0)),  # midnight is skipped
        ("America/Santiago", "2026-04-02T12:00Z", time(23, 30)),  # the day's last hour comes twice
    ],
)
def test_a_job_runs_once_a_day_across_a_clock_change(home, clock, zone, start, trigger):
    clock.set(start)
    store = Store(home / "memory.db", clock=clock, zone=ZoneInfo(zone))
    job, runs = (store, "job", "main"), Counter()
    set_done(*job, days_owed(*job, trigger)[1])
    for _ in range(4 * 24 * 4):
        clock.advance(minutes=15)
        if owed := days_owed(*job, trigger):
            assert owed == (store.today(), store.today())
            runs[store.today()] += 1
            set_done(*job, owed[1])
    store.close()
    assert list(runs.values()) == [1, 1, 1, 1]


def test_missed_days_are_owed_and_a_clock_that_jumped_ahead_blocks_nothing(engine, clock):
    job = engine.store, "job", "main"
    set_done(*job, engine.store.today())
    clock.set("2031-01-01T12:00Z")
    set_done(*job, engine.store.today())
    clock.set("2026-03-07T12:00Z")
    assert [str(day) for day in days_owed(*job, time.min)] == ["2026-03-05", "2026-03-07"]
