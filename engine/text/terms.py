"""A text's words, in any script: as keywords for the index, or as written, for telling an exact copy."""

import re
import threading
import unicodedata
from functools import cache, lru_cache

import Stemmer

from engine.text.languages import Words, definitions
from engine.text.split import Span

_MAX_WORD_CHARS = 80

# Han, kana, Hangul, Thai, Lao, Myanmar and Khmer: no spaces, or particles joined to the word.
UNSPACED = (
    "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\U00020000-\U0002ffff"
)
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"  # \w lacks Indic vowel signs
_WORD = re.compile(rf"([{UNSPACED}]+)|({_LETTER}+(?:[._'-]{_LETTER}+)*(?:\+\+|#)?)")
_MID_SENTENCE_WORD = re.compile(r"(?:(?<=[\w,:] )|(?<=[A-Z][a-z]\. ))\w++")
_JOINER = re.compile(r"[._-]")
_ACCENT = re.compile(r"(?<=[a-z\u0370-\u03ff])[\u0300-\u036f]+|(?<=е)\u0308")
_CONTRACTION = re.compile(r"'(?:s|m|d|re|ve|ll)$")

_DEFAULT_STEMMER = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()  # a stemmer keeps its work in itself
LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"  # \w lacks combining marks

_WRITTEN_WORD = re.compile(rf"[{UNSPACED}]|{LETTER}++")
_ASCII_WORD = re.compile("[a-z0-9]+")  # the same, five times faster


def terms(text: str, *, keep_stop_words: bool = False) -> list[str]:
    """Reduce a text to its keywords, in order and with repeats."""
    found: list[str] = []
    for run, word in _WORD.findall(_fold(text)):
        if run:
            found += _characters_and_pairs(run, keep_stop_words)
        else:
            found += _word_terms(word[:_MAX_WORD_CHARS], keep_stop_words)
    return found


def names_in(text: str) -> set[str]:
    """Give the keywords that are capitalised in mid-sentence."""
    return set(terms(" ".join(word for word in _MID_SENTENCE_WORD.findall(text) if word[0].isupper())))


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold().replace("’", "'"))
    return unicodedata.normalize("NFC", plain)


def _characters_and_pairs(run: str, keep_stop_words: bool) -> list[str]:
    """Split unspaced text into characters and pairs: without a dictionary, any may be a word."""
    pieces = [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
    stop = Words.STOP_CHARACTERS.all
    return [piece for piece in pieces if keep_stop_words or not stop.issuperset(piece)]


@lru_cache(maxsize=20_000)
def _word_terms(word: str, keep_stop_words: bool) -> tuple[str, ...]:
    """Stem a word. An identifier such as blue-116 gives itself and each of its parts."""
    parts = [_CONTRACTION.sub("", part).replace("'", "") for part in _JOINER.split(word)]
    stems = [_stem(part) for part in parts if part and (keep_stop_words or part not in Words.STOP_WORDS)]
    return (word.replace("'", ""), *stems) if len(parts) > 1 else tuple(stems)


def _stem(word: str) -> str:
    stemmer = _stemmers().get(word[0], _DEFAULT_STEMMER)
    with _stemming:
        return str(stemmer.stemWord(_base_forms().get(word, word)))


@cache
def _stemmers() -> dict[str, Stemmer.Stemmer]:
    """Map a word's first letter to the stemmer of the language that has that alphabet to itself."""
    stemmers: dict[str, Stemmer.Stemmer] = {}
    for algorithm, alphabet in definitions("STEMMER"):
        stemmers |= dict.fromkeys(alphabet, Stemmer.Stemmer(algorithm, 0))
    return stemmers


@cache
def _base_forms() -> dict[str, str]:
    entries = (entry.split(":") for entry in Words.IRREGULAR_FORMS.all)
    return {form: base for base, *forms in entries for form in forms}


def words(text: str) -> tuple[str, ...]:
    """Split text into words without their letter case. In a script without spaces, each character is one."""
    if text.isascii():
        return tuple(_ASCII_WORD.findall(text.lower()))
    return tuple(unicodedata.normalize("NFKC", word).casefold() for word in _WRITTEN_WORD.findall(text))


def word_spans(text: str) -> list[Span]:
    """Locate each of the words that `words` gives."""
    return [match.span() for match in _WRITTEN_WORD.finditer(text)]
