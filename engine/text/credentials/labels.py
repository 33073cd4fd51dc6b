"""Secrets that a label gives away. The weaker the label, or its link, the stronger the value must be."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cache

from engine.text.credentials.kinds import LabelKind
from engine.text.credentials.nearby import secrets_near
from engine.text.credentials.values import (
    CLOSING_PUNCTUATION,
    STRONG,
    Shape,
    Span,
    is_numbered_word,
    is_ordinary,
    shape_of,
)
from engine.text.languages import Cue, Words


class LabelLink(Enum):
    """How a value is tied to its label. Each pattern starts where the label ends."""

    ASSIGNED = (  # DB_PASSWORD_2 = X
        r"""(?P<suffix>{suffix})\\?["'`\]*]{{0,3}}+{blank}(?:: ?str(?:ing)? )?"""
        r"(?P<sign>{sign})\**+{blank}{value}"
    )
    SAID = (  # password for the router is X
        r"""["'`*]{{0,2}}{qualifier}{blank}(?:{copula}){blank}[:：]?{blank}\*{{0,2}}+{value}"""
    )
    QUALIFIED = r"{qualifier}\**+ ?[:：=]\**+{blank}{value}"  # password (staging): X
    ENCLOSED = (  # <password>X</password>, | password | X |, setPassword("X")
        r"""(?:>|\**+ *+\| *+|(?:\(|["'], ?|["'] value=)(?=["'])){value}(?= *+(?:</|\||\)|/?>))"""
    )
    BELOW = (  # alone on the next line
        r"(?:{qualifier}(?: ?(?:{copula}))?\**+ ?[:：?？])?\**+\r?\n\s{{0,9}}+(?:```\w*+\r?\n)?"
        r"(?!\w++[=:]){value}{blank}(?![^\r\n])"
    )
    BESIDE = (  # password X. Languages of other scripts may leave out the space, or the copula
        r"""(?:{qualifier}(?<=[^\x00-\u024f]) ?(?=[!-~])|[ \t]++)\*{{0,2}}+{value}"""
    )


_PARTS = {
    "blank": r"[ \t\xa0]{0,40}+",
    "sign": r"=>|:=|->|→|[:：=](?![=:])|(?<= )[—–-](?= )",
    "suffix": r"(?:[_-]?\d{1,2}|[_.-][a-z]{1,12}+|(?-i:[A-Z][a-z]{1,11}+)){0,2}",
    # Quoted (the quote may itself be escaped), or up to the next space or word of another script.
    "value": r"""(?:(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\])){1,200}+)(?P=quote)"""
    r"|[“‘「„«] ?(?P<curly>[^\n“‘「”’」»]{1,200}?) ?[”’」“»]"
    r"""|["'`]?(?P<bare>(?:(?![&;][\w ]{1,30}=|</)"""
    r"""[^\s"'`\\|\u2018-\u201f\u2e80-\ud7ff\uff00-\uffef]){1,1000}+))""",
}
_CLAUSE_END = re.compile(r"[ \t]*+(?:[^\w\s]|[\r\n]|$|[^\x00-\u024f])")
_LABEL_REACH = 100  # how far before a label its value, or a word that changes its meaning, may stand
_SHORT_LABEL = 5  # one of this length may be the end of another word
# Parts of a variable's name that make it about a secret, or about another kind of key.
_NOT_THE_SECRET = re.compile(
    r"(?i)file|path|dir|ur[il]|id$|name|len|count|type|policy|hash|salt|field|label|exp|ttl|time|age$"
    r"|regex|pattern|size|limit|usage|ref|arn|header|prefix|version|algo|reset|hint|error|mode|at$"
    r"|endpoint|manager|sha|finger"
)
_OTHER_KEYS = re.compile(
    r"(?i)(?:public|pub|publishable|site|primary|foreign|sort|partition|cache|idempotency|row|object"
    r"|s3|issue|project|page|next|continuation|sync|cancel\w*|design|eos|bos|pad|unk|max|lock"
    r"|dedup\w*|gpg|host|routing)[ _-]?$"
)
_CHOSEN = STRONG | Shape.SLUG  # nobody would take these for part of the sentence


def labelled_secrets(text: str, folded: str) -> Iterator[Span]:
    for word, kind in _labels():
        start = folded.find(word)
        while start >= 0:
            end = start + len(word)
            if _is_label(text, start, end, kind):
                yield from _secrets_of(text, start, end, kind)
            start = folded.find(word, end)


