"""What a sentence asserts, and whether a later one corrects it, judged by their wording.

`authority` must never be wrong, so it asks for the same words. `doubt` only lists a pair, so it may guess.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import takewhile
from operator import eq
from unicodedata import normalize

from engine.text.languages import Cue
from engine.text.terms import terms

_COMPARED_CHARS = 1_000
_NUMBER = re.compile(r"\d+")
_PUNCTUATION = re.compile(r"[\s.,;:!。，；：！]+")
_SETTINGS = (Cue.NAME_SETTING, Cue.LANGUAGE_SETTING, Cue.FAVOURITE_SETTING)
_SAME_MATTER = 0.8  # the share of two gists that both have
_RESTATED = 0.6  # the share of an old value's keywords that a repeat of it has
_LONGEST_VALUE = 3  # in words
_LONGEST_UNSPACED_VALUE = 6  # in characters


@dataclass(frozen=True)
class Claim:
    text: str

    @cached_property
    def sentence(self) -> str:
        """The text without its opening filler or its full stop."""
        plain = normalize("NFC", self.text[:_COMPARED_CHARS]).replace("’", "'").replace("**", "")
        while (shorter := Cue.PREFACE.regex.sub("", Cue.OPENING_FILLER.regex.sub("", plain))) != plain:
            plain = shorter
        return plain.strip(" .!。！")

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Every word in order, as a stem."""
        return tuple(terms(self.sentence, keep_stop_words=True))

    @cached_property
    def keywords(self) -> frozenset[str]:
        return frozenset(terms(self.sentence))

    @cached_property
    def gist(self) -> frozenset[str]:
        """The keywords without numbers, negation and words of change: what is left when a value differs."""
        bare = Cue.NEGATION.regex.sub("", Cue.CHANGE.regex.sub(" ", self.sentence))
        return frozenset(terms(_NUMBER.sub(" ", bare)))

    @cached_property
    def numbers(self) -> tuple[str, ...]:
        return tuple(_NUMBER.findall(self.sentence))

    @cached_property
    def is_negative(self) -> bool:
        return Cue.NEGATION.found_in(self.sentence)

    @cached_property
    def is_qualified(self) -> bool:
        """Whether it speaks of a doubt, a passing state or somebody else's words."""
        return Cue.HEDGE.found_in(self.sentence)

    @cached_property
    def setting(self) -> str | None:
        """The name of the setting, if the sentence gives one a value and says nothing else."""
        return self._named_by(_SETTINGS, re.Pattern.fullmatch)

    @cached_property
    def attribute(self) -> str | None:
        """The name of a single-valued attribute that the sentence mentions, whatever else it says."""
        return self._named_by((*_SETTINGS, Cue.HOME, Cue.EMPLOYER, Cue.CHOSEN_FOR), re.Pattern.search)

    def _named_by(self, cues: Iterable[Cue], find: Callable[..., re.Match[str] | None]) -> str | None:
        for cue in cues:
            if found := find(cue.regex, self.sentence):
                return "-".join([cue.name, *terms(" ".join(filter(None, found.groups())))])
        return None

    @cached_property
    def is_withdrawal(self) -> bool:
        return Cue.WITHDRAWAL.found_in(self.sentence)

    @cached_property
    def withdrawn(self) -> str | None:
        """The `wording` of the statement that this one takes back."""
        if not self.is_withdrawal:
            return None
        return _wording(Cue.WITHDRAWING_WORD.regex.sub("", self.sentence)) or None

    @cached_property
    def wording(self) -> str:
        return _wording(self.sentence)


claim_of = lru_cache(maxsize=20_000)(Claim)  # reading a sentence is most of the cost of comparing it


def _wording(sentence: str) -> str:
    """Spells a sentence so that only the same words in the same order compare equal."""
    return _PUNCTUATION.sub("", Cue.AUXILIARY.regex.sub("", sentence)).casefold()


class Clash(StrEnum):
    """Why two statements may not both hold."""

    SAME_KEY = "they have the same key"
    OTHER_VALUE = "they give one thing different values"
    DENIAL = "one denies the other"
    CHANGE = "the later one tells of a change"
    NOMINATED = "a language model suspects a correction"


def authority(earlier: Claim, later: Claim) -> Clash | None:
    """Gives the reason for which `later` retires `earlier`, if its wording alone is enough."""
    if later.withdrawn == earlier.wording or earlier.withdrawn == later.wording:
        return Clash.DENIAL
    if later.setting and later.setting == earlier.setting and later.words != earlier.words:
        return Clash.SAME_KEY
    return None


def doubt(earlier: Claim, later: Claim, *, reads_as_change: bool = False) -> Clash | None:
    """Gives a reason to think that the two cannot both hold. The embedding says what `reads_as_change`."""
    if _is_anothers_withdrawal(earlier, later):
        return None
    if (earlier.gist, earlier.numbers, earlier.is_negative) == (later.gist, later.numbers, later.is_negative):
        return Clash.OTHER_VALUE if _is_reversal(earlier, later) else None
    if granted := authority(earlier, later):
        return granted
    if overlap(earlier.gist, later.gist) >= _SAME_MATTER:
        if earlier.is_negative != later.is_negative:
            return Clash.DENIAL
        if earlier.numbers and later.numbers and earlier.numbers != later.numbers:
            return Clash.OTHER_VALUE
    if earlier.attribute and earlier.attribute == later.attribute:
        return None if earlier.keywords <= later.keywords else Clash.OTHER_VALUE
    if later.is_withdrawal and earlier.gist and earlier.gist <= later.gist and not earlier.is_negative:
        return Clash.DENIAL
    if not Cue.MANY_VALUED.found_in(later.sentence) and _differ_only_in_value(earlier, later):
        return Clash.OTHER_VALUE
    return Clash.CHANGE if reads_as_change or _changes(earlier, later) else None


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
    """Tells "my son is no longer allergic" from a withdrawal of "I am allergic", by the word before it."""
    denial = Cue.WITHDRAWAL.regex.search(later.sentence) if later.is_withdrawal else None
    before = Cue.AUXILIARY.regex.sub("", later.sentence[: denial.start()]) if denial else ""
    return any(terms(each) and each not in earlier.words for each in terms(before, keep_stop_words=True)[-1:])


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


def _changes(earlier: Claim, later: Claim) -> bool:
    """Tells whether `later` announces a change, and repeats most of what `earlier` is about."""
    shared = earlier.gist & later.gist
    if len(shared) < 2 or 2 * len(shared) <= len(earlier.gist) or Cue.ADDITION.found_in(later.sentence):
        return False
    return later.is_withdrawal or Cue.CHANGE.found_in(later.sentence)


def _shared_opening(first: Sequence[str], second: Sequence[str]) -> int:
    return len(list(takewhile(bool, map(eq, first, second))))
