"""Judges a pair of statements by their wording.

`authority` must never be wrong, so it asks for the same words. `doubt` only lists a pair, so it may guess.
"""

from collections.abc import Sequence
from enum import StrEnum

from engine.notes.corrections.claim import Claim, claim_of
from engine.text.languages import Cue
from engine.text.terms import terms

_SAME_MATTER = 0.8  # the share of two gists that both have
_RESTATED = 0.6  # the share of an old value's keywords that a repeat of it has
_LONGEST_VALUE = 3  # in words
_LONGEST_UNSPACED_VALUE = 6  # in characters


class Authority(StrEnum):
    """Why a later statement may retire an earlier one."""

    SAME_KEY = "the same key"
    WITHDRAWAL = "withdrawn"


class Doubt(StrEnum):
    """Why two statements may not both hold."""

    SAME_KEY = "they have the same key"
    OTHER_VALUE = "they give one thing different values"
    DENIAL = "one denies the other"
    CHANGE = "the later one tells of a change"
    NOMINATED = "a language model suspects a correction"


def authority(earlier: Claim, later: Claim) -> Authority | None:
    """Gives the authority on which `later` retires `earlier`, if its wording alone is one."""
    if later.withdrawn == earlier.wording or earlier.withdrawn == later.wording:
        return Authority.WITHDRAWAL
    if later.setting and later.setting == earlier.setting and later.words != earlier.words:
        return Authority.SAME_KEY
    return None


def doubt(earlier: Claim, later: Claim, *, reads_as_change: bool = False) -> Doubt | None:
    """Gives a reason to think that the two cannot both hold. The embedding says what `reads_as_change`."""
    if _is_anothers_withdrawal(earlier, later):
        return None
    if (earlier.gist, earlier.numbers, earlier.is_negative) == (later.gist, later.numbers, later.is_negative):
        return Doubt.OTHER_VALUE if _is_reversal(earlier, later) else None
    if granted := authority(earlier, later):
        return Doubt.DENIAL if granted is Authority.WITHDRAWAL else Doubt.SAME_KEY
    if overlap(earlier.gist, later.gist) >= _SAME_MATTER:
        if earlier.is_negative != later.is_negative:
            return Doubt.DENIAL
        if earlier.numbers and later.numbers and earlier.numbers != later.numbers:
            return Doubt.OTHER_VALUE
    if earlier.attribute and earlier.attribute == later.attribute:
        return None if earlier.keywords <= later.keywords else Doubt.OTHER_VALUE
    if later.is_withdrawal and earlier.gist and earlier.gist <= later.gist and not earlier.is_negative:
        return Doubt.DENIAL
    if not Cue.MANY_VALUED.found_in(later.sentence) and _differ_only_in_value(earlier, later):
        return Doubt.OTHER_VALUE
    return Doubt.CHANGE if reads_as_change or _changes(earlier, later) else None


def restates(said: str, old: str, current: str) -> bool:
    """Tells whether a text has most of a retired value's words, and is nearer to it than to its successor."""
    words, former, present = (claim_of(text).keywords for text in (said, old, current))
    favours_old = len(words & (former - present)) > len(words & (present - former))
    is_near = favours_old and len(words & former) >= _RESTATED * len(former)
    return is_near or claim_of(said).wording == claim_of(old).wording


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """Computes the Jaccard index."""
    return len(first & second) / max(1, len(first | second))


def _is_anothers_withdrawal(earlier: Claim, later: Claim) -> bool:
    """Tells whether `later` withdraws something of a person or thing that `earlier` does not name."""
    subject = later.withdrawal_subject
    return bool(subject and terms(subject)) and subject not in earlier.words


def _is_reversal(earlier: Claim, later: Claim) -> bool:
    """Tells "tabs over spaces" from "spaces over tabs": two words have changed places, and no other."""
    if len(earlier.words) != len(later.words):
        return False
    moved = [place for place, word in enumerate(earlier.words) if word != later.words[place]]
    return len(moved) == 2 and moved[1] - moved[0] > 1 and Cue.COMPARISON.found_in(later.sentence)


def _differ_only_in_value(earlier: Claim, later: Claim) -> bool:
    """Tells whether both open by naming the same thing, and then differ in one short stretch."""
    is_unspaced = " " not in earlier.sentence and " " not in later.sentence
    first: Sequence[str] = earlier.sentence if is_unspaced else earlier.sentence.casefold().split()
    second: Sequence[str] = later.sentence if is_unspaced else later.sentence.casefold().split()
    opening = _shared_opening(first, second)
    closing = _shared_opening(first[opening:][::-1], second[opening:][::-1])
    values = [words[opening : len(words) - closing] for words in (first, second)]
    longest = _LONGEST_UNSPACED_VALUE if is_unspaced else _LONGEST_VALUE
    if not all(0 < len(value) <= longest for value in values) or closing > opening:
        return False
    joiner = "" if is_unspaced else " "
    names_a_thing = bool(terms(joiner.join(first[:opening]))) and (opening > 2 or not is_unspaced)
    are_values = all(terms(joiner.join(value)) for value in values)
    return names_a_thing and are_values and set(values[0]).isdisjoint(values[1])


def _shared_opening(first: Sequence[str], second: Sequence[str]) -> int:
    differing = (place for place, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differing, min(len(first), len(second)))


def _changes(earlier: Claim, later: Claim) -> bool:
    """Tells whether `later` announces a change, and repeats most of what `earlier` is about."""
    shared = earlier.gist & later.gist
    return later.tells_of_change and len(shared) > 1 and 2 * len(shared) > len(earlier.gist)
