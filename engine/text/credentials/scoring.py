"""Takes a candidate for a secret when the weights of its clues add up to more than zero.

The weights are log-odds. `python -m benchmarks.credentials` fits them again, after any change to the clues.
No sum overrules the candidates that are never secrets, or those that always are.
"""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from engine.text.credentials.candidates import Suspect, candidates_in
from engine.text.credentials.clues import SIGNS, Place, Placing, clues_of, placing_of
from engine.text.credentials.labels import LabelKind
from engine.text.credentials.values import (
    LETTERS,
    STRONG,
    Shape,
    Span,
    could_stand_alone,
    has_digit,
    is_ordinary,
)

WEIGHTS = Path(__file__).with_name("weights.json")
BIAS = "bias"
_LINKED = (Place.STATED_LATER, Place.BESIDE, Place.NEXT_LINE)
_DISTANT = (Place.NEXT_LINE, Place.LISTED, Place.FAR)
_TOKENS = (LabelKind.TOKEN, LabelKind.MAYBE_TOKEN)
_FEWEST_DIGITS = {LabelKind.PIN: 3, LabelKind.PASSWORD: 4, LabelKind.TOKEN: 8, LabelKind.MAYBE_TOKEN: 8}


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
    weights: dict[str, float] = json.loads(WEIGHTS.read_text("utf-8"))
    return weights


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
    if place is Place.STATED:
        return True
    if kind in _TOKENS and place not in _LINKED and shape not in Shape.RANDOM | Shape.NUMBER | Shape.SYMBOLIC:
        return False  # "token" and "key" are everyday words beside the names of models and products
    if not could_stand_alone(value):
        return is_password and place in _LINKED and (shape in LETTERS or has_digit(value))
    if shape is Shape.SYMBOLIC or place not in _DISTANT:
        return True
    if place is Place.FAR and "\n" in placing.gap:
        return False
    is_weak = kind in (LabelKind.MAYBE_PASSWORD, LabelKind.MAYBE_TOKEN)
    return not is_weak or (shape is Shape.RANDOM and place is not Place.LISTED)


def continues_a_series(secret: Suspect, candidate: Suspect) -> bool:
    """Recovery codes come in a row, all of one length."""
    is_next = 0 < candidate.start - secret.end <= len(" and ")
    return is_next and candidate.label == secret.label and len(candidate.value) == len(secret.value) >= 8


def is_spelt_out(candidate: Suspect, placing: Placing) -> bool:
    """Tells the plainest cases, such as `DB_PASSWORD=walnut`."""
    label, value, shape = candidate.label, candidate.value, candidate.shape
    if placing.place is not Place.STATED or placing.lead in ("to", "dash") or label.suffix:
        return False
    is_variable = label.word.isupper() and placing.lead == "equals" and not value.isupper()
    match label.kind:
        case LabelKind.TOKEN:
            return (shape is Shape.RANDOM and value.isalnum()) or (is_variable and len(value) >= 8)
        case LabelKind.PASSWORD | LabelKind.MAYBE_PASSWORD if shape in STRONG or (
            candidate.is_quoted and shape is Shape.SLUG
        ):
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
