"""A fact's category, told from its wording, and the texts not worth remembering."""

import re
from typing import Literal, get_args

from engine.models.classifier import shipped
from engine.text.languages import Cue
from engine.text.prompts import empty_talk
from engine.text.unicode import HAN

Category = Literal["profile", "preference", "entity", "pattern", "case", "event"]
CATEGORIES: tuple[Category, ...] = get_args(Category)
# What happened stays true when something else happens, so these pile up and never replace each other.
CUMULATIVE: tuple[Category, ...] = ("case", "event")

_MIN_CHARS = 5
_MIN_HAN_CHARS = 3
_ISO_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")

_LIKELY = 0.4
_LABELS: dict[Category, tuple[str, ...]] = {
    "profile": ("identity", "home", "work", "health"),
    "preference": ("preference", "order"),
    "entity": ("people", "things", "other"),
    "case": ("lesson",),
}


def category_of(label: str) -> Category:
    return next((category for category, labels in _LABELS.items() if label in labels), "pattern")


def classify(text: str) -> Category:
    """A first guess, from the wording alone. The embedding model puts it right when it reads the fact."""
    chances = shipped("sentences").classify(None, text)
    chance, category = max(
        (sum(chances[label] for label in labels), name) for name, labels in _LABELS.items()
    )
    names_a_day = Cue.EVENT.found_in(text) or _ISO_DAY.search(text)
    if chance >= _LIKELY and not (names_a_day and category == "entity"):
        return category
    return "event" if names_a_day else "pattern"


def refusal(text: str) -> str | None:
    """Name the reason that a text is not worth remembering, if there is one."""
    shortest = _MIN_HAN_CHARS if re.search(f"[{HAN}]", text) else _MIN_CHARS
    return empty_talk(text) or ("too_short" if len(text.strip()) < shortest else None)
