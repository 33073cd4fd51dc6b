"""What a sentence asserts, read once so that it can be compared with many."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from unicodedata import normalize

from engine.text.languages import Cue
from engine.text.terms import terms

_COMPARED_CHARS = 1_000
_NUMBER = re.compile(r"\d+")
_PUNCTUATION = re.compile(r"[\s.,;:!。，；：！]+")
_SETTINGS = (Cue.NAME_SETTING, Cue.LANGUAGE_SETTING, Cue.FAVOURITE_SETTING)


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
    def tells_of_change(self) -> bool:
        is_change = Cue.CHANGE.found_in(self.sentence) or self.is_withdrawal
        return is_change and not Cue.ADDITION.found_in(self.sentence)

    @cached_property
    def is_asserted(self) -> bool:
        """Whether the speaker says it outright, for themselves and for good."""
        return not (self.is_qualified or Cue.QUESTION.found_in(self.sentence))

    @cached_property
    def is_qualified(self) -> bool:
        """Whether it speaks of a doubt, a passing state or somebody else's words."""
        return any(cue.found_in(self.sentence) for cue in (Cue.DOUBT, Cue.PASSING, Cue.SOMEONE_ELSES))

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
    def withdrawal_subject(self) -> str | None:
        """The word just before a withdrawal's denial: "son", in "my son is no longer allergic"."""
        denial = Cue.WITHDRAWAL.regex.search(self.sentence)
        before = Cue.AUXILIARY.regex.sub("", self.sentence[: denial.start()]) if denial else ""
        return next(reversed(terms(before, keep_stop_words=True)), None)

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
