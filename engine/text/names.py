"""How a speaker is named to the model. Anyone may choose a display name, so only the owner's stands bare."""

import unicodedata

MOST_WORDS = 3
MOST_CHARS = 32

_OWN_LABELS = frozenset({"user", "owner", "assistant", "summary", "system", "tool"})
_FIRST_CJK = "\u3000"
_NAME_CHARS = 40
# The speakers of passages that the owner passed on. No guest's can look so, since it is a plain name.
_FORWARDED = "(forwarded)"
QUOTING = "(quoting someone)"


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


def forwarded_speaker(author: str) -> str:
    """The speaker of a passage that the owner forwarded."""
    return f"{author} {_FORWARDED}".lstrip()


def speaker_label(origin: str, speaker: str | None) -> str:
    """Names whoever a passage or a message comes from."""
    speaker = speaker or ""
    if origin != "person":
        return " ".join(speaker.split())[:_NAME_CHARS] or ("user" if origin == "owner" else origin)
    if speaker == QUOTING:
        return f"user {QUOTING}"
    name = plain_name(speaker.removesuffix(_FORWARDED))
    if speaker.endswith(_FORWARDED):
        return f"{name or 'someone'} {_FORWARDED}"
    return f"{name} (guest)" if name else "guest"
