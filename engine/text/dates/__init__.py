"""Find the days, weeks, months, seasons and years that a text names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache

from engine.text.dates import calendar, forms
from engine.text.dates.calendar import Anchor, DatePhrase, Days, cues_in, time_of_day

__all__ = ["MONTHS", "WRITTEN_DAYS", "Period", "periods", "time_of_day"]

MONTHS = forms.spellings(forms.languages()["english"], "month")
# The ways, other than digits alone, in which a heading or a file name may give its day.
WRITTEN_DAYS = (
    r"(?<!\d)(?P<year>\d{4})年(?P<month>\d\d?)月(?P<day>\d\d?)(?!\d)",
    r"(?<!\d)(?P<month>\d\d?)月(?P<day>\d\d?)日",
    rf"\b(?P<month>{'|'.join(map(str.title, MONTHS))})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?\b"
    r"(?:,? (?P<year>\d{4}))?",
)

_GAP = re.compile(r",? ?(?:(?:de[nmr]|dia) )?")


@dataclass(frozen=True, kw_only=True)
class Period(Days):
    span: tuple[int, int]  # of the characters that name it


def periods(text: str, today: date, *, looking_back: bool, looking_ahead: bool = False) -> list[Period]:
    """Return the periods named in `text`, in order. An ambiguous date gives each of its readings.

    A date with no year is the latest past one when `looking_back` (a question), the next one when
    `looking_ahead` (a reminder), and else the nearest.
    """
    anchor = Anchor(today, looking_back, looking_ahead)
    claimed = bytearray(len(text))
    found = []
    for phrase, match in _by_precedence(text, looking_ahead):
        start, end = match.span()
        if not any(claimed[start:end]) and (readings := _read(phrase, match, anchor)):
            claimed[start:end] = b"\1" * (end - start)
            found += [Period(**vars(days), span=(start, end)) for days in readings]
    dated = {each.span[0] for each in found if each.first == each.last and not each.weekless}
    # In "jueves 2 de abril" the weekday names no day of its own.
    kept = (each for each in found if not (each.weekless and _leads_to(text, each.span[1], dated)))
    return sorted(kept, key=lambda period: period.span)


def _leads_to(text: str, position: int, starts: set[int]) -> bool:
    gap = _GAP.match(text, position)
    return gap is not None and gap.end() in starts


def _by_precedence(text: str, looking_ahead: bool) -> Iterator[tuple[DatePhrase, re.Match[str]]]:
    """Yield every match. Where two overlap, the one yielded first should win."""
    cues = cues_in(text) & _every_cue(looking_ahead)

    def matches(phrases: Iterable[DatePhrase]) -> list[tuple[DatePhrase, re.Match[str]]]:
        cued = (phrase for phrase in phrases if not phrase.cues.isdisjoint(cues)) if cues else ()
        return [(each, match) for each in cued for match in re.finditer(each.pattern, text, each.flags)]

    yield from matches(calendar.IN_DIGITS)
    # Related languages share words, so the longest reading wins.
    worded = matches(forms.phrases(looking_ahead=looking_ahead))
    yield from sorted(worded, key=lambda found: (_vagueness(found[1]), -len(found[1][0])))


def _vagueness(match: re.Match[str]) -> int:
    """Puts "14 June" before "Saturday 14", and that before "Saturday" or "June"."""
    parts = {name for name, text in match.groupdict().items() if text}
    return 2 if "day" not in parts else 0 if parts & {"month", "month_number", "unit"} else 1


def _read(phrase: DatePhrase, match: re.Match[str], anchor: Anchor) -> list[Days]:
    try:
        return phrase.read(match, anchor)
    except (ValueError, OverflowError):  # no such day ("31 June"), or no such spelling ("MAYIS")
        return []


@cache
def _every_cue(looking_ahead: bool) -> set[str]:
    phrases = (*calendar.IN_DIGITS, *forms.phrases(looking_ahead=looking_ahead))
    return {cue for phrase in phrases for cue in phrase.cues}
