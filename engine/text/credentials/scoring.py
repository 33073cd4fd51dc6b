"""Takes a candidate for a secret when the weights of its clues add up to more than zero.

A clue tells how the value looks, which label it has, or where the two stand. The weights are log-odds, and
`python -m benchmarks.credentials` fits them again. No sum overrules what never is a secret, or always is.
"""

import json
import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from engine.text.credentials.candidates import Suspect, candidates_in
from engine.text.credentials.labels import NAME_PART, NOT_THE_SECRET, LabelKind
from engine.text.credentials.values import LETTERS, STRONG, Shape, could_stand_alone, has_digit, is_ordinary
from engine.text.languages import Cue, Words
from engine.text.split import Span

_FAMILIES = {Shape.NUMBER: "digits", Shape.RANDOM: "random", **dict.fromkeys(LETTERS, "letters")}
_LENGTHS = (0, 4, 6, 8, 10, 16, 24)
_TRAITS = {
    "symbol": re.compile(r"[!@#$%^&*]"),
    "both cases": re.compile(r"[A-Z].*[a-z]|[a-z].*[A-Z]"),
    "capitals": re.compile(r"^[^a-z]*[A-Z][^a-z]*$"),
    "capitalised": re.compile(r"^[A-Z][a-z]{2}"),
    "hump": re.compile(r"[a-z][A-Z]"),
    "long word": re.compile(r"[^\W\dA-Z_]{5}"),
    "digit for a letter": re.compile(r"[A-Za-z][013457][a-z]{2}"),
    "last digit": re.compile(r"\D\d$"),
    "last digits": re.compile(r"[^\W\d]\d{2,}$"),
    "year": re.compile(r"^(?:19|20)\d\d$"),
    "hyphen": re.compile(r"-"),
    "hyphens": re.compile(r"-.*-"),
    "underscore": re.compile(r"_"),
    "underscores": re.compile(r"_.*_"),
    "punctuation": re.compile(r"[/\\:=()\[\]{}<>,]|\.\w|^[\W_]"),
    "user at host": re.compile(r"^[a-z]{2,}@[a-z]{2,}[\d-]*$"),
    "version": re.compile(r"[A-Za-z]\d?-\d{1,2}(?:[-.]|[A-Za-z]\b)"),
    "hex": re.compile(r"^[\da-f-]{12,}$"),
    "credential word": re.compile(r"(?i)^pass|token|secret|key"),
}
_ANOTHER_VALUE = re.compile(r"\[redacted\]|[A-Za-z]\d|[=:：] ?\S")
_PAUSE = re.compile(r"[,;] |[，；、]")
_GAP_WORD = re.compile(r"[^\W\d\u2e80-\ud7ff]+|[\u2e80-\ud7ff]")
_CODE = re.compile(r"\w[(\[]|[{}]|\w[._][a-z]| = ")
WEIGHTS = Path(__file__).with_name("weights.json")
BIAS = "bias"
_TOKENS = (LabelKind.TOKEN, LabelKind.MAYBE_TOKEN)
_FEWEST_DIGITS = {LabelKind.PIN: 3, LabelKind.PASSWORD: 4, LabelKind.TOKEN: 8, LabelKind.MAYBE_TOKEN: 8}


class Position(StrEnum):
    STATED = "stated"  # password: X, or a cell under the heading
    STATED_LATER = "stated later"  # the password for the router is X
    BESIDE = "beside"  # password X
    NEXT_LINE = "next line"  # and first on it
    LISTED = "listed"  # further below a label that ends its line
    NEAR = "near"
    BEFORE = "before"
    FAR = "far"


_LINKED = (Position.STATED_LATER, Position.BESIDE, Position.NEXT_LINE)
_DISTANT = (Position.NEXT_LINE, Position.LISTED, Position.FAR)


