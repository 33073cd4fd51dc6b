"""Dates in English."""

import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta

from engine.text.dates.calendar import (
    AUTUMN,
    CENTURIES,
    SPRING,
    SUMMER,
    WINTER,
    Anchor,
    DatePhrase,
    Days,
    day,
    months,
    third,
)
from engine.text.dates.numeric import DAY_AND_MONTH, without_year

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
MONTHS = {
    spelling: number for number, name in enumerate(_MONTH_NAMES, 1) for spelling in (name, name[:3])
} | {"sept": 9}
_SEASONS = {"spring": SPRING, "summer": SUMMER, "autumn": AUTUMN, "fall": AUTUMN, "winter": WINTER}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SHORT_WEEKDAYS = ("mon", "tue", "tues", "wed", "thu", "thurs", "fri")  # "sat" and "sun" are words
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_VAGUE_NUMBERS = {"a": (1, 1), "an": (1, 1), "couple": (2, 3), "few": (2, 5), "several": (3, 7)}
_DIRECTIONS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1}
_THIRDS = {"early": 0, "beginning": 0, "start": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}
_ORDINALS = {
    "first": 0,
    "1st": 0,
    "second": 1,
    "2nd": 1,
    "third": 2,
    "3rd": 2,
    "fourth": 3,
    "4th": 3,
    "last": -1,
}
_NEAR_DAYS = {
    "day before yesterday": -2,
    "day after tomorrow": 2,
    "yesterday": -1,
    "yday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
    "tomorrow": 1,
    "tmrw": 1,
    "tmr": 1,
}
_UNITS = ("day", "weekend", "week", "month", "year")
_WORD_TOO = frozenset({"may", "march", "mar", "august", "spring", "fall"})


def _any(words: Iterable[str]) -> str:
    return "|".join(words)


_MONTH = rf"(?P<month>{_any(MONTHS)})\b"
_MONTH_OR_SEASON = rf"(?P<month>{_any([*MONTHS, *_SEASONS])})\b"
_DAY = r"(?P<day>\d\d?)(?P<suffix>st|nd|rd|th)?(?: ?[-–] ?(?P<until>\d\d?)(?:st|nd|rd|th)?)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b(?![.-]\d)"
_IN_YEAR = rf"(?:\.?(?:, ?| |-)(?:of |in )?(?:{_YEAR}|(?P<year_direction>last|this|next) year\b))?"
_DIRECTION = rf"(?:this (?=past|coming))?(?P<direction>{_any(_DIRECTIONS)})"
_THIRD = rf"(?P<third>{_any(_THIRDS)})(?: of)?[ -]"
_WEEK_OF = rf"(?P<ordinal>{_any(_ORDINALS)}) (?P<unit>weekend|week) (?:of|in) "
_COUNT = rf"(?:a (?=couple|few))?(?P<count>\d{{1,3}}|{_any([*_NUMBERS, *_VAGUE_NUMBERS])})(?: of)?"
_WEEKDAY = rf"(?P<weekday>{_any([*_WEEKDAYS, *_SHORT_WEEKDAYS])})\b"
_PREPOSITION = re.compile(
    r"\b(?:in|on|of|during|since|until|till|by|before|after|from|over)(?: the)? $", re.I
)


def _word(match: re.Match[str], group: str) -> str:
    return (match.groupdict().get(group) or "").lower()


def _follows_preposition(match: re.Match[str]) -> bool:
    return _PREPOSITION.search(match.string, max(0, match.start() - 12), match.start()) is not None


def _in_its_year(match: re.Match[str], anchor: Anchor, days_in: Callable[[int], Days]) -> list[Days]:
    if year := _word(match, "year"):
        return [days_in(int(year))]
    if direction := _word(match, "year_direction"):
        return [days_in(anchor.today.year + _DIRECTIONS[direction])]
    return [anchor.some_year(days_in, _DIRECTIONS.get(_word(match, "direction")))]


def _day_of_month(match: re.Match[str], anchor: Anchor) -> list[Days]:
    is_certain = match["year"] or match["suffix"] or _follows_preposition(match)
    if match["month"] in _WORD_TOO and not is_certain:  # "these 2 may fail"
        return []
    month, first = MONTHS[_word(match, "month")], int(match["day"])
    last = max(first, int(match["until"] or first))
    return _in_its_year(match, anchor, lambda year: Days(date(year, month, first), date(year, month, last)))


def _month_or_season(match: re.Match[str], anchor: Anchor) -> list[Days]:
    name = _word(match, "month")

    def days_in(year: int) -> Days:
        whole = months(year, _SEASONS[name], 3) if name in _SEASONS else months(year, MONTHS[name])
        return _part(match, whole)

    if not _names_a_time(match):
        return []
    readings = _in_its_year(match, anchor, days_in)
    if name == "winter" and match["year"]:  # a year has a winter at each end
        readings.insert(0, days_in(int(match["year"]) - 1))
    return readings


def _names_a_time(match: re.Match[str]) -> bool:
    """Tell a month or a season from the verbs and people called May, June and Summer."""
    if match["year"] or match["year_direction"] or match["third"] or match["ordinal"]:
        return True
    if match["month"] == "may" and _word(match, "direction") == "this":
        return False
    if match.string.startswith(("'s", "’s", " Boot"), match.end()):
        return False
    is_only_a_month = _word(match, "month") in ("january", "february", *_MONTH_NAMES[8:], "july")
    return bool(match["direction"]) or is_only_a_month or _follows_preposition(match)


