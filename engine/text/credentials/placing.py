"""How a value stands to its label, and what comes just before and after it."""

import re
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from engine.text.credentials.candidates import Suspect
from engine.text.languages import Cue


class Place(StrEnum):
    STATED = "stated"  # password: X, or a cell under the heading
    STATED_LATER = "stated later"  # the password for the router is X
    BESIDE = "beside"  # password X
    NEXT_LINE = "next line"  # and first on it
    LISTED = "listed"  # further below a label that ends its line
    NEAR = "near"
    BEFORE = "before"
    FAR = "far"


class Placing(NamedTuple):
    place: Place
    gap: str  # the text between the label and the value
    lead: str  # a name from _LEADS, or "word"
    tail: str  # a name from _TAILS, or "word"
    is_renewed: bool


WORDS = re.compile(r"[^\W\u2e80-\ud7ff]\S*+|[\u2e80-\u2fff\u3040-\ud7ff]{1,3}")
_NEAR = 5  # words
_GLANCE = 30  # characters
_SENTENCE_END = re.compile(r"[.!?] |[。？！]")
_ANOTHER_FIELD = re.compile(r"[=:] ?[^\s=:].*\w[=:] ?\S?$")  # password=X host=
_HEADING_END = re.compile(r"(?:[^\n]{0,60}[:：?？]|[\w ]{0,30}+(?:\.(?=\s*+$))?)[*\r]*+\n")
# Leads that state a value, and then those that only go before one.
SIGNS = {
    "tag": r"""^>(?![@:])|^\((?=["'])""",
    "enclosure": r"""\||^["'], ?(?=["'])|["'\s]value[=:]""",
    "spaced_equals": r"(?:: ?str(?:ing)?)? (?:=|:=|=>)(?= )",
    "equals": r"(?<![=!<>+|-])=>?",
    "copula": r"(?:(?<![a-z])|(?![a-z]))(?:{COPULA}) ?[:：]?",
    "to": r"(?<!\w)(?:{BECOMES})",
    "colon": r"[:：]",
    "dash": r" [—–-]|->|→",
}
_LEADS = SIGNS | {
    "slash": r"\w(?: ?/|:$)",
    "line": r"\n[ \t]*+(?:[-*•>]|\d\.)?",
    "using": r"(?<![a-z])(?:{USING})",
    "belonging": r"(?<!\w)(?:{BELONGING})(?: (?!{COPULA})\w{{2,3}}(?= ))?",
    "comma": r"[,，、]",
}
_TAILS = {
    "end": r"[ \t\r]*+(?:\n|$|\||</)",
    "operator": r" ?[-+*/%=<>&?:] |[(\[{{=:]|\.\w",
    "bracket": r"[,;] ?(?:\n|\w+ ?[=:])|[)\]]| }}",
    "question": r" ?[?？]",
    "naming": r" ?(?:{NAMES_AS_SECRET})",
    "pause": r" ?(?!\[redacted)(?:[^\w\s]|[^\x00-\u024f])|{NEW_CLAUSE}",
}


def placing_of(text: str, candidate: Suspect) -> Placing:
    label, start, end = candidate.label, candidate.start, candidate.end
    tail = _name(_tails().match(text[end : end + _GLANCE]))
    if candidate.is_in_column:
        return Placing(Place.STATED, "", "column", tail, is_renewed=False)
    gap = text[end : label.start] if candidate.precedes else text[label.end : start]
    lead = _name(
        _leads().search(text[max(start - _GLANCE, 0) : start] if candidate.precedes else gap[-_GLANCE:])
    )
    before = text[max(min(start, label.start) - _GLANCE, 0) : start]
    is_renewed = Cue.RENEWAL.found_in(before + text[end : max(end, label.start) + _GLANCE // 2])
    if lead == "to" and not is_renewed:
        lead = "belonging"  # "the password to X" only says which password
    return Placing(_place(candidate, gap, lead), gap, lead, tail, is_renewed)


def _place(candidate: Suspect, gap: str, lead: str) -> Place:
    if "\n" in gap and not gap.endswith(("value: ", 'value: "')):  # as under `name: DB_PASSWORD`
        if not _HEADING_END.match(gap):
            return Place.FAR
        return Place.LISTED if WORDS.search(gap.partition("\n")[2]) else Place.NEXT_LINE
    words = len(WORDS.findall(gap))
    if candidate.precedes:
        return Place.FAR if words > _NEAR or _SENTENCE_END.search(gap) else Place.BEFORE
    if _SENTENCE_END.search(gap) and not (lead in SIGNS and words <= _NEAR):
        return Place.FAR
    if lead in SIGNS and not _ANOTHER_FIELD.search(gap):
        return Place.STATED_LATER if WORDS.search(_leads().sub("", gap)) else Place.STATED
    return Place.FAR if words > _NEAR else Place.NEAR if words or lead == "comma" else Place.BESIDE


def _name(match: re.Match[str] | None) -> str:
    return (match and match.lastgroup) or "word"


@cache
def _leads() -> re.Pattern[str]:
    return re.compile(rf"""(?:{_any_of(_LEADS)})[ \t\xa0*]*+\\?["'`“‘「„«]? ?$""", re.IGNORECASE)


@cache
def _tails() -> re.Pattern[str]:
    return re.compile(rf"""\\?["'`”’」“»*]*+(?:{_any_of(_TAILS)})""", re.IGNORECASE)


def _any_of(patterns: dict[str, str]) -> str:
    groups = "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())
    return groups.format(**{name: Cue[name].regex.pattern for name in re.findall(r"\{([A-Z_]+)\}", groups)})
