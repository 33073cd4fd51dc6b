"""Calendar arithmetic, and dates in digits, which every language shares. Seasons are northern."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial

CENTURIES = frozenset({"19", "20"})
ONE_DAY = timedelta(days=1)

_CUE = re.compile(r"[a-zà-ԯḀ-ỿ]{2,}|(?:19|20)(?=\d\d)|\d|/(?=\d)|[^\0-\u052f\u1e00-\u2fff]")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# Not part of a version, an address or a longer number.
_START = r"(?<![a-z\d.@])"
_END = r"(?!\d|[./]\d)"
_MONTH_THEN_DAY = r"(?P<separator>[-/])(?P<month>\d\d?)(?P=separator)(?P<day>\d\d?)"
_EITHER_ORDER = r"(?P<left>\d\d?)(?P<separator>[-/.])(?P<right>\d\d?)(?P=separator)"
_DAY_AND_MONTH = (
    r"(?P<preposition>\b(?:on|since|until|due) (?!24/7))?"
    r"(?<![\w./-])(?P<left>\d\d?)/(?P<right>\d\d?)(?![\w/%]|[.,-]\d)"
)
_TIME = re.compile(
    r"(?P<late>下午|晚上|午後|오후 ?)?(?<![\d:.])(?P<hour>[01]?\d|2[0-3])(?:"
    r"(?:[:.](?P<minutes>[0-5]\d))? ?(?:(?P<half>[ap])\.?m\b|uhr\b|uur\b)"
    r"|[:h](?P<exact>[0-5]\d)(?!\d)|h\b"
    r"|[点點時시](?![間간])(?P<thirty> ?[半반])?(?: ?(?P<count>[0-5]?\d)[分분])?)",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True)
class Days:
    first: date
    last: date  # inclusive
    yearless: bool = False  # the text gave no year, so the same days of another year may be meant
    weekless: bool = False  # it gave only a day of the week


def day(when: date) -> Days:
    return Days(when, when)


def months(year: int, first_month: int, count: int = 1) -> Days:
    """`count` whole months. The month may lie outside 1 to 12, and carries into the year."""
    return Days(_first_of(year, first_month), _first_of(year, first_month + count) - timedelta(1))


def third(whole: Days, index: int) -> Days:
    """The early (0), middle (1) or late (2) part of a period."""
    length = ((whole.last - whole.first).days + 2) // 3
    first = whole.first + timedelta(index * length)
    return Days(first, whole.last if index == 2 else first + timedelta(length - 1))


def nth_week(whole: Days, ordinal: int, *, is_weekend: bool) -> Days:
    """The fifth is the last."""
    first = whole.last - timedelta(6) if ordinal == 5 else whole.first + timedelta(weeks=ordinal - 1)
    saturday = first + timedelta((5 - first.weekday()) % 7)
    return Days(saturday, saturday + ONE_DAY) if is_weekend else Days(first, first + timedelta(6))


def _first_of(year: int, month: int) -> date:
    carry, index = divmod(month - 1, 12)
    return date(year + carry, index + 1, 1)


@dataclass(frozen=True)
class Anchor:
    """The day on which something was said, from which relative dates are counted."""

    today: date
    looking_back: bool
    looking_ahead: bool = False

    def shifted(self, unit: str, count: int) -> Days:
        """The calendar day, week, weekend, month or year that lies `count` of them from this one."""
        if unit == "day":
            return day(self.today + timedelta(count))
        if unit == "month":
            return months(self.today.year, self.today.month + count)
        if unit == "year":
            return months(self.today.year + count, 1, 12)
        return Days(self.weekday(5 if unit == "weekend" else 0, count), self.weekday(6, count))

    def about(self, unit: str, count: int) -> Days:
        """As `shifted`, but "two weeks ago" means the days around then, whatever week they fall in."""
        if unit != "week":
            return self.shifted(unit, count)
        middle = self.today + timedelta(weeks=count)
        return Days(middle - timedelta(3), middle + timedelta(3))

    def trailing(self, unit: str, count: int) -> Days:
        """The stretch that ends today, as in "the past three weeks"."""
        length = {"day": 1, "week": 7, "month": 31, "year": 366}[unit]
        return Days(self.today - timedelta(length * count), self.today)

    def weekday(self, index: int, weeks: int) -> date:
        return self.today + timedelta(index - self.today.weekday(), weeks=weeks)

    def some_weekday(self, index: int, direction: int | None) -> Days:
        """Last (-1), this (0), next (1) or an unqualified (None) Tuesday."""
        if direction == 0:  # said on a Saturday, a plan for "this Monday" is not in the past
            return day(self.weekday(index, self.looking_ahead and index < self.today.weekday()))
        if direction == 1 and index - self.today.weekday() <= 3:  # or it would be plain "Tuesday"
            return day(self.weekday(index, 1))
        chosen = self._choose([day(self.weekday(index, weeks)) for weeks in (-1, 0, 1)], direction)
        return replace(chosen, weekless=direction is None)

    def next_day_numbered(self, number: int) -> Days:
        """Today or the next day that is the 15th, say, of its month."""
        ahead = (self.today + timedelta(count) for count in range(62))
        return day(min(each for each in ahead if each.day == number))

    def some_year(self, days_in: Callable[[int], Days], direction: int | None = None) -> Days:
        """Last (-1), this (0), next (1) or an unqualified (None) March."""
        candidates = []
        for year in range(self.today.year - 4, self.today.year + 5):  # far enough to meet 29 February
            with suppress(ValueError):
                candidates.append(days_in(year))
        return replace(self._choose(candidates, direction), yearless=direction is None)

    def _choose(self, candidates: list[Days], direction: int | None) -> Days:
        if direction == -1:
            candidates = [days for days in candidates if days.last < self.today]
        elif direction == 1:
            candidates = [days for days in candidates if days.first > self.today]
        elif direction == 0:
            candidates = [days for days in candidates if self.today.year in (days.first.year, days.last.year)]
        elif self.looking_back:
            candidates = [days for days in candidates if days.first <= self.today]
        elif self.looking_ahead:
            candidates = [days for days in candidates if days.last >= self.today]
        return min(candidates, key=lambda days: max(days.first - self.today, self.today - days.last))


@dataclass(frozen=True)
class DatePhrase:
    """One way to name a date. The pattern is tried only on text that holds one of the cues."""

    cues: frozenset[str]  # as `cues_in` gives them
    pattern: str
    read: Callable[[re.Match[str], Anchor], list[Days]]
    flags: re.RegexFlag = re.ASCII | re.IGNORECASE


def cues_in(text: str) -> frozenset[str]:
    """Collect a text's words, centuries, digits, slashes before them, and other scripts' letters."""
    return frozenset(_CUE.findall(text.lower()))


def time_of_day(text: str) -> str | None:
    """Gives the last time that a text names, as 14:00. A bare "at 3" is not read, nor is "7:30"."""
    if not (matches := list(_TIME.finditer(text))):
        return None
    match = matches[-1]
    hour, half = int(match["hour"]), (match["half"] or "").lower()
    if match["exact"] and match[0][:2] in ("7:", "8:") and not match["late"]:  # breakfast, or dinner?
        return None
    is_afternoon = half == "p" or match["late"] or (not half and len(match["hour"]) == 1 and 0 < hour < 7)
    hour = hour % 12 + 12 if is_afternoon else hour % 12 if half else hour
    minutes = 30 if match["thirty"] else int(match["minutes"] or match["exact"] or match["count"] or 0)
    return f"{hour:02}:{minutes:02}"


def _year_first(match: re.Match[str], anchor: Anchor) -> list[Days]:
    return [day(date(int(match["year"]), int(match["month"]), int(match["day"])))]


def _year_last(match: re.Match[str], anchor: Anchor) -> list[Days]:
    """Read 4.3.2026 with the day first, and 4/3/2026 or 4-3-2026 in both orders."""
    left, right = int(match["left"]), int(match["right"])
    orders = [(left, right)] if match["separator"] == "." or left == right else [(left, right), (right, left)]
    readings = []
    for day_of_month, month in orders:
        with suppress(ValueError):
            readings.append(day(date(int(match["year"]), month, day_of_month)))
    return readings


def _without_year(match: re.Match[str], anchor: Anchor) -> list[Days]:
    """Read 18/12, 03/04 and "on 3/4" in each order that gives a day. 3/4, 10/10 and 24/7 are seldom dates."""
    low, high = sorted((match["left"], match["right"]))
    left, right = int(match["left"]), int(match["right"])
    is_date = len(low) == len(high) == 2 and (low.startswith("0") or int(high) > 12)
    is_date |= anchor.looking_ahead and max(left, right) > 12 and (left, right) != (24, 7)
    return [
        anchor.some_year(partial(_day_in, month, day_of_month))
        for day_of_month, month in dict.fromkeys([(left, right), (right, left)])
        if month <= 12 and (is_date or match["preposition"])
    ]


def _day_in(month: int, day_of_month: int, year: int) -> Days:
    return day(date(year, month, day_of_month))


def _month(match: re.Match[str], anchor: Anchor) -> list[Days]:
    return [months(int(match["year"]), int(match["month"]))]


IN_DIGITS = (
    DatePhrase(CENTURIES, rf"{_START}{_YEAR}{_MONTH_THEN_DAY}(?!\d)", _year_first),
    # Unpadded, as in 2026.9.6, it is a version.
    DatePhrase(CENTURIES, rf"{_START}{_YEAR}\.(?P<month>\d\d)\.(?P<day>\d\d){_END}", _year_first),
    DatePhrase(CENTURIES, rf"{_START}{_EITHER_ORDER}{_YEAR}{_END}", _year_last),
    DatePhrase(CENTURIES, rf"{_START}(?<!-){_YEAR}-(?P<month>0[1-9]|1[0-2])(?![\w-])", _month),
    DatePhrase(frozenset("/"), _DAY_AND_MONTH, _without_year),
)
