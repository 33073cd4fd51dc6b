"""What kind of prompt is this? Told cheaply, from its wording."""

import re
from functools import cache

from engine.text.languages import Cue, Words
from engine.text.noise import is_host_command, strip_noise
from engine.text.terms import terms
from engine.text.unicode import HAN

# A long prompt is a paste with a request before or after it.
_EDGE_CHARS = 600
_MAX_SMALL_TALK_CHARS = 120
_MAX_THIN_WORDS = 12
_OPENING_CHARS = 60

# Patterns stay strings, so that `re` compiles them on first use and not when a command starts.
_WORD = rf"[{HAN}]+|[^\W_{HAN}]+(?:'[a-z]+)?"
_LONE_COMMAND = r"/[a-z][\w-]*+(?:@\w++)?"  # a plugin or a skill may add any name
_SYSTEM_MARKER = r"(?:openclaw )?heartbeat(?: ok| poll)?|no reply|ping|pong|session start(?:ed)?"


def is_small_talk(prompt: str) -> bool:
    """Tell whether a prompt is only greetings, thanks, acknowledgements, emoji, a command or a heartbeat."""
    text = _plain(strip_noise(prompt))
    if len(text) > _MAX_SMALL_TALK_CHARS:
        return False
    if is_host_command(text) or re.fullmatch(_LONE_COMMAND, text):
        return True
    rest = Cue.ACKNOWLEDGEMENT.removed_from(Cue.GREETING.removed_from(text))
    words = {word for word in re.findall(_WORD, rest) if not Words.PLEASANT_CHARACTERS.all.issuperset(word)}
    others = words - Words.PLEASANTRIES.all
    is_pleasant = rest != text or not words or others != words
    return is_pleasant and others <= Words.PLEASANT_PADDING.all


def empty_talk(text: str) -> str | None:
    """Name the kind of empty talk that all of `text` is, if any.

    This is stricter than `is_small_talk`, since it keeps a text from being remembered.
    """
    words = " ".join(re.findall(r"[^\W_]+(?:'[^\W_]+)?", _plain(text)))
    if not words:
        return "emoji_only" if text.strip() else None
    if len(words) > _MAX_SMALL_TALK_CHARS:
        return None
    if re.fullmatch(_SYSTEM_MARKER, words):
        return "system_marker"
    if Cue.ACKNOWLEDGEMENT.regex.fullmatch(words) or Cue.GO_ON.regex.fullmatch(words):
        return "affirmation"
    kinds = {Cue.GREETING: "greeting", Cue.DENIAL: "agent_denial"}
    return next((kind for cue, kind in kinds.items() if cue.regex.fullmatch(words)), None)


def is_thin(prompt: str) -> bool:
    """Tell whether a prompt leans on the turn before: "and the other one?", "how old is she?"."""
    text = _plain(prompt)
    words = re.findall(_WORD, Cue.VAGUE_PHRASE.removed_from(text))
    if len(words) > _MAX_THIN_WORDS:
        return False
    subjects = [word for word in words if word not in Words.VAGUE_WORDS and word not in Words.PLEASANTRIES]
    if not subjects:
        return True
    is_one_word = len(subjects) == 1 and not re.fullmatch(f"[{HAN}]{{4,}}", subjects[0])
    return is_one_word and Cue.POINTER.found_in(text)


def leans_back(sentence: str) -> bool:
    """Tell whether a sentence opens with a pronoun that only an earlier one explains: "Her flat is cold"."""
    opening = Cue.OPENING_FILLER.regex.sub("", _plain(sentence[:_OPENING_CHARS]))
    words = [word.partition("'")[0] for word in re.findall(_WORD, opening)] or [""]
    if re.match(f"[{HAN}]", words[0]):
        return words[0][0] in Words.THIRD_PERSON
    return words[0] in Words.THIRD_PERSON or "_".join(words[:2]) in Words.THIRD_PERSON


@cache
def non_topics() -> frozenset[str]:
    """Return the keywords that are searchable, but never what a text is about."""
    return frozenset(terms(" ".join(Words.NON_TOPICS.all)))


def _plain(prompt: str) -> str:
    if len(prompt) > 2 * _EDGE_CHARS:
        prompt = f"{prompt[:_EDGE_CHARS]} {prompt[-_EDGE_CHARS:]}"
    return " ".join(prompt.lower().replace("’", "'").split())
