"""The days by which maintenance files and distils messages.

They are local days, except that a day which has begun keeps its start when the time zone changes. Only the
day of the change is longer or shorter, so each moment stays in exactly one day.
"""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from engine.store.database import Store, read_state, write_state

_STATE = "time_zones"
_ONE_DAY = timedelta(days=1)


class _Era(NamedTuple):
    zone: str
    first_day: str  # YYYY-MM-DD
    noted_at: int  # none of its days starts before this


@dataclass(frozen=True)
class FilingDays:
    store: Store
    eras: list[_Era]  # oldest first

    @classmethod
    def of(cls, store: Store) -> Self:
        eras = read_state(store, _STATE) or [(str(store.zone), str(date.min), -(2**62))]
        return cls(store, [_Era(*era) for era in eras])

    def start_of(self, day: date) -> int:
        era = next(era for era in reversed(self.eras) if era.first_day <= str(day))
        midnight = datetime.combine(day, time.min, ZoneInfo(era.zone))
        return max(int(midnight.timestamp() * 1000), era.noted_at)

    def day_of(self, at: int) -> date:
        day = self.store.day_of(at)
        while at < self.start_of(day):
            day -= _ONE_DAY
        while at >= self.start_of(day + _ONE_DAY):
            day += _ONE_DAY
        return day


def note_zone(store: Store) -> bool:
    """Starts an era if the zone has changed, and tells whether it had."""
    days = FilingDays.of(store)
    if has_changed := days.eras[-1].zone != str(store.zone):
        days.eras.append(_Era(str(store.zone), str(days.day_of(store.now()) + _ONE_DAY), store.now()))
    if has_changed or not read_state(store, _STATE):
        write_state(store, _STATE, days.eras)
    return has_changed
