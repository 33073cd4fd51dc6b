"""Dates in the languages that need no code of their own. Such a language's file defines:

- `DATE_WORDS`: for each kind of word, its values in order, with commas between them and slashes between
  spellings. The kinds are `month` (from January), `weekday` (from Monday), `near` (the five days around
  today), `direction` (last, this, next) and `unit` (week, month, year).
- `DATE_FORMS`: regular expressions, each with an example, in which `{month}` stands for any month, and so on
  for each kind, `{day}` and `{year}`.
- `NOT_DATES`, if any: regular expressions, each with an example, for what only looks like one of the forms.
- `HOMOGRAPHS`, if any: the spellings that mean something else in another language, and a regular expression
  that the text must also match for them to count.
"""

import re
from datetime import date
from functools import cache, partial
from types import ModuleType

from engine.text.dates.calendar import Anchor, DatePhrase, Days, cues_in, day, months
from engine.text.languages import definitions, languages

_UNITS = ("week", "month", "year")
_CONTEXT_CHARS = 80
_DIGITS = {"day": r"(?<![\d.:])(?P<day>\d\d?)(?!\d)", "year": r"(?<!\d)(?P<year>(?:19|20)\d\d)(?!\d)"}


@cache
def phrases() -> list[DatePhrase]:
    return [
        phrase
        for language in languages()
        if hasattr(language, "DATE_FORMS")
        for phrase in _Grammar(language).phrases()
    ]


class _Grammar:
    def __init__(self, language: ModuleType) -> None:
        self.forms = language.DATE_FORMS
        homographs, context = getattr(language, "HOMOGRAPHS", ("", ""))
        self.context: str = context
        self.homographs = set(homographs.split())
        self.positions = {
            kind: {
                spelling.strip(): position
                for position, spellings in enumerate(values.split(","))
                for spelling in spellings.split("/")
            }
            for kind, values in language.DATE_WORDS.items()
        }

    def phrases(self) -> list[DatePhrase]:
        cues = {kind: cues_in(" ".join(spellings)) for kind, spellings in self.positions.items()}
        slots = _DIGITS | {
            kind: f"(?P<{kind}>{'|'.join(sorted(spellings, key=len, reverse=True))})"
            for kind, spellings in self.positions.items()
        }
        found = []
        for form in self.forms:
            kind = next(kind for kind in ("month", "weekday", "near", "unit") if f"{{{kind}}}" in form)
            found.append(DatePhrase(cues[kind], form.format_map(slots), self._read, re.IGNORECASE))
        return found

    def _read(self, match: re.Match[str], anchor: Anchor) -> list[Days]:
        words = {kind: word.lower() for kind, word in match.groupdict().items() if word}
        if self._means_something_else(match, set(words.values())):
            return []
        values = {kind: int(w) if kind in _DIGITS else self.positions[kind][w] for kind, w in words.items()}
        direction = values["direction"] - 1 if "direction" in values else None
        if "near" in values:
            return [anchor.shifted("day", values["near"] - 2)]
        if "weekday" in values and "unit" in values:
            return [day(anchor.weekday(values["weekday"], direction or 0))]
        if "weekday" in values:
            return [anchor.some_weekday(values["weekday"], direction)]
        if "unit" in values:
            return [anchor.shifted(_UNITS[values["unit"]], direction or 0)]
        days_in = partial(_days_in, values["month"] + 1, values.get("day"))
        return [days_in(values["year"]) if "year" in values else anchor.some_year(days_in, direction)]

    def _means_something_else(self, match: re.Match[str], words: set[str]) -> bool:
        around = match.string, max(0, match.start() - _CONTEXT_CHARS), match.end() + _CONTEXT_CHARS
        if words & self.homographs and not re.compile(self.context, re.IGNORECASE).search(*around):
            return True
        return any(idiom.start() <= match.start() < idiom.end() for idiom in _not_dates().finditer(*around))


@cache
def _not_dates() -> re.Pattern[str]:
    patterns = (pattern for examples in definitions("NOT_DATES") for pattern in examples)
    return re.compile("|".join(patterns), re.IGNORECASE)


def _days_in(month: int, day_of_month: int | None, year: int) -> Days:
    return months(year, month) if day_of_month is None else day(date(year, month, day_of_month))
