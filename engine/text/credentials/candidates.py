"""Finds every value that a label might be about, without asking how the two are linked."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from engine.text.credentials.labels import Label, LabelKind, labels_in
from engine.text.credentials.values import CLOSING_PUNCTUATION, Shape, shape_of
from engine.text.languages import Cue, Words
from engine.text.split import Span


class Suspect(NamedTuple):
    label: Label
    start: int
    value: str
    shape: Shape
    is_quoted: bool = False
    is_in_column: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.value)

    @property
    def precedes(self) -> bool:
        return self.start < self.label.start


_REACH_BEFORE = 80
_REACH_AFTER = 160
_REACH_OF_A_NAME = 24  # code gives a variable its value at once
_MOST_READ_AROUND = 1000  # labels of a kind. A text with more is a log, where values follow at once
_LONGEST_VALUE = 1000
_LONGEST_ROW = 300
_MOST_ROWS = 500
# Up to the next space or word of another script. In `name=value` the name is passed over.
_WORD = re.compile(
    r"(?:=++>? ?|: ?(?![\w.@-]{1,60}+:\S{6})|"
    r"(?:[\w.@-]{1,60}+(?::(?![=/:])(?<![\da-f]{12}:)|=(?=[^\s=/:.,]))|(?:admin|root)/)?+)[*(>]*+"
    r"(?P<value><[^\W\d][^<>\n]{0,60}+>|\d{4,6}+(?: \d{4,6}+){1,7}+(?![\w-])|(?:(?![&;,][\w ]{1,30}=|</)"
    rf"""[^\s"'`\\|«»→\u2010-\u201f\u2e80-\ud7ff\uff00-\uffef]){{1,{_LONGEST_VALUE}}}+)|</\w*+>"""
)
_QUOTED = re.compile(
    r"""(?<![\w!?)\]](?<![^\x00-\u04ff]))(?P<quote>\\?["'`])(?![\s:,)])"""
    r"(?P<value>(?:(?!(?P=quote))(?:\\.|[^\n\\])){1,200}+)(?P=quote)"
    r"|[“‘「„«] ?(?P<curly>[^\n“‘「”’」»]{1,200}?) ?[”’」“»]"
)
_QUOTE = re.compile(r"""\\?["'`]|[“‘「„«]""")
_LETTER = re.compile(r"[!-~À-ӿ]")
_HEADINGS = re.compile(rf"([\w |,;\t*/\r-]{{1,{_LONGEST_ROW}}}+)\n")
_ROW = re.compile(rf"([^\n]{{1,{_LONGEST_ROW}}}+)(?:\n|$)")


def candidates_in(text: str, folded: str) -> Iterator[Suspect]:
    """A label's reach ends at the next of its kind, which keeps the cost linear however dense they are."""
    labels = list(labels_in(text, folded))
    for kind in LabelKind if labels else ():
        alike = [label for label in labels if label.kind is kind]
        ends, starts = [0, *(each.end for each in alike)], [*(each.start for each in alike), len(text)]
        for number, (label, previous, following) in enumerate(zip(alike, ends, starts[1:], strict=False)):
            if number < _MOST_READ_AROUND:
                yield from _around(text, label, previous, following)
            else:
                near = text[label.end : min(following, label.end + _REACH_OF_A_NAME)]
                yield from _values(text, label, label.end, label.end + len(near.partition("\n")[0]))


def _around(text: str, label: Label, previous: int, following: int) -> Iterator[Suspect]:
    reach = _REACH_OF_A_NAME if label.is_in_name else _REACH_AFTER
    first = max(previous, label.start - _REACH_BEFORE)
    first = max(first, text.rfind("\n", first, label.start) + 1)
    before = () if label.is_in_name else _values(text, label, first, label.start)
    yield from (each for each in before if each.end < label.start)
    yield from _values(text, label, label.end, min(following, label.end + reach))
    if label.kind in (LabelKind.PASSWORD, LabelKind.TOKEN, LabelKind.PIN):
        yield from _column_below(text, label)


