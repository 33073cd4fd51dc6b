"""Ranges of characters, and text as SQLite can hold it."""

import re

HAN = "\u3400-\u9fff"  # for use inside [ ]

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """Replace NULs, where SQL's functions stop, and lone surrogates, which UTF-8 cannot encode."""
    return _UNSTORABLE.sub("\ufffd", text)
