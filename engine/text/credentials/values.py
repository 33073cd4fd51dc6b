"""What a value looks like, which decides how sure its label must be."""

import re
from enum import Flag, auto

from engine.text.credentials.labels import names_a_secret
from engine.text.languages import Cue, Words

CLOSING_PUNCTUATION = ".,;:?)]}*"


class Shape(Flag):
    HARMLESS = 0  # a placeholder, code, a path, a quantity or an ordinary word
    WORD = auto()  # swordfish
    NAME = auto()  # blueHorse, blue_horse: a secret, or a variable
    PHRASE = auto()  # blue fish, in quotes
    NUMBER = auto()  # 482193
    SLUG = auto()  # blue-fish-42, BA2490: a secret, or what something is called
    NUMBERED = auto()  # palomitas2024: the commonest password, but products and machines look the same
    SYMBOLIC = auto()  # Autumn$Leaves7
    MIXED = auto()  # Tr0ub4dor
    RANDOM = auto()  # a1B2c3D4e5F6g7H8


LETTERS = Shape.WORD | Shape.NAME | Shape.PHRASE
STRONG = Shape.NUMBERED | Shape.SYMBOLIC | Shape.MIXED | Shape.RANDOM

# These stand for a secret without being one.
_PLACEHOLDER = re.compile(
    r"""(?x)
      \$(?:[A-Za-z_]+|[A-Z_]+\d|\d)$ | \$[{(] | \$env: | %\w+%$           # a variable
    | %[(sd] | \{\{ | \#?\{[\w.!]*\} | <[^<>]+> | \[[\w\ -]+\]$ | __\w+__$ # a template
    | ![a-zA-Z]+$                                                        # a YAML tag
    | \[redacted | .*(?:\*{3}|•{3}|(?i:x{4})|\.{3}|…)                    # a mask
    | (?i:your|insert|enter|replace|paste|example|placeholder)[-_\ A-Z] | (?i:.*[-_\ ]here$)
    """
)
_PLACE = re.compile(
    r"[~.]{0,2}/[\w.-]+(?:/|$)|[A-Za-z]:[\\/]|(?:[a-z]+:)?//|arn:|\d{2,5}/"
    r"|[\w.+-]*@[\w.-]+\.[a-z]{2,}(?:$|[:/])"
)
_FILE_NAME = re.compile(r"[\w./-]+\.(?:txt|json|ya?ml|pem|key|env|md|py|[jt]sx?|kdbx|gpg|pdf|csv|png|html)$")
_QUANTITY = re.compile(
    r"[~<>+$€£#v-]?\d{1,4}(?:[.,:/_-]\d{1,4})+\w{0,3}%?$|[~<>+$€£#v-]\d+\w?$|\d+(?:[%+]|-[a-z]+)$"
    r"|\d+-?(?i:[kmg]?(?:hz|b|bits?)|[kmhdsx]|ms|px|min|st|nd|rd|th"
    r"|(?:char|digit|byte|day|hour|word)[a-z]*)(?:-\w+)?$"
)
_TECHNOLOGY = re.compile(
    r"(?i)(?:sha|md|aes|rsa|argon|pbkdf|base|utf|oauth|wpa|[hre]s|ed|x|u?int|ipv|tls|fido|gpt)-?\d{1,5}[a-z]{0,2}(?:-\w+)*$"
    r"|[a-z-]++\d[.-]\d$|1password|2fa$|\w+!(?-i:\$?[A-Z]{1,3}\$?\d+)$|(?:ctrl|cmd|alt|shift)\+|(?:office|windows|android|ios|iphone)\d{1,3}$"
)
_EXPRESSION = re.compile(
    r"""(?x)
      \**[(\[{<]/?[A-Za-z_.-]*+(?:$|[(\[{>)])                            # (optional), <label>
    | [$@&*!]?(?:[A-Za-z_]{3,}+|[a-z]+\d+[a-z_]{3,}+)                    # f(x), a[i], k=v
      (?:(?:\??\.|->|::)\w++)*+(?:[(\[<]|=[^=])
    | [a-z_]\w*+(?:(?:\.\w++)++[(\[]|[(\[][A-Za-z_.:]*+$|\(\)|\[[a-z:])  # the same, with a short name
    | [$@&*]?(?:[A-Za-z_]++(?:\d\d?)?|[a-z]++\d\d?[a-z]++)               # req.body.password
      (?:(?:\??\.|->|::)(?![A-Z][a-z]++\d++$)(?:[A-Za-z_]++\d{0,2}+){1,3})++!?$
    | (?:\w++\.)*(?:[A-Z]+[a-z]*+\d++)++(?:[A-Z][a-z]{2,}+){2,}+(?:$|[(.]) # Ed448PrivateKey
    | [a-z_]++[-+*]\d{1,3}\] | [a-z_]++\) | [a-z]++/?>$                  # the end of an index, call or tag
    | [)\]] | \.\w++(?:[(.]|$)                                           # the rest of a call
    | \(\d                                                               # a figure in brackets
    | [@&*:][a-z_-]++$ | \{\w+[.!]                                       # a symbol, a format
    | [/^]\^?[(\[] | \[[\w^]-\w | \(\?                                   # a regex
    """
)
_SLUG = re.compile(
    r"(?:[A-Za-z]?[a-z]*\d{0,4}[a-z]?[-_./:])+[A-Za-z]?[a-z]*\d{0,8}[a-z]?|[A-Z]{1,5}-?\d{1,8}[A-Z]?"
)
# A path, an address or code.
_PUNCTUATED = re.compile(r"[/\\:()\[\]{}<>, ]|[A-Z]_[A-Z]{2}|=\w|\.[a-z]{2}|\d\.\d|^[^\w#!]|^_|^0x|\*\*")
_ENCODED = re.compile(r"[\w+/-]{24,}(?:=*|:[a-z]{2})")
_NUMBERED = re.compile(r"[^\W\d_]{4,}\d{1,8}")
_SYMBOLIC = re.compile(r"\w[!@#$%^&*]")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


