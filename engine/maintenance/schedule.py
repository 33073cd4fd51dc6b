"""When a daily job is due.

A job is owed once for each local calendar day, from the moment the wall clock has reached its time.
Counting days instead of hours is what makes sleep and daylight-saving changes harmless: a skipped time
has still been passed, and a repeated hour is still the same day.
"""

from datetime import date, time

from peewee import fn

from engine.store.database import Store
from engine.store.models import DailyJob
from engine.text.dates.calendar import ONE_DAY


def days_owed(store: Store, job: str, agent: str, trigger: time) -> tuple[date, date] | None:
    """The first and last day that a job is owed for. They differ after missed nights."""
    local = store.time_of(store.now())
    due = local.date() if local.time() >= trigger else local.date() - ONE_DAY
    done = DailyJob.select(fn.max(DailyJob.day)).filter(job=job, agent=agent)
    with store.reading():
        # Days done under a clock that had jumped ahead must not hold the job back. One that was
        # done in a time zone further east must.
        latest = done.where(DailyJob.day <= str(due + ONE_DAY)).scalar()
    first = date.fromisoformat(latest) + ONE_DAY if latest else due
    return (first, due) if first <= due else None


def set_done(store: Store, job: str, agent: str, day: date) -> None:
    with store.writing():
        DailyJob.insert(job=job, agent=agent, day=str(day)).on_conflict_ignore().execute()
