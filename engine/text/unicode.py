"""Text as SQLite can hold it."""

import re

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """SQL's functions stop at a NUL, and half an emoji, as JavaScript's slicing leaves, has no UTF-8."""
    return _UNSTORABLE.sub("\ufffd", text)
