from dataclasses import dataclass
from datetime import date
from typing import Annotated

from engine.browse.timeline import MOST_TURNS, Activity, CalendarDay
from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.workspace.sync import sync_briefly


@dataclass
class Calendar(Result):
    days: list[CalendarDay]
    today: date
    earlier: date | None  # the nearest day with any activity before this month
    later: date | None
    most_turns: int = MOST_TURNS  # a day with this many may have more


@command("Recall", only="rpc")
def calendar(
    context: Context,
    month: Annotated[date | None, "Any day of the month. By default, the last with any activity."] = None,
) -> Calendar:
    """Count the turns on each day of a month, and tell which days have notes."""
    sync_briefly(context.notes)
    activity, today = Activity(context), context.store.today()
    with context.store.reading():
        days = activity.month((month or activity.last_day(today) or today).replace(day=1))
        return Calendar(days, today, activity.day_before(days[0].day), activity.day_after(days[-1].day))
