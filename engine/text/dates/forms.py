"""Dates in words. words.toml gives each language's words and forms, and one reader serves them all."""

import re
import tomllib
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any

from engine.text.dates.calendar import Anchor, DatePhrase, Days, cues_in, day, months, nth_week, third

_UNITS = ("week", "month", "year", "weekend")
_SPANS = ("day", *_UNITS)
_ROUGH_COUNTS = ((2, 3), (2, 5), (3, 7))
_AROUND_NOW = ("near", "direction", "near_year")  # the middle word of each stands for now
_OF_ANY_TIME = {"month", "month_number", "season", "year", "ago", "within", *_AROUND_NOW}
_CUEING = ("month_number", "day", "near", "span", "month_end", "weekday", "unit", "year")
_CONTEXT_CHARS = 80
_DIGITS = frozenset("0123456789")
_NUMERALS = str.maketrans("〇零一二两兩三四五六七八九", "0012223456789")
_NUMBERS = {
    "day": r"(?<![\d.:])(?P<day>\d\d?)(?!\d)",
    "until": r"(?P<until>\d\d?)(?![\d:]|\.\d| ?[ap]m)",
    "month_number": r"(?P<month_number>1[0-2]|0?[1-9])",
    "year": r"(?<!\d)(?P<year>(?:19|20)\d\d)(?!\d|[.-]\d)",
    "count": r"(?<!\d)(?P<count>\d{1,3})",
}

Language = dict[str, Any]
Values = dict[str, int]


@cache
def languages() -> dict[str, Language]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


@cache
def phrases(*, looking_ahead: bool) -> list[DatePhrase]:
    return [phrase for language in languages().values() for phrase in _phrases_of(language, looking_ahead)]


def spellings(language: Language, kind: str) -> Values:
    """Gives the value of each word of a kind."""
    values = language["words"][kind].split(",")
    first = -(len(values) // 2) if kind in _AROUND_NOW else 1
    return {word.strip(): value for value, words in enumerate(values, first) for word in words.split("/")}


def _phrases_of(language: Language, looking_ahead: bool) -> list[DatePhrase]:
    known = {kind: spellings(language, kind) for kind in language["words"]}
    slots = _NUMBERS | language.get("numbers", {})
    for kind, words in known.items():
        choices = [*sorted(words, key=len, reverse=True), *[r"\d{1,3}"] * (kind == "count")]
        slots[kind] = f"(?P<{kind}>{'|'.join(choices)})"
    read, found = partial(_read, language, known), []
    for form in language["forms"]:
        kinds = set(re.findall(r"\{(\w+)\}", form))
        if looking_ahead or kinds & _OF_ANY_TIME or ("weekday" in kinds and "day" not in kinds):
            cueing = kinds & {"month", "season"} or {next(kind for kind in _CUEING if kind in kinds)}
            cue_words = " ".join(word for kind in cueing for word in known.get(kind, ()))
            cues = cues_in(cue_words or language.get("after_numbers", ""))
            found.append(DatePhrase(cues or _DIGITS, form.format_map(slots), read, re.IGNORECASE))
    return found


def _read(language: Language, known: dict[str, Values], match: re.Match[str], anchor: Anchor) -> list[Days]:
    words = {kind: word.lower() for kind, word in match.groupdict().items() if word}
    if _means_something_else(language, match, set(words.values())):
        return []
    values = {
        kind: known[kind][word] if word in known.get(kind, ()) else _number(word)
        for kind, word in words.items()
    }
    return [_counted(values, anchor) if "span" in values else _named(values, anchor)]


def _number(text: str) -> int:
    tens, ten, ones = text.translate(_NUMERALS).partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(tens)


def _counted(values: Values, anchor: Anchor) -> Days:
    span = _SPANS[values["span"] - 1]
    counts = _ROUGH_COUNTS[values["roughly"] - 1] if "roughly" in values else (values.get("count", 1),)
    if "within" in values:
        return anchor.trailing(span, max(counts))
    ends = [anchor.about(span, -count if "ago" in values else count) for count in counts]
    return Days(min(days.first for days in ends), max(days.last for days in ends))


def _named(values: Values, anchor: Anchor) -> Days:
    direction = values.get("direction")
    year = anchor.today.year + values["near_year"] if "near_year" in values else values.get("year")
    if year or values.keys() & {"month", "month_number", "season"}:
        return _in_year(values, year) if year else anchor.some_year(partial(_in_year, values), direction)
    if "near" in values:
        return anchor.shifted("day", values["near"])
    if "month_end" in values:
        return day(anchor.shifted("month", 0).last)
    if "weekday" in values and "day" not in values:
        if "unit" in values and direction is not None:
            return day(anchor.weekday(values["weekday"] - 1, direction))
        return anchor.some_weekday(values["weekday"] - 1, direction)
    if "unit" in values:
        return _part(values, anchor.shifted(_UNITS[values["unit"] - 1], direction or 0))
    return anchor.next_day_numbered(values["day"])


def _in_year(values: Values, year: int) -> Days:
    if "season" in values:
        return _part(values, months(year, 3 * values["season"], 3))
    if (month := values.get("month", values.get("month_number"))) is None:
        return _part(values, months(year, 1, 12))
    return _part(values, months(date(year, month, 1).year, month))  # there is no month 13


def _part(values: Values, whole: Days) -> Days:
    if "day" in values:
        first, last = values["day"], max(values["day"], values.get("until", 0))
        return Days(whole.first.replace(day=first), whole.first.replace(day=last))
    if "ordinal" in values:
        return nth_week(whole, values["ordinal"], is_weekend=_UNITS[values["unit"] - 1] == "weekend")
    return third(whole, values["third"] - 1) if "third" in values else whole


def _means_something_else(language: Language, match: re.Match[str], words: set[str]) -> bool:
    around = match.string, max(0, match.start() - _CONTEXT_CHARS), match.end() + _CONTEXT_CHARS
    is_homograph = not words.isdisjoint(language.get("homographs", "").split())
    if is_homograph and not re.compile(language["context"], re.IGNORECASE).search(*around):
        return True
    return any(idiom.start() <= match.start() < idiom.end() for idiom in _not_dates().finditer(*around))


@cache
def _not_dates() -> re.Pattern[str]:
    patterns = (pattern for language in languages().values() for pattern in language.get("not_dates", ()))
    return re.compile("|".join(patterns), re.IGNORECASE)
