"""Dates in the languages that need no code of their own. words.toml describes each."""

import re
import tomllib
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any

from engine.text.dates.calendar import DIGITS, Anchor, DatePhrase, Days, cues_in, day, months

_UNITS = ("week", "month", "year", "weekend")
_SPANS = ("day", "week", "month")
_DECIDING = ("month", "month_number", "day", "near", "span", "month_end", "weekday", "unit")  # by precedence
_CONTEXT_CHARS = 80
_NUMBERS = {
    "day": r"(?<![\d.:])(?P<day>\d\d?)(?!\d)",
    "month_number": r"(?P<month_number>1[0-2]|0?[1-9])",
    "year": r"(?<!\d)(?P<year>(?:19|20)\d\d)(?!\d)",
}


@cache
def languages() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


@cache
def phrases(*, looking_ahead: bool) -> list[DatePhrase]:
    return [phrase for language in languages().values() for phrase in _phrases_of(language, looking_ahead)]


def _phrases_of(language: dict[str, Any], looking_ahead: bool) -> list[DatePhrase]:
    positions = {
        kind: {
            spelling.strip(): position
            for position, spellings in enumerate(values.split(","))
            for spelling in spellings.split("/")
        }
        for kind, values in language["words"].items()
    }
    choices = {kind: sorted(spellings, key=len, reverse=True) for kind, spellings in positions.items()}
    choices["count"] = [r"\d\d?", *choices.get("count", ())]
    slots = _NUMBERS | {kind: f"(?P<{kind}>{'|'.join(each)})" for kind, each in choices.items()}
    read = partial(_read, language, positions)
    found = []
    for form in language["forms"]:
        kinds = re.findall(r"\{(\w+)\}", form)
        kind = next(kind for kind in _DECIDING if kind in kinds)
        if looking_ahead or kind not in ("day", "span", "month_end"):
            cues = cues_in(" ".join(positions[kind])) if kind in positions else DIGITS
            found.append(DatePhrase(cues, form.format_map(slots), read, re.IGNORECASE))
    return found


def _read(
    language: dict[str, Any], positions: dict[str, dict[str, int]], match: re.Match[str], anchor: Anchor
) -> list[Days]:
    words = {kind: word.lower() for kind, word in match.groupdict().items() if word}
    if _means_something_else(language, match, set(words.values())):
        return []
    # Digits count from one, and positions from zero.
    values = {kind: int(w) - 1 if w.isdecimal() else positions[kind][w] for kind, w in words.items()}
    direction = values["direction"] - 1 if "direction" in values else None
    if (month := values.get("month", values.get("month_number"))) is not None:
        days_in = partial(_days_in, month + 1, int(words["day"]) if "day" in words else None)
        return [days_in(int(words["year"])) if "year" in words else anchor.some_year(days_in, direction)]
    if "day" in values:
        return [anchor.next_day_numbered(int(words["day"]))]
    if "near" in values:
        return [anchor.shifted("day", values["near"] - 2)]
    if "span" in values:
        return [anchor.about(_SPANS[values["span"]], values.get("count", 0) + 1)]
    if "month_end" in values:
        return [day(anchor.shifted("month", 0).last)]
    if "weekday" not in values:
        return [anchor.shifted(_UNITS[values["unit"]], direction or 0)]
    if "unit" in values:
        return [day(anchor.weekday(values["weekday"], direction or 0))]
    return [anchor.some_weekday(values["weekday"], direction)]


def _means_something_else(language: dict[str, Any], match: re.Match[str], words: set[str]) -> bool:
    around = match.string, max(0, match.start() - _CONTEXT_CHARS), match.end() + _CONTEXT_CHARS
    is_homograph = not words.isdisjoint(language.get("homographs", "").split())
    if is_homograph and not re.compile(language["context"], re.IGNORECASE).search(*around):
        return True
    return any(idiom.start() <= match.start() < idiom.end() for idiom in _not_dates().finditer(*around))


@cache
def _not_dates() -> re.Pattern[str]:
    patterns = (pattern for language in languages().values() for pattern in language.get("not_dates", ()))
    return re.compile("|".join(patterns), re.IGNORECASE)


def _days_in(month: int, day_of_month: int | None, year: int) -> Days:
    return months(year, month) if day_of_month is None else day(date(year, month, day_of_month))
