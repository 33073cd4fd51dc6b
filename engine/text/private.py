"""What its writer does not want stored: text marked `<private>…</private>`, or a turn off the record."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from string import Template

from engine.text.noise import strip_noise

PLACEHOLDER = "[private]"

_TAG = re.compile(r"<(/?)private\s?>", re.IGNORECASE)
_EDGE_CHARS = 2_000  # read at each end of a long prompt
_QUOTED_OR_CODE = re.compile(
    r'(?s:```.*?(?:```|\Z))|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|«[^»\n]*»|「[^」\n]*」'
    r"|^ *>.*|(?<!\S)(?://|/\*|#) .*",
    re.MULTILINE,
)
_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+|['’]")
_SENTENCE_END = re.compile(r"[.!?。\n()\[\]【】।؟]+")
_CLAUSE_END = re.compile(r"[,;:、،—–|]|\s-\s|--")
_WORD = re.compile(r"(?:[^\W_]|[@\u0900-\u0963])+")


def split_private(text: str) -> tuple[str, str]:
    """Returns the text with a placeholder for each private part, and those parts.

    Tags may nest. One that is never closed hides the rest: a slip of the thumb must not publish it.
    """
    public, private, depth, position = [], [], 0, 0
    for tag in _TAG.finditer(text):
        is_closing = bool(tag[1])
        if depth:
            private.append(text[position : tag.start()])
        else:
            public.append(text[position : tag.start()] + (tag[0] if is_closing else PLACEHOLDER))
        depth, position = max(0, depth + (-1 if is_closing else 1)), tag.end()
    (private if depth else public).append(text[position:])
    return "".join(public), "\n".join(private)


def without_private(text: str) -> str:
    return split_private(text)[0]


def is_off_the_record(prompt: str) -> bool:
    """Whether a prompt is private from end to end, or asks not to be kept, in its writer's own voice."""
    public = strip_noise(without_private(prompt))
    if len(public) > 2 * _EDGE_CHARS:
        public = f"{public[:_EDGE_CHARS]} cut {public[-_EDGE_CHARS:]}"
    own = unicodedata.normalize("NFKD", _QUOTED_OR_CODE.sub(" quoted ", public)).casefold()
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", own))
    return public == PLACEHOLDER or any(map(_asks_not_to_be_kept, _SENTENCE_END.split(plain)))


def _asks_not_to_be_kept(sentence: str) -> bool:
    """The request must be a clause of its own that opens or closes the sentence.

    So "don't save this file" and "he said, off the record, that sales fell" ask nothing.
    """
    request, filler, in_its_place = _patterns()
    spaced = (" ".join(_WORD.findall(part)) for part in _CLAUSE_END.split(sentence))
    clauses = [clause for clause in spaced if not filler.fullmatch(clause)] or [""]
    if request.fullmatch(clauses[-1]):
        return True
    return bool(request.fullmatch(clauses[0])) and not in_its_place.match(clauses[1])


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    words = tomllib.loads(Path(__file__).with_name("off_record.toml").read_text("utf-8"))
    asked = Template("|".join(map("|".join, words["requests"].values()))).substitute(words["parts"])
    filler = f"(?:{'|'.join(words['fillers'])})"
    return (
        re.compile(f"(?:{filler} ){{0,4}}(?:{asked})(?: {filler}){{0,3}}"),
        re.compile(f"(?:{filler}(?: |$)){{0,4}}"),
        re.compile("|".join(words["in_its_place"])),
    )