@cache
def _labels() -> list[tuple[str, LabelKind]]:
    """Spells each label every way: a language writes one of several words with underscores."""
    words = [(word, kind) for kind in LabelKind for word in sorted(kind.value.all)]
    return list(
        dict.fromkeys((word.replace("_", gap), kind) for word, kind in words for gap in ("_", " ", "-", ""))
    )


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    qualifier = (
        rf"(?: \([^()\n]{{1,40}}+\)| (?:{Cue.BELONGING.regex.pattern})(?: [^\s,;!?:=\[]{{1,40}}+){{1,6}}?)??"
    )
    cues = {
        "copula": Cue.COPULA.regex.pattern,
        "naming": Cue.NAMES_AS_SECRET.regex.pattern,
    }
    return re.compile(pattern.format(qualifier=qualifier, **cues, **_PARTS), re.IGNORECASE)


def _is_label(text: str, start: int, end: int, kind: LabelKind) -> bool:
    before = text[max(start - 20, 0) : start]
    if _is_within_word(text, end) or (end - start <= _SHORT_LABEL and _is_within_word(text, start)):
        return False
    is_key = kind in (LabelKind.TOKEN, LabelKind.MAYBE_TOKEN)
    return not (_OTHER_KEYS.search(before) if is_key else Cue.DOOR.found_in(before))


def _is_within_word(text: str, place: int) -> bool:
    """Tells whether Latin letters run on across a place. A capital after a small letter starts a new word."""
    pair = text[max(place - 1, 0) : place + 1]
    return bool(re.fullmatch("[A-Za-z][a-z]|[A-Z]{2}", pair))


def _secrets_of(text: str, start: int, end: int, kind: LabelKind) -> Iterator[Span]:
    if kind is not LabelKind.MAYBE_TOKEN:
        yield from secrets_near(text, start, end, kind)
    if kind is LabelKind.LOGIN:
        yield from _second_of_pair(text, end)
        return
    for link in LabelLink if kind is not LabelKind.MAYBE_TOKEN else (LabelLink.ASSIGNED, LabelLink.SAID):
        if match := _regex(link.value).match(text, end):
            if _is_secret(match, kind, link, text[start:end]):
                yield _span(match)
            if link is LabelLink.ASSIGNED:
                break  # it has its value, and what follows is something else
    if kind is LabelKind.PASSWORD:
        yield from _second_of_pair(text, end)
        yield from _passphrase(text, end)
    if kind in (LabelKind.PASSWORD, LabelKind.TOKEN):
        yield from _named_afterwards(text, start, end)
        yield from _column_below(text, start, end)


def _is_secret(match: re.Match[str], kind: LabelKind, link: LabelLink, label: str) -> bool:
    start, end = _span(match)
    value, is_quoted = match.string[start:end], match["bare"] is None
    if link is LabelLink.ENCLOSED and "|" in match[0] and value.istitle() and value.isalpha():
        return False  # the next column's heading
    shape, suffix = shape_of(value, quoted=is_quoted), match.groupdict().get("suffix")
    if kind is LabelKind.PIN:
        is_linked = link is not LabelLink.BESIDE or "pin" not in label.lower() or label.isupper()
        return is_linked and value.isdigit() and (4 if "pin" in label.lower() else 3) <= len(value) <= 8
    if not shape or (suffix and _NOT_THE_SECRET.search(suffix)):
        return False
    if not is_quoted and link is LabelLink.ASSIGNED and _is_in_expression(match):
        return False
    is_sure = kind is LabelKind.PASSWORD and link is not LabelLink.BESIDE and not suffix
    if shape is Shape.MIXED and not is_sure and not any(map(str.isdigit, value)):
        return False
    is_variable = link is LabelLink.ASSIGNED and label.isupper() and match["sign"] in "=:" and not suffix
    is_literal = is_variable or (
        is_quoted and link in (LabelLink.ASSIGNED, LabelLink.SAID, LabelLink.QUALIFIED) and not suffix
    )
    match kind:
        case LabelKind.MAYBE_TOKEN:
            return shape is Shape.RANDOM or (
                shape is Shape.MIXED and len(value) >= 10 and link is LabelLink.ASSIGNED
            )
        case LabelKind.TOKEN:
            if is_literal and "token" not in label.lower():
                return (
                    len(value) >= 8
                    and shape is not Shape.PHRASE
                    and (is_variable or shape in STRONG or "_" in label)
                )
            is_long = len(value) >= 20 and shape in Shape.NUMBER | Shape.NAME and "_" not in value
            return is_long or shape is Shape.RANDOM or (shape is Shape.MIXED and len(value) >= 8)
        case LabelKind.MAYBE_PASSWORD if not (is_literal and match.string[: match.pos].endswith(f"_{label}")):
            return (shape in STRONG and len(value) >= 6) or is_numbered_word(value)
    if is_literal or shape in STRONG:
        return True
    if link in (LabelLink.BESIDE, LabelLink.BELOW) or suffix:
        is_adjacent = not match.string[match.pos : start].strip(" \t\r\n:：'\"")
        return is_adjacent and (is_quoted or shape in Shape.SLUG | Shape.NUMBER) and len(value) >= 6
    return shape in Shape.SLUG | Shape.NUMBER or _is_word_a_password(match, link, value, shape)