def _values(text: str, label: Label, first: int, last: int) -> Iterator[Suspect]:
    """Those that start from `first` to `last`. One may lie within another."""
    quoted = {match.span(match.lastgroup or 0) for match in _matches(_QUOTED, _QUOTE, text, first, last)}
    bare = {_trimmed(match) for match in _matches(_WORD, _LETTER, text, first, last) if match["value"]}
    follows_password = first == label.end and label.kind is LabelKind.PASSWORD
    if follows_password and (stated := _stated(label.takes_a_phrase).match(text, first)):
        bare.add(_trimmed(stated))
    is_mid_word = "!" <= text[first - 1 : first] <= "~"
    for start, end in sorted(quoted | bare):
        value, is_quoted = text[start:end], (start, end) in quoted
        if (start == first and is_mid_word) or (value.isalpha() and not _takes_a_word(label, start, value)):
            continue
        # Backticks hold code as often as they hold a value.
        if shape := shape_of(value, quoted=is_quoted and text[start - 1] != "`"):
            yield Suspect(label, start, value, shape, is_quoted)


def _takes_a_word(label: Label, start: int, word: str) -> bool:
    """Spares most of the words around a label any closer look."""
    if label.kind in (LabelKind.PASSWORD, LabelKind.MAYBE_PASSWORD):
        return start >= label.end and len(word) >= 4 and word not in Words.STOP_WORDS
    return label.kind is LabelKind.TOKEN and 0 < start - label.end <= 5


def _matches(
    regex: re.Pattern[str], opening: re.Pattern[str], text: str, first: int, last: int
) -> Iterator[re.Match[str]]:
    """Those that open from `first` to `last`, wherever they end."""
    while found := opening.search(text, first, last + 1):
        match = regex.match(text, found.start())
        first = match.end() if match else found.end()
        if match:
            yield match


@cache
def _stated(takes_a_phrase: bool) -> re.Pattern[str]:
    """A value that would otherwise be split: a passphrase, or a password with a colon in it."""
    word = r"[^\W\d_]{1,14}+" if takes_a_phrase else "[a-z]{3,12}+"
    return re.compile(
        rf"[^\n.,\u2e80-\ud7ff]{{0,60}}?(?:(?i:{Cue.COPULA.regex.pattern}):?|[:：])\s{{1,2}}+"
        rf"(?P<value>{word}(?: {word}){{2,23}}+(?: \d{{1,4}}+!?)?(?=[.,](?!\d)|\r?\n|$)"
        r"|\w{1,30}+:[\w!@#$%^&*:-]{1,60}+(?!/))"
    )


def _trimmed(match: re.Match[str]) -> Span:
    return match.start("value"), match.start("value") + len(match["value"].rstrip(CLOSING_PUNCTUATION))


def _column_below(text: str, label: Label) -> Iterator[Suspect]:
    """The cells under a heading, in a Markdown table, a CSV file or aligned text."""
    first = max(label.start - _LONGEST_ROW, 0)
    row = _HEADINGS.match(text, max(first, text.rfind("\n", first, label.start) + 1))
    headings = _cells(row) if row else []
    columns = [number for number, (_, end) in enumerate(headings) if 0 <= end - label.end <= 2]
    for _ in range(_MOST_ROWS if columns and len(headings) > 1 else 0):
        row = row and _ROW.match(text, row.end())
        if not row or len(cells := _cells(row)) != len(headings):
            return
        start, end = cells[columns[0]]
        if text[start:end] == label.word:
            return  # another table starts
        if shape := shape_of(text[start:end]):
            yield Suspect(label, start, text[start:end], shape, is_in_column=True)


def _cells(row: re.Match[str]) -> list[Span]:
    separator = next((each for each in ("|", "\t", ",", ";") if each in row[1]), "  ")
    edge = rf"[^\s`{separator}]"
    cell = r"\S+(?: \S+)*" if separator == "  " else f"{edge}(?:[^{separator}]*{edge})?"
    return [found.span() for found in re.compile(cell).finditer(row.string, *row.span(1))]
