"""What a sentence leans on: who "she" is, so that it can be served alone, or work that it takes up."""

from engine.models.classifier import shipped
from engine.store.database import Store
from engine.text.noise import strip_noise
from engine.text.prompts import is_small_talk, leans_back
from engine.text.split import on_one_line, sentences

_PAUSE_MS = 30 * 60_000
_MOST_SENTENCES = 6
_LONGEST_CHARS = 300
_RESUMES_FROM = 0.8
_FADING = 0.6  # what a sentence's claim is worth for each one that came after it


def antecedent(store: Store, message_id: int, quoted: str) -> str | None:
    """Gives the speaker's earlier sentence that most likely names whom `quoted` opens by pointing at.

    It is read from the messages each time, so nothing of it outlives a forget.
    """
    if not leans_back(quoted := quoted.lstrip("… ")):
        return None
    rows = store.query("profile/speakers_last", id=message_id, pause=_PAUSE_MS)
    if not (texts := [strip_noise(text) for (text,) in rows]):
        return None
    opening = on_one_line(sentences(quoted)[0]).rstrip("… ")
    before = [*reversed(texts[1:]), on_one_line(texts[0]).rpartition(opening)[0]]
    earlier = [sentence.strip() for text in before for sentence in sentences(text)][-_MOST_SENTENCES:]
    claims = {
        sentence: _tells_of_someone(sentence) * _FADING**distance
        for distance, sentence in enumerate(reversed(earlier))
        if len(sentence) <= _LONGEST_CHARS and not leans_back(sentence) and not is_small_talk(sentence)
    }
    return max(claims, key=claims.__getitem__, default=None)


def _tells_of_someone(sentence: str) -> float:
    chances = shipped("sentences").classify(None, sentence)
    return chances["people"] + chances["other"]


def asks_to_resume(prompt: str) -> bool:
    """Tells "carry on where we left off" by its wording. Of a paste, only the last line can ask."""
    return shipped("prompts").classify(None, prompt.strip().rpartition("\n")[2])["resume"] > _RESUMES_FROM