def _is_in_expression(match: re.Match[str]) -> bool:
    """Tells `key = a1 + b` from a setting, whose value has the rest of its line."""
    is_spaced = match["sign"] in ("=", ":=") and f" {match['sign']} " in match[0]
    return is_spaced and bool(re.match(r" *+[-+*/%=<>|&?]", match.string[match.end() : match.end() + 9]))


def _is_word_a_password(match: re.Match[str], link: LabelLink, value: str, shape: Shape) -> bool:
    """Takes letters alone for a password where they are neither a variable nor the rest of a sentence."""
    after = match.string[_span(match)[1] :][:20]
    if link is LabelLink.ASSIGNED and (
        after.startswith((",", ";", ")", " }")) or (shape is Shape.NAME and value[0].islower())
    ):
        return match["sign"] == "=" and after.startswith(";") and " " not in match[0]  # a connection string
    if link is LabelLink.ASSIGNED and match[0].startswith("=" + value):
        return True
    ends_clause = _CLAUSE_END.match(after) or Cue.NEW_CLAUSE.regex.match(after)
    return bool(ends_clause) and (shape is Shape.NAME or not is_ordinary(value))


def _span(match: re.Match[str]) -> Span:
    if match["bare"] is None:
        return match.span("quoted" if match["quoted"] else "curly")
    return match.start("bare"), match.start("bare") + len(match["bare"].rstrip(CLOSING_PUNCTUATION))


def _if_shaped(match: re.Match[str] | None, shapes: Shape) -> Iterator[Span]:
    if match:
        start, end = _span(match)
        if shape_of(match.string[start:end], quoted=match["bare"] is None) & shapes:
            yield start, end


def _second_of_pair(text: str, end: int) -> Iterator[Span]:
    """login is admin / X"""
    pair = _regex(
        r"{qualifier}\**+{blank}(?:{copula}|[:：=])?\**+{blank}[\w.@+-]{{2,60}}+(?: / |[/:](?!/)){value}"
    )
    match = pair.match(text, end)
    yield from _if_shaped(match, _CHOSEN if match and " / " in match[0] else STRONG)


def _passphrase(text: str, end: int) -> Iterator[Span]:
    """Several words with no grammar between them."""
    words = r"(?P<words>(?-i:[a-z]{{3,12}}+(?: [a-z]{{3,12}}+){{3,23}}+))(?=[.,]|\r?\n|$)"
    if match := _regex(r"{qualifier} ?(?:{copula}|:):?\s{{1,2}}+" + words).match(text, end):
        first, *rest = match["words"].split()
        grammar = sum(word in Words.STOP_WORDS or word in Words.NOT_PASSWORDS for word in rest)
        if grammar <= len(rest) // 8 and not Cue.INFLECTED.regex.fullmatch(first):
            yield match.span("words")


def _named_afterwards(text: str, start: int, end: int) -> Iterator[Span]:
    """X is my password"""
    if _CLAUSE_END.match(text, end) or _regex(
        rf" (?:{Cue.BELONGING.regex.pattern})\b|{Cue.NEW_CLAUSE.regex.pattern}"
    ).match(text, end):
        before = _regex(
            r"(?<![!-~]){value}{blank}(?:{naming}){blank}(?:[\w-]{{1,20}}+[ -]){{0,2}}[\w-]{{0,12}}$"
        )
        yield from _if_shaped(before.search(text, max(start - _LABEL_REACH, 0), start), STRONG)


def _column_below(text: str, start: int, end: int) -> Iterator[Span]:
    """The cells under a heading of a Markdown table or a CSV file."""
    reach = max(start - 3 * _LABEL_REACH, 0)
    line_start = text.rfind("\n", reach, start) + 1
    heading = re.compile(r" *+(?:\|[^\n]{0,300}+\n[ |:-]{3,300}+|(?:,[\w ,]{1,300}+)?)\r?\n").match(text, end)
    if not heading or (reach and not line_start):
        return
    separator = "|" if "|" in heading[0] else ","
    column, position = text.count(separator, line_start, start), heading.end()
    cell = re.compile(rf"(?:[^{separator}\n]*+[{separator}]){{{column}}} *+`?([^\s`{separator}]*+)[^\n]*+\n?")
    while column and (row := cell.match(text, position)) and not Cue.PASSWORD_WORD.regex.fullmatch(row[1]):
        if shape_of(row[1]) & _CHOSEN:
            yield row.span(1)
        position = row.end()
