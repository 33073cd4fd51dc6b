"""When a note was written, from its file name, its headings or the start of its line.

A date in mid-sentence is usually what the note is about, so it dates nothing. Nor does a file's
modification time, which a clone or a restore resets.
"""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from pathlib import PurePosixPath

from engine.text.dates import MONTHS, WRITTEN_DAYS

_YEARS = range(1970, 2200)
_DAY_FORMS = [
    re.compile(r"(?<!\d)(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)"),
    re.compile(r"(?<![\d.])(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d{4})(?!\d)"),
    *map(re.compile, WRITTEN_DAYS),
]
_COMPACT_DAY = re.compile(r"(?<!\d)(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)(?!\d)")
_WEEK_NAME = re.compile(r"(?<!\d)(20\d\d)-W(0[1-9]|[1-4]\d|5[0-2])(?!\d)")
_MONTH_FILE_NAME = re.compile(r"(?<!\d)(20\d\d)-(0[1-9]|1[0-2])$")
_CLOCK = re.compile(r"(?<![\d:+])([01]?\d|2[0-3]):([0-5]\d)(?!\d)")
_CLOCK_IN_NAME = re.compile(r"\d{4}-\d\d-\d\d-([01]\d|2[0-3])([0-5]\d)$")
_ITEM_OPENING = re.compile(r"[\s*•+\[-]{1,8}(?:P[0-3]\] ?\[)?")
_ITEM_CLOSING = re.compile(r"[(（](\d{4}-\d\d-\d\d)[)）]\W{0,3}$")


@dataclass(frozen=True, slots=True)
class Moment:
    day: date
    clock: time = time.min

    def milliseconds(self, zone: tzinfo) -> int:
        return int(datetime.combine(self.day, self.clock, zone).timestamp() * 1000)


def moment_of_file(path: str) -> Moment | None:
    name = PurePosixPath(path).stem
    if day := _day_in(name, None) or _day_of(_COMPACT_DAY.search(name), None):
        return Moment(day, _clock_of(_CLOCK_IN_NAME.search(name)))
    if week := _WEEK_NAME.search(name):
        return Moment(date.fromisocalendar(int(week[1]), int(week[2]), 1))
    if month := _MONTH_FILE_NAME.search(name):
        return Moment(date(int(month[1]), int(month[2]), 1))
    return None


def moment_of_heading(title: str, outer: Moment | None) -> Moment | None:
    clock = _CLOCK.search(title)
    if day := _day_in(title, outer):
        return outer if outer and outer.day == day and not clock else Moment(day, _clock_of(clock))
    return Moment(outer.day, _clock_of(clock)) if outer and clock else outer


def moment_of_item(line: str, outer: Moment | None) -> Moment | None:
    opening = _ITEM_OPENING.match(line)
    start = opening.end() if opening else 0
    if line[start : start + 1].isdigit():
        for form in _DAY_FORMS:
            if day := _day_of(form.match(line, start), outer):
                return Moment(day)
        if outer and (clock := _CLOCK.match(line, start)):
            return Moment(outer.day, _clock_of(clock))
    closing = _ITEM_CLOSING.search(line[-16:])
    day = parse_day(closing[1]) if closing else None
    return Moment(day) if day else outer


def parse_day(text: str) -> date | None:
    """An ISO date, or None if there is no such day."""
    return _day_of(_DAY_FORMS[0].match(text), None)


def parse_stamp(text: str) -> int | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if moment.year not in _YEARS:
        return None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def stamp(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _day_in(text: str, outer: Moment | None) -> date | None:
    return next(filter(None, (_day_of(form.search(text), outer) for form in _DAY_FORMS)), None)


def _day_of(match: re.Match[str] | None, outer: Moment | None) -> date | None:
    if not match:
        return None
    year = int(match.groupdict().get("year") or (outer.day.year if outer else 0))
    month = MONTHS.get(match["month"].lower()) or int(match["month"])
    try:
        return date(year, month, int(match["day"])) if year in _YEARS else None
    except ValueError:
        return None


def _clock_of(match: re.Match[str] | None) -> time:
    return time(int(match[1]), int(match[2])) if match else time.min
