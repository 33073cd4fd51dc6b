"""The sentences of a message that may become facts, as far as cue words can tell."""

from engine.profile.by_cues import CueReader


def own_sentences(message: str) -> list[str]:
    """The sender's own, meant sentences: none that is forwarded, pasted, taken back or for one occasion."""
    return CueReader().meant_sentences(message)
