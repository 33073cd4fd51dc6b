"""Text that its writer has marked `<private>…</private>`, which is never stored."""

import re
from collections.abc import Set

from engine.text.split import sentence_spans
from engine.text.terms import terms

PLACEHOLDER = "[private]"

_TAG = re.compile(r"<(/?)private\s?>", re.IGNORECASE)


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


def without_echoes(text: str, private_terms: Set[str]) -> str:
    """Puts the placeholder in the place of each sentence that has one of these keywords."""
    parts, position = [], 0
    for start, end in sentence_spans(text):
        if not private_terms.isdisjoint(terms(text[start:end])):
            parts += [text[position:start], PLACEHOLDER]
            position = end
    return "".join(parts) + text[position:]