class Placing(NamedTuple):
    place: Position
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
        return Placing(Position.STATED, "", "column", tail, is_renewed=False)
    gap = text[end : label.start] if candidate.precedes else text[label.end : start]
    leading = text[max(start - _GLANCE, 0) : start] if candidate.precedes else gap[-_GLANCE:]
    lead = _name(_leads().search(leading))
    before = text[max(min(start, label.start) - _GLANCE, 0) : start]
    is_renewed = Cue.RENEWAL.found_in(before + text[end : max(end, label.start) + _GLANCE // 2])
    if lead == "to" and not is_renewed:
        lead = "belonging"  # "the password to X" only says which password
    return Placing(_place(candidate, gap, lead), gap, lead, tail, is_renewed)


def _place(candidate: Suspect, gap: str, lead: str) -> Position:
    if "\n" in gap and not gap.endswith(("value: ", 'value: "')):  # as under `name: DB_PASSWORD`
        if not _HEADING_END.match(gap):
            return Position.FAR
        return Position.LISTED if WORDS.search(gap.partition("\n")[2]) else Position.NEXT_LINE
    words = len(WORDS.findall(gap))
    if candidate.precedes:
        return Position.FAR if words > _NEAR or _SENTENCE_END.search(gap) else Position.BEFORE
    if _SENTENCE_END.search(gap) and not (lead in SIGNS and words <= _NEAR):
        return Position.FAR
    if lead in SIGNS and not _ANOTHER_FIELD.search(gap):
        return Position.STATED_LATER if WORDS.search(_leads().sub("", gap)) else Position.STATED
    return Position.FAR if words > _NEAR else Position.NEAR if words or lead == "comma" else Position.BESIDE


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


def clues_of(text: str, candidate: Suspect, placing: Placing) -> list[str]:
    """Most are pairs, because what a detail means depends on the place, and on the kind of value."""
    kind, shape, place = candidate.label.kind.name.lower(), f"{candidate.shape.name}".lower(), placing.place
    family = _FAMILIES.get(candidate.shape, "mixed")
    setting = [f"after {placing.lead}", f"before {placing.tail}", *_circumstances(text, candidate, placing)]
    label = [kind, place, f"{kind} {place}"]
    word = "address" if "@" in candidate.label.word else candidate.label.word.lower()
    own = [*label, *setting, *_looks(candidate, placing), f"label {word}"]
    return [
        *(shape, *label, f"{shape} {kind}", f"{shape} {place}", f"{kind} after {placing.lead}"),
        *(f"{place}: {clue}" for clue in setting),
        *(f"{scope}: {clue}" for clue in own for scope in (family, "any")),
        *(f"past '{word}'" for word in sorted(set(_GAP_WORD.findall(placing.gap.lower())))),
    ]


def _looks(candidate: Suspect, placing: Placing) -> Iterator[str]:
    value = candidate.value
    yield f"{max(size for size in _LENGTHS if size <= len(value))}+ long"
    yield from (name for name, regex in _TRAITS.items() if regex.search(value[: 2 * _LENGTHS[-1]]))
    if candidate.shape in LETTERS:
        yield f"after {placing.lead} before {placing.tail}"
    if candidate.shape is Shape.NUMBER:
        yield f"{len(value)} for {candidate.label.word.lower()}"
    if candidate.is_quoted:
        yield from ("quoted", f"quoted {candidate.label.kind.name.lower()} {placing.place}")
    elif candidate.shape in LETTERS:
        words = value.split("-" if value.count("-") > 1 else None)
        yield from (f"{min(len(words), 4)} words", f"ends in {value[-1]}", f"ends in {value[-2:]}")
        if 4 * sum(map(is_ordinary, words)) > len(words):
            yield "ordinary"
        if any(word in Words.STOP_WORDS or word in Words.NOT_PASSWORDS for word in words):
            yield "grammar"
        if len(words) > 1 and is_ordinary(words[0]):
            yield "opens as prose"
        if len(words) > 3 and candidate.label.takes_a_phrase:
            yield "passphrase"


def _circumstances(text: str, candidate: Suspect, placing: Placing) -> list[str]:
    label, gap = candidate.label, placing.gap
    next_word = gap.split()[0].rstrip(":") if not candidate.precedes and WORDS.search(gap) else ""
    is_qualified = Cue.BELONGING.regex.fullmatch(next_word)
    before = text[max(candidate.start - 24, 0) : candidate.start] if candidate.precedes else gap[-24:]
    holds = {
        "label has a suffix": label.suffix,
        "label in capitals": label.word.isupper(),
        "label in a name": label.is_in_name,
        "label qualified": is_qualified,
        "label runs on": next_word and not is_qualified,
        "label is a topic": NOT_THE_SECRET.match(next_word) or next_word in Words.OTHER_FIELDS,
        "past another value": _ANOTHER_VALUE.search(gap.rpartition("\n")[2].rstrip("\"'`*\\ ")),
        "past a pause": _PAUSE.search(gap),
        "past code": _CODE.search(gap.rstrip("\"' =")),
        "renewed": placing.is_renewed,
        "named otherwise": any(word.lower() in Words.OTHER_FIELDS for word in NAME_PART.findall(before)[-2:]),
    }
    return [name for name, is_so in holds.items() if is_so]


def labelled_secrets(text: str, folded: str) -> Iterator[Span]:
    last = None
    for candidate, placing in plausible_candidates(text, folded):
        if (
            is_spelt_out(candidate, placing)
            or (last and continues_a_series(last, candidate))
            or score(clues_of(text, candidate, placing), shipped_weights()) > 0
        ):
            last = candidate
            yield candidate.start, candidate.end


def plausible_candidates(text: str, folded: str) -> Iterator[tuple[Suspect, Placing]]:
    for candidate in candidates_in(text, folded):
        if is_plausible(candidate, placing := placing_of(text, candidate)):
            yield candidate, placing


def score(clues: list[str], weights: dict[str, float]) -> float:
    return weights[BIAS] + sum(weights.get(clue, 0) for clue in clues)


@cache
def shipped_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))


