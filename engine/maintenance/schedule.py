"""When a daily job is due.

A job is owed once for each local calendar day, from the moment the wall clock has reached its time.
Counting days instead of hours is what makes sleep and daylight-saving changes harmless: a skipped time
has still been passed, and a repeated hour is still the same day.
"""

from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo

from peewee import fn

from engine.store.database import Store
from engine.store.models import DailyJob
from engine.text.dates.calendar import ONE_DAY


def due_day(now: int, zone: tzinfo, trigger: time) -> date:
    """The latest local day whose trigger time has come."""
    local = datetime.fromtimestamp(now / 1000, zone)
    return local.date() if local.time() >= trigger else local.date() - ONE_DAY


@dataclass(frozen=True)
class Daily:
    store: Store
    job: str
    agent: str

    def owed(self, trigger: time) -> tuple[date, date] | None:
        """The first and last day that the job is owed for. They differ after missed nights."""
        due = due_day(self.store.now(), self.store.zone, trigger)
        done = DailyJob.select(fn.max(DailyJob.day)).filter(job=self.job, agent=self.agent)
        with self.store.reading():
            # Days done under a clock that had jumped ahead must not hold the job back. One that was
            # done in a time zone further east must.
            latest = done.where(DailyJob.day <= str(due + ONE_DAY)).scalar()
        first = date.fromisoformat(latest) + ONE_DAY if latest else due
        return (first, due) if first <= due else None

    def set_done(self, day: date) -> None:
        with self.store.writing():
            DailyJob.insert(job=self.job, agent=self.agent, day=str(day)).on_conflict_replace().execute()
