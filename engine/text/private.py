"""Text that its writer marked `<private>…</private>`."""

import re

PLACEHOLDER = "[private]"

# One in backticks is only mentioned.
_TAG = re.compile(r"(?:<|&lt;) ?(/?) ?private\s?(?:>|&gt;)(?!(?<=`<private>)`)", re.IGNORECASE)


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