def is_plausible(candidate: Suspect, placing: Placing) -> bool:
    """The looser the link, the more the value must speak for itself."""
    value, shape, kind, place = candidate.value, candidate.shape, candidate.label.kind, placing.place
    is_password = kind is LabelKind.PASSWORD
    if shape is Shape.NUMBER and len(value) < _FEWEST_DIGITS.get(kind, 6):
        return False
    if shape is Shape.NUMBER and candidate.precedes:
        return is_password
    if place in _DISTANT and shape in Shape.NUMBER | Shape.RANDOM and placing.lead in SIGNS:
        return False  # it has a name of its own, as a port or a hash does
    if kind is LabelKind.ACCESS and candidate.label.is_in_name:
        return False
    if candidate.precedes and shape is Shape.RANDOM and value.islower() and placing.tail != "naming":
        return False  # a hash or an id that the sentence is about
    if shape in LETTERS and kind is LabelKind.PIN:
        return False
    if shape is Shape.PHRASE and not is_password and placing.lead not in ("equals", "spaced_equals", "colon"):
        return False
    if place is Position.STATED:
        return True
    if kind in _TOKENS and place not in _LINKED and shape not in Shape.RANDOM | Shape.NUMBER | Shape.SYMBOLIC:
        return False  # "token" and "key" are everyday words beside the names of models and products
    if not could_stand_alone(value):
        return is_password and place in _LINKED and (shape in LETTERS or has_digit(value))
    if shape is Shape.SYMBOLIC or place not in _DISTANT:
        return True
    if place is Position.FAR and "\n" in placing.gap:
        return False
    is_weak = kind in (LabelKind.MAYBE_PASSWORD, LabelKind.MAYBE_TOKEN)
    return not is_weak or (shape is Shape.RANDOM and place is not Position.LISTED)


def continues_a_series(secret: Suspect, candidate: Suspect) -> bool:
    """Recovery codes come in a row, all of one length."""
    is_next = 0 < candidate.start - secret.end <= len(" and ")
    return is_next and candidate.label == secret.label and len(candidate.value) == len(secret.value) >= 8


def is_spelt_out(candidate: Suspect, placing: Placing) -> bool:
    """Tells the plainest cases, such as `DB_PASSWORD=walnut`."""
    label, value, shape = candidate.label, candidate.value, candidate.shape
    if placing.place is not Position.STATED or placing.lead in ("to", "dash") or label.suffix:
        return False
    is_variable = label.word.isupper() and placing.lead == "equals" and not value.isupper()
    is_strong = shape in STRONG or (candidate.is_quoted and shape is Shape.SLUG)
    match label.kind:
        case LabelKind.TOKEN:
            return (shape is Shape.RANDOM and value.isalnum()) or (is_variable and len(value) >= 8)
        case LabelKind.PASSWORD | LabelKind.MAYBE_PASSWORD if is_strong:
            return has_digit(value) and len(value) >= 6
        case LabelKind.MAYBE_PASSWORD:
            return is_variable and shape is not Shape.NUMBER
        case LabelKind.PASSWORD if shape is Shape.NUMBER:
            return len(value) >= 6
        case LabelKind.PASSWORD if placing.lead not in ("enclosure", "column"):
            is_alone = shape is Shape.WORD and placing.tail in ("end", "pause") and not is_ordinary(value)
            is_code = label.is_attribute or placing.lead == "spaced_equals"
            return is_variable or candidate.is_quoted or (is_alone and not is_code)
    return False
