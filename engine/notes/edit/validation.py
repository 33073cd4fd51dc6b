"""Checks on what a caller asks to have written."""

from engine.common.limits import require_within
from engine.errors import InputError
from engine.notes.format.page import split_lines
from engine.text.private import PLACEHOLDER, without_private
from engine.text.redact import redact
from engine.text.unicode import storable

MAX_TEXT_CHARS = 100_000
MAX_NAME_CHARS = 200


def given_text(text: str, what: str) -> str:
    """The text without its credentials and its private parts."""
    require_within(len(text), MAX_TEXT_CHARS, what)
    if not text.strip():
        raise InputError(f"{what} is empty")
    public = without_private(storable(text))
    if not public.replace(PLACEHOLDER, "").strip():
        raise InputError(f"{what} is all marked private, so nothing was saved")
    return redact("\n".join(line.rstrip() for line in split_lines(public))).strip()


def given_name(name: str, what: str) -> str:
    """A title, key or other label, on one line."""
    require_within(len(name), MAX_NAME_CHARS, what)
    if "<!--" in name:
        raise InputError(f"{what} must not contain <!--")
    return " ".join(given_text(name, what).split())
