"""Reading by cue words, for a home with no model. A sentence must say outright that it is meant to last."""

from engine.learn.profile.sentences import typed_sentences, unquoted
from engine.learn.profile.subjects import LastingStatement, Subject
from engine.text.languages import Cue

# The first that matches decides.
_CUES = {
    Subject.LESSON: Cue.LESSON,
    Subject.DECISION: Cue.DECISION,
    Subject.HEALTH: Cue.OWN_DIET,
    Subject.PREFERENCE: Cue.PREFERENCE,
    Subject.IDENTITY: Cue.OWN_NAME,
    Subject.PEOPLE: Cue.OWN_FAMILY,
    Subject.HOME: Cue.OWN_HOME,
    Subject.WORK: Cue.OWN_WORK,
}
_VETOES = (Cue.QUESTION, Cue.DOUBT, Cue.PASSING, Cue.SOMEONE_ELSES)
_MOST_FILLERS = 3


class CueReader:
    name = "cues"

    def meant_sentences(self, message: str) -> list[str]:
        if Cue.HANDS_OVER_TEXT.regex.match(message.lstrip()):
            return []
        meant: list[str] = []
        for sentence in typed_sentences(message):
            if Cue.NOT_MEANT.found_in(sentence.text):
                meant.clear()
            elif Cue.ONE_OCCASION.found_in(sentence.text):
                if sentence.text.endswith((":", "：")):
                    break  # it heads a list
            elif sentence.has_size_of_fact:
                meant.append(sentence.text)
        return meant

    def lasting_statements(self, message: str) -> list[LastingStatement]:
        subjects = ((text, self.subject_of(text)) for text in self.meant_sentences(message))
        return [LastingStatement(text, subject) for text, subject in subjects if subject]

    def subject_of(self, note: str) -> Subject | None:
        wording = unquoted(" ".join(note.split()))
        for _ in range(_MOST_FILLERS):
            wording = Cue.OPENING_FILLER.regex.sub("", wording)
        if any(veto.found_in(wording) for veto in _VETOES):
            return None
        subject = next((subject for subject, cue in _CUES.items() if cue.found_in(wording)), None)
        is_order = subject is Subject.PREFERENCE and not Cue.OWN_TASTE.found_in(wording)
        return Subject.ORDER if is_order else subject

    def is_private(self, sentence: str) -> bool:
        return Cue.PRIVATE.found_in(sentence)

    def takes_back(self, message: str) -> bool:
        return any(Cue.NOT_MEANT.regex.match(sentence.text) for sentence in typed_sentences(message)[:1])
