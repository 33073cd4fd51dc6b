"""Dates written in digits alone."""

import re
from contextlib import suppress
from datetime import date

from engine.text.dates.calendar import CENTURIES, Anchor, Days, Phrase, day, months

_YEAR = r"(?P<year>(?:19|20)\d\d)"
# Not part of a version, an address or a longer number.
_START = r"(?<![a-z\d.@])"
_END = r"(?!\d|[./]\d)"


def _year_first(match: re.Match[str], anchor: Anchor) -> list[Days]:
    return [day(date(int(match["year"]), int(match["month"]), int(match["day"])))]


def _year_last(match: re.Match[str], anchor: Anchor) -> list[Days]:
    """With dots the day comes first. With slashes or dashes that depends on the writer."""
    left, right = int(match["left"]), int(match["right"])
    orders = [(left, right)] if match["mark"] == "." or left == right else [(left, right), (right, left)]
    readings = []
    for day_of_month, month in orders:
        with suppress(ValueError):
            readings.append(day(date(int(match["year"]), month, day_of_month)))
    return readings


def _month(match: re.Match[str], anchor: Anchor) -> list[Days]:
    return [months(int(match["year"]), int(match["month"]))]


PHRASES = (
    Phrase(
        CENTURIES, rf"{_START}{_YEAR}(?P<mark>[-/])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)", _year_first
    ),
    # Unpadded, as in 2026.9.6, it is a version.
    Phrase(CENTURIES, rf"{_START}{_YEAR}\.(?P<month>\d\d)\.(?P<day>\d\d){_END}", _year_first),
    Phrase(
        CENTURIES,
        rf"{_START}(?P<left>\d\d?)(?P<mark>[-/.])(?P<right>\d\d?)(?P=mark){_YEAR}{_END}",
        _year_last,
    ),
    Phrase(CENTURIES, rf"{_START}(?<!-){_YEAR}-(?P<month>0[1-9]|1[0-2])(?![\w-])", _month),
)
