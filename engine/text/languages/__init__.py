"""The words and patterns of every language, merged, so that no other module holds any.

Each file beside this one is a language. It defines any of the names below, and may leave out the rest:

- a `Words` name is a string of words, separated by spaces;
- a `Cue` name lists regular expressions, in any letter case. Give each an example in tests/text/;
- `STEMMER` is a Snowball algorithm, and the letters that the words it stems begin with.

Text is not assigned a language: all of them are tried. So leave out a word that commonly means something
else in another. Nothing is loaded or compiled before its first use.
"""

import re
from enum import Enum, auto
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any


@cache
def languages() -> list[ModuleType]:
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return [import_module(f"{__name__}.{file.stem}") for file in files]


def definitions(name: str) -> list[Any]:
    """Collect the value of `name` from each language that defines it."""
    return [getattr(language, name) for language in languages() if hasattr(language, name)]


class Words(Enum):
    """A list of words, in all languages."""

    # Sentence ends. These are spelt in their usual case, without the last full stop.
    TITLES = auto()  # abbreviations that lead into the next word, and so never end a sentence
    ABBREVIATIONS = auto()  # those that may end one

    # Keywords. Changing these changes the index, which `engine rebuild` then renews.
    STOP_WORDS = auto()
    STOP_CHARACTERS = auto()  # for scripts without spaces; a pair is dropped only if both are here
    IRREGULAR_FORMS = auto()  # base:form:form, which stemming cannot relate
    NON_TOPICS = auto()  # searchable, but never what a conversation is about

    # Small talk and prompts, in lower case.
    PLEASANTRIES = auto()
    PLEASANT_PADDING = auto()  # adds nothing to a pleasantry, and is none alone
    THIRD_PERSON = auto()  # he, her, their: a sentence that opens with one needs an earlier one to say who
    PLEASANT_CHARACTERS = auto()  # for scripts without spaces
    VAGUE_WORDS = auto()  # they point at something without naming it

    # Credentials, in lower case. A label of several words is written with underscores.
    PASSWORD_LABELS = auto()
    WEAK_PASSWORD_LABELS = auto()  # they often mean something else
    TOKEN_LABELS = auto()
    WEAK_TOKEN_LABELS = auto()
    PIN_LABELS = auto()
    CODE_LABELS = auto()  # these name a PIN only beside a DEVICE
    LOGIN_LABELS = auto()  # these introduce a user's name and a password together
    ACCESS_LABELS = auto()  # what a password is used on, or used for
    OTHER_FIELDS = auto()  # these name a value that is no secret
    NOT_PASSWORDS = auto()  # what is said of a password, as in "it is wrong"

    @cached_property
    def all(self) -> frozenset[str]:
        return frozenset(word for words in definitions(self.name) for word in words.split())

    def __contains__(self, word: str) -> bool:
        return word in self.all


class Cue(Enum):
    """A kind of wording, in all languages."""

    # Small talk. For a fact to be refused, one must match all of it, without its punctuation.
    GREETING = auto()  # or a farewell
    ACKNOWLEDGEMENT = auto()  # or thanks
    DENIAL = auto()  # an assistant says that it does not remember

    # Prompts
    VAGUE_PHRASE = auto()  # VAGUE_WORDS, for scripts without spaces
    POINTER = auto()  # refers to the turn before
    GO_ON = auto()  # a bare "continue"
    LIES_AHEAD = auto()  # so a date without a year is the next such day

    # Whose words, and how firmly
    HEDGE = auto()  # marks a doubt, a passing state or somebody else's words, which retire no fact
    OPENING_FILLER = auto()  # dropped before the others are tried
    INTRODUCES_TEXT = auto()  # a lead-in; someone else's text starts where the match ends

    # Corrections. These can retire a fact, so they are narrow. A setting must match the whole sentence,
    # and its groups, if it has any, name it.
    NAME_SETTING = auto()
    LANGUAGE_SETTING = auto()
    FAVOURITE_SETTING = auto()
    WITHDRAWAL = auto()  # says that something has ceased to be so
    WITHDRAWING_WORD = auto()  # without these, a withdrawal reads as what it withdraws
    PREFACE = auto()  # with AUXILIARY, dropped before two sentences are compared
    AUXILIARY = auto()

    # Conflicts. These only list a pair for the owner.
    NEGATION = auto()
    CHANGE = auto()
    ADDITION = auto()  # vetoes CHANGE
    COMPARISON = auto()
    MANY_VALUED = auto()  # several such statements hold at once
    HOME = auto()
    EMPLOYER = auto()
    CHOSEN_FOR = auto()  # its group is the purpose of the choice

    # Summaries. These are looser: a wrong line costs only its room.
    TASK = auto()
    INSTRUCTION = auto()
    CHOICE = auto()
    AIM = auto()
    PROBLEM = auto()
    INTENTION = auto()
    FINISHED = auto()
    NOT_YET = auto()  # vetoes FINISHED
    HANDLE = auto()  # introduces an identifier that later work will need

    # Categories of fact
    EVENT = auto()  # names a day that has come

    # Markdown
    HEADING_NUMBER = auto()  # in words, before a title

    # Credentials
    COMPLAINT = auto()  # marks quoted text as a message about a password
    COPULA = auto()  # stands between a label and its value
    BECOMES = auto()  # stands before what a password was changed to
    RENEWAL = auto()  # says that a secret is new, or was changed
    BELONGING = auto()  # opens what a password is for
    USING = auto()  # stands before what one signs in with
    NAMES_AS_SECRET = auto()  # stands between a value and its label
    NEW_CLAUSE = auto()  # may follow a value
    INFLECTED = auto()  # a whole word that describes, and so is no password
    DOOR = auto()  # ends the text before a code that people want remembered
    DEVICE = auto()  # is locked with a PIN
    PASSPHRASE = auto()  # is part of a label whose secret has several words
    PAYMENT_CARD = auto()

    @cached_property
    def regex(self) -> re.Pattern[str]:
        patterns = (pattern for listed in definitions(self.name) for pattern in listed)
        return re.compile("|".join(patterns), re.IGNORECASE)

    def found_in(self, text: str) -> bool:
        return self.regex.search(text) is not None

    def removed_from(self, text: str) -> str:
        return self.regex.sub(" ", text)
