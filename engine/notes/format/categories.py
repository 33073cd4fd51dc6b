"""A fact's category, told from its wording, and the texts not worth remembering."""

import re

from engine.notes.format.vocabulary import Category
from engine.text.languages import Cue
from engine.text.prompts import empty_talk
from engine.text.unicode import HAN

_MIN_CHARS = 5
_MIN_HAN_CHARS = 3
_ISO_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")

# The first that matches decides, so the more telling cues come first.
_CUES: dict[Category, Cue] = {
    "case": Cue.CASE,
    "profile": Cue.PROFILE,
    "preference": Cue.TASTE,
    "event": Cue.EVENT,
    "pattern": Cue.PROCEDURE,
    "entity": Cue.ENTITY,
}


def classify(text: str) -> Category:
    for category, cue in _CUES.items():
        if cue.found_in(text) or (category == "event" and _ISO_DAY.search(text)):
            return category
    return "pattern"


def refusal(text: str) -> str | None:
    """Name the reason that a text is not worth remembering, if there is one."""
    shortest = _MIN_HAN_CHARS if re.search(f"[{HAN}]", text) else _MIN_CHARS
    return empty_talk(text) or ("too_short" if len(text.strip()) < shortest else None)
