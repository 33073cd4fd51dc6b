"""The kinds of lasting statement, and the wording that shows a sentence to be one."""

from enum import StrEnum

from engine.text.languages import Cue


class FactKind(StrEnum):
    LESSON = "lesson"
    DECISION = "decision"
    PREFERENCE = "preference"


_CUES = {FactKind.LESSON: Cue.LESSON, FactKind.DECISION: Cue.DECISION, FactKind.PREFERENCE: Cue.PREFERENCE}
_VETOES = (Cue.QUESTION, Cue.DOUBT, Cue.PASSING, Cue.SOMEONE_ELSES)
_MOST_FILLERS = 3


def kind_of(sentence: str) -> FactKind | None:
    """Classify a sentence as a lasting statement, unless anything in it casts doubt."""
    for _ in range(_MOST_FILLERS):
        sentence = Cue.OPENING_FILLER.regex.sub("", sentence)
    if any(veto.found_in(sentence) for veto in _VETOES):
        return None
    return next((kind for kind, cue in _CUES.items() if cue.found_in(sentence)), None)