def shape_of(value: str, *, quoted: bool = False) -> Shape:
    if not value or value != value.strip() or is_stand_in(value, quoted=quoted):
        return Shape.HARMLESS
    if any(kind.match(value) for kind in (_PLACE, _FILE_NAME, _QUANTITY, _TECHNOLOGY)):
        return Shape.HARMLESS
    if value.replace(" ", "").isdigit():
        return Shape.NUMBER if len(value) >= 3 else Shape.HARMLESS
    if " " in value:
        is_sentence = value.endswith((".", ":", "?")) or Cue.COMPLAINT.found_in(value)
        return Shape.HARMLESS if is_sentence or names_a_secret(value) else Shape.PHRASE
    if _is_random(value):
        return Shape.RANDOM
    letters = re.sub(r"[-_'’/]", "", value.rstrip("!"))
    if letters.isalpha():
        return _shape_of_letters(value.rstrip("!"))
    if len(value) < 4 or not any(map(str.isalnum, value)):
        return Shape.HARMLESS
    if _NUMBERED.fullmatch(value):
        return Shape.NUMBERED
    if _SYMBOLIC.search(value) and not _PUNCTUATED.search(value):
        return Shape.SYMBOLIC
    return Shape.SLUG if _SLUG.fullmatch(value) else Shape.MIXED


def could_stand_alone(value: str) -> bool:
    """Tells a value that is neither a word nor a piece of code or an address."""
    if value.replace(" ", "").isdigit():
        return True
    if _ENCODED.fullmatch(value) and _is_random(value) and not (value.islower() and "/" in value):
        return True
    is_marked = has_digit(value) or (_SYMBOLIC.search(value[:-1]) and not value.islower())
    return len(value) >= 5 and bool(is_marked) and not _PUNCTUATED.search(value)


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def is_stand_in(value: str, *, quoted: bool = False) -> bool:
    """Tells a placeholder, a mask or an expression from a secret that is written out."""
    return bool(_PLACEHOLDER.match(value) or (not quoted and _EXPRESSION.match(value)))


def is_ordinary(word: str) -> bool:
    """Tells a word that carries a sentence on, as in "my password is wrong"."""
    word = word.lower().rpartition("-")[2]
    is_listed = word in Words.NOT_PASSWORDS or word in Words.STOP_WORDS
    return is_listed or bool(Cue.INFLECTED.regex.fullmatch(word))


def _shape_of_letters(value: str) -> Shape:
    if len(value.strip("-_")) < 3 or value.lower() in Words.NOT_PASSWORDS or not value.isascii():
        return Shape.HARMLESS
    if names_a_secret(value):
        return Shape.HARMLESS
    return Shape.NAME if "_" in value or re.search("[a-z][A-Z]", value) else Shape.WORD


def _is_random(value: str) -> bool:
    """Long, and changing between capitals, small letters and digits more often than words do."""
    runs = _RUN.findall(value[:200])
    return len(value) >= 12 and len(runs) >= 5 and sum(map(len, runs)) < 3.2 * len(runs)
