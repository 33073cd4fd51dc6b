"""Dates and times of day written in digits."""

import re
from contextlib import suppress
from datetime import date
from functools import partial

from engine.text.dates.calendar import CENTURIES, Anchor, DatePhrase, Days, day, months

_YEAR = r"(?P<year>(?:19|20)\d\d)"
# Not part of a version, an address or a longer number.
_START = r"(?<![a-z\d.@])"
_END = r"(?!\d|[./]\d)"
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


PHRASES = (
    DatePhrase(
        CENTURIES,
        rf"{_START}{_YEAR}(?P<separator>[-/])(?P<month>\d\d?)(?P=separator)(?P<day>\d\d?)(?!\d)",
        _year_first,
    ),
    # Unpadded, as in 2026.9.6, it is a version.
    DatePhrase(CENTURIES, rf"{_START}{_YEAR}\.(?P<month>\d\d)\.(?P<day>\d\d){_END}", _year_first),
    DatePhrase(
        CENTURIES,
        rf"{_START}(?P<left>\d\d?)(?P<separator>[-/.])(?P<right>\d\d?)(?P=separator){_YEAR}{_END}",
        _year_last,
    ),
    DatePhrase(CENTURIES, rf"{_START}(?<!-){_YEAR}-(?P<month>0[1-9]|1[0-2])(?![\w-])", _month),
    DatePhrase(frozenset("/"), _DAY_AND_MONTH, _without_year),
)
