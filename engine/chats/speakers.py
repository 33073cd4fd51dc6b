"""How a speaker is named to the model. Only the owner appears under a bare name."""

from engine.text.names import plain_name

_NAME_CHARS = 40
# The speakers of passages that the owner passed on. No guest's can look so, since it is a plain name.
_FORWARDED = "(forwarded)"
QUOTING = "(quoting someone)"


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
