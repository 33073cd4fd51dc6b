"""What a value looks like, which decides how sure its label must be."""

import re
from enum import Flag, auto

from engine.text.languages import Cue, Words

Span = tuple[int, int]
CLOSING_PUNCTUATION = ".,;:?)]}*"


class Shape(Flag):
    HARMLESS = 0  # a placeholder, code, a path, a quantity or an ordinary word
    WORD = auto()  # swordfish
    NAME = auto()  # blueHorse, blue_horse: a secret, or a variable
    PHRASE = auto()  # blue fish, in quotes
    NUMBER = auto()  # 482193
    SLUG = auto()  # blue-fish-42, BA2490: a secret, or what something is called
    MIXED = auto()  # Tr0ub4dor&3
    RANDOM = auto()  # a1B2c3D4e5F6g7H8


STRONG = Shape.MIXED | Shape.RANDOM

# These stand for a secret without being one.
_PLACEHOLDER = re.compile(
    r"""(?x)
      \$(?:[A-Za-z_]+|[A-Z_]+\d|\d)$ | \$[{(] | \$env: | %\w+%$           # a variable
    | %[(sd] | \{\{ | \#?\{\w*\} | <[^<>]+> | \[[\w\ -]+\]$ | __\w+__$    # a template
    | ![a-zA-Z]+$                                                        # a YAML tag
    | \[redacted | .*(?:\*{3}|•{3}|(?i:x{4})|\.{3}|…)                    # a mask
    | (?i:your|insert|enter|replace|paste|example|placeholder)[-_\ A-Z] | (?i:.*[-_\ ]here$)
    """
)
_PLACE = re.compile(
    r"[~.]{0,2}/[\w.-]+(?:/|$)|[A-Za-z]:[\\/]|(?:[a-z]+:)?//|arn:|\d{2,5}/|[\w.+-]+@[\w-]+\.[a-z.]{2,}$"
)
_FILE_NAME = re.compile(r"[\w./-]+\.(?:txt|json|ya?ml|pem|key|env|md|py|[jt]sx?|kdbx|gpg|pdf|csv|png|html)$")
_QUANTITY = re.compile(
    r"[~<>+$€£#v-]?\d{1,4}(?:[.,:/_-]\d{1,4})+\w{0,3}%?$|[~<>+$€£#v-]\d+\w?$|\d+[%+]$"
    r"|\d+-?(?i:[kmg]?(?:hz|b|bits?)|[kmhdsx]|ms|px|min|st|nd|rd|th"
    r"|(?:char|digit|byte|day|hour|word)[a-z]*)(?:-\w+)?$"
)
_TECHNOLOGY = re.compile(
    r"(?i)(?:sha|md|aes|rsa|argon|pbkdf|base|utf|oauth|wpa|[hre]s|ed|x|u?int|ipv|tls|fido)-?\d{1,5}[a-z]{0,2}(?:-\w+)*$"
    r"|1password|2fa$"
)
_EXPRESSION = re.compile(
    r"""(?x)
      \**[(\[{<]/?[A-Za-z_.]*+(?:$|[(\[{>)])                             # (optional), <label>
    | [$@&*!]?(?:[A-Za-z_]{3,}+|[a-z]+\d+[a-z_]{3,}+)                    # f(x), a[i], k=v
      (?:(?:\??\.|->|::)\w++)*+(?:[(\[<]|=[^=])
    | [a-z_]\w*+(?:(?:\.\w++)++[(\[]|[(\[][A-Za-z_.:]*+$|\(\)|\[[a-z:])  # the same, with a short name
    | [$@&*]?[A-Za-z_]++\d?(?:(?:\??\.|->|::)[A-Za-z_]++\d?)++!?$        # req.body.password
    | [a-z_]++[-+*]\d{1,3}\]                                             # the end of an index
    | \(\d                                                               # a figure in brackets
    | [@&*:][a-z_]++$ | [/^]\^?[(\[] | [a-z_]++\)                        # a symbol, a regex, a call's end
    """
)
_ABOUT_A_SECRET = re.compile(
    r"(?i)(?:^|[_ -]|(?-i:(?=[A-Z])))(?:pass(?:word|wd)?|pwd|token|secret|key|hash(?:ed)?)"
)
_SLUG = re.compile(
    r"(?:[A-Za-z]?[a-z]*\d{0,4}[a-z]?[-_./:])+[A-Za-z]?[a-z]*\d{0,8}[a-z]?|[A-Z]{1,5}-?\d{1,8}[A-Z]?"
)
_PUNCTUATED = re.compile(r"[/\\:=()\[\]{}<>]|\.\w|^_")  # a path, an address or code
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


