"""Describes a candidate by clues: how its value looks, which label it has, and where the two stand."""

import re
from collections.abc import Iterator

from engine.text.credentials.candidates import Suspect
from engine.text.credentials.labels import NAME_PART, NOT_THE_SECRET
from engine.text.credentials.placing import WORDS, Placing
from engine.text.credentials.values import LETTERS, Shape, is_ordinary
from engine.text.languages import Cue, Words

_FAMILIES = {Shape.NUMBER: "digits", Shape.RANDOM: "random", **dict.fromkeys(LETTERS, "letters")}
_LENGTHS = (0, 4, 6, 8, 10, 16, 24)
_TRAITS = {
    "symbol": re.compile(r"[!@#$%^&*]"),
    "both cases": re.compile(r"[A-Z].*[a-z]|[a-z].*[A-Z]"),
    "capitals": re.compile(r"^[^a-z]*[A-Z][^a-z]*$"),
    "capitalised": re.compile(r"^[A-Z][a-z]{2}"),
    "hump": re.compile(r"[a-z][A-Z]"),
    "long word": re.compile(r"[^\W\dA-Z_]{5}"),
    "digit for a letter": re.compile(r"[A-Za-z][013457][a-z]{2}"),
    "last digit": re.compile(r"\D\d$"),
    "last digits": re.compile(r"[^\W\d]\d{2,}$"),
    "year": re.compile(r"^(?:19|20)\d\d$"),
    "hyphen": re.compile(r"-"),
    "hyphens": re.compile(r"-.*-"),
    "underscore": re.compile(r"_"),
    "underscores": re.compile(r"_.*_"),
    "punctuation": re.compile(r"[/\\:=()\[\]{}<>,]|\.\w|^[\W_]"),
    "user at host": re.compile(r"^[a-z]{2,}@[a-z]{2,}[\d-]*$"),
    "version": re.compile(r"[A-Za-z]\d?-\d{1,2}(?:[-.]|[A-Za-z]\b)"),
    "hex": re.compile(r"^[\da-f-]{12,}$"),
    "credential word": re.compile(r"(?i)^pass|token|secret|key"),
}
_ANOTHER_VALUE = re.compile(r"\[redacted\]|[A-Za-z]\d|[=:：] ?\S")
_PAUSE = re.compile(r"[,;] |[，；、]")
_GAP_WORD = re.compile(r"[^\W\d\u2e80-\ud7ff]+|[\u2e80-\ud7ff]")
_CODE = re.compile(r"\w[(\[]|[{}]|\w[._][a-z]| = ")


def clues_of(text: str, candidate: Suspect, placing: Placing) -> list[str]:
    """Most are pairs, because what a detail means depends on the place, and on the kind of value."""
    kind, shape, place = candidate.label.kind.name.lower(), f"{candidate.shape.name}".lower(), placing.place
    family = _FAMILIES.get(candidate.shape, "mixed")
    setting = [f"after {placing.lead}", f"before {placing.tail}", *_circumstances(text, candidate, placing)]
    label = [kind, place, f"{kind} {place}"]
    word = "address" if "@" in candidate.label.word else candidate.label.word.lower()
    own = [*label, *setting, *_looks(candidate, placing), f"label {word}"]
    return [
        *(shape, *label, f"{shape} {kind}", f"{shape} {place}", f"{kind} after {placing.lead}"),
        *(f"{place}: {clue}" for clue in setting),
        *(f"{scope}: {clue}" for clue in own for scope in (family, "any")),
        *(f"past '{word}'" for word in sorted(set(_GAP_WORD.findall(placing.gap.lower())))),
    ]


def _looks(candidate: Suspect, placing: Placing) -> Iterator[str]:
    value = candidate.value
    yield f"{max(size for size in _LENGTHS if size <= len(value))}+ long"
    yield from (name for name, regex in _TRAITS.items() if regex.search(value[: 2 * _LENGTHS[-1]]))
    if candidate.shape in LETTERS:
        yield f"after {placing.lead} before {placing.tail}"
    if candidate.shape is Shape.NUMBER:
        yield f"{len(value)} for {candidate.label.word.lower()}"
    if candidate.is_quoted:
        yield from ("quoted", f"quoted {candidate.label.kind.name.lower()} {placing.place}")
    elif candidate.shape in LETTERS:
        words = value.split("-" if value.count("-") > 1 else None)
        yield from (f"{min(len(words), 4)} words", f"ends in {value[-1]}", f"ends in {value[-2:]}")
        if 4 * sum(map(is_ordinary, words)) > len(words):
            yield "ordinary"
        if any(word in Words.STOP_WORDS or word in Words.NOT_PASSWORDS for word in words):
            yield "grammar"
        if len(words) > 1 and is_ordinary(words[0]):
            yield "opens as prose"
        if len(words) > 3 and candidate.label.takes_a_phrase:
            yield "passphrase"


def _circumstances(text: str, candidate: Suspect, placing: Placing) -> list[str]:
    label, gap = candidate.label, placing.gap
    next_word = gap.split()[0].rstrip(":") if not candidate.precedes and WORDS.search(gap) else ""
    is_qualified = Cue.BELONGING.regex.fullmatch(next_word)
    before = text[max(candidate.start - 24, 0) : candidate.start] if candidate.precedes else gap[-24:]
    holds = {
        "label has a suffix": label.suffix,
        "label in capitals": label.word.isupper(),
        "label in a name": label.is_in_name,
        "label qualified": is_qualified,
        "label runs on": next_word and not is_qualified,
        "label is a topic": NOT_THE_SECRET.match(next_word) or next_word in Words.OTHER_FIELDS,
        "past another value": _ANOTHER_VALUE.search(gap.rpartition("\n")[2].rstrip("\"'`*\\ ")),
        "past a pause": _PAUSE.search(gap),
        "past code": _CODE.search(gap.rstrip("\"' =")),
        "renewed": placing.is_renewed,
        "named otherwise": any(word.lower() in Words.OTHER_FIELDS for word in NAME_PART.findall(before)[-2:]),
    }
    return [name for name, is_so in holds.items() if is_so]