def _part(match: re.Match[str], whole: Days) -> Days:
    if part := _word(match, "third"):
        return third(whole, _THIRDS[part])
    if not (ordinal := _word(match, "ordinal")):
        return whole
    index = _ORDINALS[ordinal]
    first = whole.last - timedelta(6) if index < 0 else whole.first + timedelta(weeks=index)
    if _word(match, "unit") == "week":
        return Days(first, first + timedelta(6))
    saturday = first + timedelta((5 - first.weekday()) % 7)
    return Days(saturday, saturday + timedelta(1))


def _year(match: re.Match[str], anchor: Anchor) -> list[Days]:
    is_certain = match["third"] or _follows_preposition(match)
    return [_part(match, months(int(match["year"]), 1, 12))] if is_certain else []


def _near_day(match: re.Match[str], anchor: Anchor) -> list[Days]:
    return [anchor.shifted("day", _NEAR_DAYS[match[0].lower()])]


def _count_range(match: re.Match[str]) -> tuple[int, int]:
    count = _word(match, "count") or "a"
    if count in _VAGUE_NUMBERS:
        return _VAGUE_NUMBERS[count]
    number = int(count) if count.isdigit() else _NUMBERS.index(count) + 1
    return number, number


def _counted(match: re.Match[str], anchor: Anchor) -> list[Days]:
    sign = -1 if _word(match, "way") in ("ago", "back") else 1
    ends = [anchor.about(_word(match, "unit"), sign * count) for count in _count_range(match)]
    return [Days(min(days.first for days in ends), max(days.last for days in ends))]


def _counted_ahead(match: re.Match[str], anchor: Anchor) -> list[Days]:
    """Read "in two weeks", except in a question, where it is how long something took."""
    return [] if anchor.looking_back else _counted(match, anchor)


def _trailing(match: re.Match[str], anchor: Anchor) -> list[Days]:
    if not (match["the"] or match["count"]):  # plain "last week" is a calendar week
        return []
    return [anchor.trailing(_word(match, "unit"), _count_range(match)[1])]


def _adjacent(match: re.Match[str], anchor: Anchor) -> list[Days]:
    return [_part(match, anchor.shifted(_word(match, "unit"), _DIRECTIONS[_word(match, "direction")]))]


def _weekday(match: re.Match[str], anchor: Anchor) -> list[Days]:
    name = _word(match, "weekday")
    index = [weekday[:3] for weekday in _WEEKDAYS].index(name[:3])
    if week := _word(match, "week"):
        return [day(anchor.weekday(index, _DIRECTIONS[week]))]
    if name in _SHORT_WEEKDAYS and not (match["direction"] or _follows_preposition(match)):
        return []
    return [anchor.some_weekday(index, _DIRECTIONS.get(_word(match, "direction")))]


_MONTH_CUES = frozenset(MONTHS)
_UNIT_CUES = frozenset(unit + plural for unit in _UNITS for plural in ("", "s"))
_NAMED_DAY = rf"(?:(?:{_any(_WEEKDAYS)}),? (?:the )?)?"
_MEASURES = "ms|px|[kmg]b|(?:byte|word|line|row|token|character|second|step|dollar|euro)s"
_NOT_ORDINAL = r"(?! of\b)"  # "the last week of term" is not last week

WRITTEN_DAYS = (
    rf"\b(?P<month>{_any(map(str.title, MONTHS))})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?\b"
    r"(?:,? (?P<year>\d{4}))?",
)
PHRASES = (
    DatePhrase(frozenset("/"), rf"\b(?:on|since|until|due) (?!24/7){DAY_AND_MONTH}", without_year),
    DatePhrase(_MONTH_CUES, rf"\b{_NAMED_DAY}(?<![:.]){_DAY}(?: of | |-){_MONTH}{_IN_YEAR}", _day_of_month),
    DatePhrase(_MONTH_CUES, rf"\b{_NAMED_DAY}{_MONTH}\.? (?:the )?{_DAY}(?![:.]\d){_IN_YEAR}", _day_of_month),
    DatePhrase(
        _MONTH_CUES | frozenset(_SEASONS),
        rf"\b(?:{_WEEK_OF}|{_THIRD})?(?:{_DIRECTION} )?{_MONTH_OR_SEASON}{_IN_YEAR}",
        _month_or_season,
    ),
    DatePhrase(frozenset(name.split()[-1] for name in _NEAR_DAYS), rf"\b(?:{_any(_NEAR_DAYS)})\b", _near_day),
    DatePhrase(
        frozenset([*_WEEKDAYS, *_SHORT_WEEKDAYS]),
        rf"\b(?<!every )(?:{_DIRECTION} )?{_WEEKDAY}(?:(?: of)? (?P<week>last|this|next) week\b)?",
        _weekday,
    ),
    DatePhrase(
        frozenset({"ago", "back", "now"}),
        rf"\b{_COUNT} (?P<unit>{_any(_UNITS)})s? (?P<way>ago|back|from now)\b",
        _counted,
    ),
    DatePhrase(_UNIT_CUES, rf"\bin {_COUNT} (?P<unit>day|week|month)s?\b", _counted_ahead),
    DatePhrase(
        _UNIT_CUES,
        rf"\b(?P<the>the )?(?:last|past) (?:{_COUNT} )?(?P<unit>day(?=s)|week|month|year)s?\b{_NOT_ORDINAL}",
        _trailing,
    ),
    DatePhrase(
        _UNIT_CUES,
        rf"\b(?:{_THIRD})?(?<!the )(?<!my ){_DIRECTION} (?P<unit>weekend|week|month|year)\b{_NOT_ORDINAL}",
        _adjacent,
    ),
    DatePhrase(CENTURIES, rf"\b(?:{_THIRD})?{_YEAR}(?! (?:{_MEASURES})\b)", _year),
)
