"""When a daily job is due.

A job is owed once for each local calendar day, from the moment the wall clock has reached its time.
Counting days instead of hours is what makes sleep and daylight-saving changes harmless: a skipped time
has still been passed, and a repeated hour is still the same day.
"""

from datetime import date, datetime, time, timedelta, tzinfo

ONE_DAY = timedelta(days=1)


def due_day(now: int, zone: tzinfo, trigger: time) -> date:
    """The latest local day whose trigger time has come."""
    local = datetime.fromtimestamp(now / 1000, zone)
    return local.date() if local.time() >= trigger else local.date() - ONE_DAY
