"""Find the days, weeks, months, seasons and years that a text names, in English or Chinese."""

import re
from dataclasses import dataclass
from datetime import date

from engine.text.dates import chinese, english, numeric
from engine.text.dates.calendar import Anchor, Days, Phrase

__all__ = ["Period", "periods"]

# Where two phrases overlap, the earlier in this list wins.
_PHRASES = (*numeric.PHRASES, *chinese.PHRASES, *english.PHRASES)
_CUE = r"[a-z]{3,}|(?:19|20)(?=\d\d)|[\u4e00-\u9fff]"


@dataclass(frozen=True)
class Period:
    """The days from `first` to `last` inclusive, named by the characters at `span`."""

    first: date
    last: date
    span: tuple[int, int]
    yearless: bool  # the text gave no year, so the same days of another year may be meant


def periods(text: str, today: date, *, looking_back: bool) -> list[Period]:
    """Return the periods named in `text`, in order. An ambiguous date gives each of its readings.

    A date with no year is the latest past one when `looking_back` (a question), else the nearest.
    """
    cues = set(re.findall(_CUE, text.lower()))
    anchor = Anchor(today, looking_back)
    claimed = bytearray(len(text))
    found = []
    for phrase in _PHRASES:
        if phrase.cues.isdisjoint(cues):
            continue
        for match in re.finditer(phrase.pattern, text, re.ASCII | re.IGNORECASE):
            start, end = match.span()
            if not any(claimed[start:end]) and (readings := _read(phrase, match, anchor)):
                claimed[start:end] = b"\1" * (end - start)
                found += [Period(days.first, days.last, (start, end), days.yearless) for days in readings]
    return sorted(found, key=lambda period: period.span)


def _read(phrase: Phrase, match: re.Match[str], anchor: Anchor) -> list[Days]:
    try:
        return phrase.read(match, anchor)
    except (ValueError, OverflowError):  # no such day, as in "31 June"
        return []
