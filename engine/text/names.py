"""Display names, which anyone may choose, made safe to stand in a label."""

import unicodedata

MOST_WORDS = 3
MOST_CHARS = 32

_OWN_LABELS = frozenset({"user", "owner", "assistant", "summary", "system", "tool"})
_FIRST_CJK = "\u3000"


def plain_name(name: str) -> str:
    """Keeps a name's first few words, without punctuation. One that borrows a label of ours gives ""."""
    letters = (char if _may_be_in_name(char) else " " for char in unicodedata.normalize("NFKC", name[:200]))
    words = "".join(letters).split()[:MOST_WORDS]
    is_posing = any(word.strip("'-").casefold() in _OWN_LABELS for word in words)
    return "" if is_posing else " ".join(words)[:MOST_CHARS].strip()


def _may_be_in_name(char: str) -> bool:
    category = unicodedata.category(char)
    if category == "Lm":  # modifier letters include one that looks like a colon, but also ー and 々
        return char >= _FIRST_CJK
    return category[0] in "LMN" or char in "'-"
