"""Secrets that stand anywhere in their label's sentence, or in what answers it. The value must be telling."""

import re
from collections.abc import Iterator
from functools import cache

from engine.text.credentials.kinds import LabelKind
from engine.text.credentials.values import (
    CLOSING_PUNCTUATION,
    Shape,
    Span,
    is_numbered_word,
    is_unmistakable,
    shape_of,
)
from engine.text.languages import Cue

_REACH = 100
_SENTENCE_END = re.compile(r"\. |。|(?<![?？:：\n])\n")
_WORD = re.compile(r"(?<![!#-&*-~À-ӿ])[!#-&*-~À-ӿ]++")


def secrets_near(text: str, start: int, end: int, kind: LabelKind) -> Iterator[Span]:
    first = max(start - _REACH, 0)
    first += max((found.end() for found in _SENTENCE_END.finditer(text[first:start])), default=0)
    last = _SENTENCE_END.search(text, end, end + _REACH)
    for word in _WORD.finditer(text, first, last.start() if last else end + 2 * _REACH):
        if word.start() > end + _REACH:
            break  # the search ran on only so that no word is cut short
        value = word[0].rstrip(CLOSING_PUNCTUATION)
        if (
            len(value) >= 4
            and not value.isalpha()
            and _is_secret(value, kind, text[start:end], text[end : word.start()])
        ):
            yield word.start(), word.start() + len(value)


def _is_secret(value: str, kind: LabelKind, label: str, between: str) -> bool:
    """`between` is the text from the label to the value, and empty for a value before its label."""
    if value.isdigit():
        is_stated = bool(between and _ending_in(Cue.COPULA, 0).search(between))
        return (
            is_stated
            and len(value) <= 8
            and (kind is LabelKind.PIN or (kind is LabelKind.PASSWORD and len(value) >= 6))
        )
    is_random = len(value) >= 16 and value.isalnum() and shape_of(value) is Shape.RANDOM
    has_both_cases = value not in (value.lower(), value.upper())
    match kind:
        case LabelKind.PIN:
            return False
        case LabelKind.TOKEN:  # "token" alone is too often near a commit's hash
            return is_random and (has_both_cases or (bool(between) and not label.isalpha()))
        case LabelKind.MAYBE_PASSWORD:
            return is_unmistakable(value)
    if is_unmistakable(value) or (kind is LabelKind.PASSWORD and is_random and has_both_cases):
        return True
    # "The password for office365" only says which password.
    is_qualifier = _ending_in(Cue.BELONGING, 2).search(between)
    is_placed = (
        bool(between) if kind is LabelKind.PASSWORD else len(between.split()) > 1
    )  # not the user's name
    return is_numbered_word(value) and is_placed and not is_qualifier and "user" not in label.lower()


@cache
def _ending_in(cue: Cue, words_after: int) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{cue.regex.pattern}) (?:[^\s,:]+ ){{0,{words_after}}}$", re.IGNORECASE)
