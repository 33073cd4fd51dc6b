"""Find the days, weeks, months, seasons and years that a text names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from engine.text.dates import chinese, english, forms, numeric
from engine.text.dates.calendar import Anchor, DatePhrase, Days, cues_in

__all__ = ["MONTHS", "WRITTEN_DAYS", "Period", "periods"]

MONTHS = english.MONTHS
# The ways, other than digits alone, in which a heading or a file name may give its day.
WRITTEN_DAYS = (*chinese.WRITTEN_DAYS, *english.WRITTEN_DAYS)


@dataclass(frozen=True)
class Period:
    """The days from `first` to `last` inclusive, named by the characters at `span`."""

    first: date
    last: date
    span: tuple[int, int]
    yearless: bool  # the text gave no year, so the same days of another year may be meant


def periods(text: str, today: date, *, looking_back: bool, looking_ahead: bool = False) -> list[Period]:
    """Return the periods named in `text`, in order. An ambiguous date gives each of its readings.

    A date with no year is the latest past one when `looking_back` (a question), the next one when
    `looking_ahead` (a reminder), and else the nearest.
    """
    anchor = Anchor(today, looking_back, looking_ahead)
    claimed = bytearray(len(text))
    found = []
    for phrase, match in _by_precedence(text):
        start, end = match.span()
        if not any(claimed[start:end]) and (readings := _read(phrase, match, anchor)):
            claimed[start:end] = b"\1" * (end - start)
            found += [Period(days.first, days.last, (start, end), days.yearless) for days in readings]
    return sorted(found, key=lambda period: period.span)


def _by_precedence(text: str) -> Iterator[tuple[DatePhrase, re.Match[str]]]:
    """Yield every match. Where two overlap, the one yielded first should win."""
    cues = cues_in(text)

    def matches(phrases: Iterable[DatePhrase]) -> list[tuple[DatePhrase, re.Match[str]]]:
        cued = (phrase for phrase in phrases if not phrase.cues.isdisjoint(cues))
        return [(each, match) for each in cued for match in re.finditer(each.pattern, text, each.flags)]

    yield from matches(numeric.PHRASES)
    # Related languages share words, so the longest reading wins.
    yield from sorted(matches(forms.phrases()), key=lambda found: -len(found[1][0]))
    yield from matches((*chinese.PHRASES, *english.PHRASES))


def _read(phrase: DatePhrase, match: re.Match[str], anchor: Anchor) -> list[Days]:
    try:
        return phrase.read(match, anchor)
    except (ValueError, OverflowError, KeyError):  # no such day ("31 June"), or no such spelling ("MAYIS")
        return []