def shape_of(value: str, *, quoted: bool = False) -> Shape:
    if not value or value != value.strip() or is_stand_in(value, quoted=quoted):
        return Shape.HARMLESS
    if any(kind.match(value) for kind in (_PLACE, _FILE_NAME, _QUANTITY, _TECHNOLOGY)):
        return Shape.HARMLESS
    if " " in value:
        is_sentence = Cue.PASSWORD_WORD.found_in(value) or value.endswith((".", ":", "?"))
        return Shape.HARMLESS if is_sentence else Shape.PHRASE
    if value.isdigit():
        return Shape.NUMBER if len(value) >= 4 else Shape.HARMLESS
    if _is_random(value):
        return Shape.RANDOM
    letters = re.sub(r"[-_'’/]", "", value.rstrip("!"))
    if letters.isalpha():
        return _shape_of_letters(value.rstrip("!"))
    if len(value) < 4 or not any(map(str.isalnum, value)):
        return Shape.HARMLESS
    return Shape.SLUG if _SLUG.fullmatch(value) else Shape.MIXED


def is_unmistakable(value: str) -> bool:
    """Tells what people choose only as a password, such as Autumn$Leaves7 or Welcome-4821."""
    if len(value) < 8 or _PUNCTUATED.search(value) or not re.search(r"\d", value) or not shape_of(value):
        return False
    if any(map(_TECHNOLOGY.match, re.split("[-_]", value))):
        return False
    has_both_cases = value not in (value.lower(), value.upper())
    return bool(
        re.search(r"[^\W\d][!@#$%^&*]|\d[!@#$%^&*]\w|\w{6}!$", value)
        or (has_both_cases and re.search("[-_]", value))
    )


def is_numbered_word(value: str) -> bool:
    """Tells the commonest kind of password, such as palomitas2024, which products and machines share."""
    return bool(re.fullmatch(r"[^\W\d_]{5,}(?:_?\d{2,8}|\d[^\W\d_]{3,}\d?)", value) and shape_of(value))


def is_stand_in(value: str, *, quoted: bool = False) -> bool:
    """Tells a placeholder, a mask or an expression from a secret that is written out."""
    return bool(_PLACEHOLDER.match(value) or (not quoted and _EXPRESSION.match(value)))


def is_ordinary(word: str) -> bool:
    """Tells a word that carries a sentence on, as in "my password is wrong"."""
    word = word.lower().rpartition("-")[2]
    return (
        word in Words.NOT_PASSWORDS or word in Words.STOP_WORDS or bool(Cue.INFLECTED.regex.fullmatch(word))
    )


def _shape_of_letters(value: str) -> Shape:
    if len(value) < 3 or value.lower() in Words.NOT_PASSWORDS or not value.isascii():
        return Shape.HARMLESS
    if "_" in value or re.search("[a-z][A-Z]", value):
        return Shape.HARMLESS if _ABOUT_A_SECRET.search(value) else Shape.NAME
    return Shape.WORD


def _is_random(value: str) -> bool:
    """Long, and changing between capitals, small letters and digits more often than words do."""
    runs = _RUN.findall(value[:200])
    return len(value) >= 12 and len(runs) >= 5 and sum(map(len, runs)) < 3.2 * len(runs)
