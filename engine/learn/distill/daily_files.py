"""Writes sessions to the daily files, one day at a time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from engine.context import Context
from engine.errors import InputError
from engine.learn.distill.norm import Norm
from engine.notes.format import layout
from engine.notes.sync.syncing import sync
from engine.store.models import Session


class DailyFiles(NamedTuple):
    paths: list[str]
    failures: list[str]


def write_daily_files(
    context: Context, sessions: Sequence[Session], *, dry_run: bool = False, whole: bool = False
) -> DailyFiles:
    """Writes the days with something new, or with `whole` all. A file that fails does not stop the rest."""
    norm = Norm(context.notes, context.actor, context.settings.distill.topic_discovery)
    days, failures = set[date](), []
    if sessions and not dry_run:
        sync(context.notes)  # before the write lock is taken
    pending: dict[date, list[Session]] = defaultdict(list)
    for session in sessions:
        for day in norm.days_of(session, only_new=not whole):
            pending[day].append(session)
    for day, of_the_day in pending.items():
        try:
            changed = None if dry_run else norm.write(of_the_day, day)
        except InputError as error:
            failures.append(str(error))
            continue
        failures += changed.result if changed else []
        if not changed or changed.audit:
            days.add(day)
    return DailyFiles([layout.daily_file(day) for day in sorted(days)], failures)
