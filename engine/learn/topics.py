"""Topics: the words that a text keeps coming back to, and the names that a person would file notes under."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise

from engine.errors import ModelUnavailable
from engine.models.classifier import EXAMPLES, fitted, read_examples
from engine.models.embedding.embedder import Embedder
from engine.text.languages import Words
from engine.text.prompts import non_topics
from engine.text.terms import terms
from engine.text.unicode import HAN

TAG_WEIGHT = 3
MOST_WORDS = 3
MIN_NAME_BYTES = 4
SUBJECT_FROM = 1.0  # log-odds. A missed topic costs nothing: its notes are searched where they are

NameTest = Callable[[str], bool]

_UNSPACED = rf"{HAN}\u3040-\u30ff"
_PHRASE_END = re.compile(r"[^\w\s'’-]|\s-+\s|_")
_WORD = re.compile(rf"[{_UNSPACED}]++|[^\W{_UNSPACED}]++(?:['’-][^\W{_UNSPACED}]++)*+")
_TAG = re.compile(r"(?<![\w&/#])#([^\W\d][\w-]{2,39})")
_COINED = re.compile(r"[A-Z]?[a-z]++[A-Z]\w*+")  # such as TideWatch, which no model has met
_COLOUR = re.compile(r"[0-9a-f]{3,8}", re.IGNORECASE)
_NOT_A_WORD = re.compile(r"https?://\S+|\b[a-z]{1,6}n['’]t\b")
_TOPIC_WORD = re.compile(rf"([{HAN}]+)|(#?[^\W\d_{HAN}][^\W{HAN}]{{2,39}})")


def discover_topics(texts: Iterable[str], limit: int = 8) -> list[str]:
    """The most frequent words, as first spelt. A #tag counts three times."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for text in texts:
        for key, word in _stems_and_words(text):
            counts[key] += TAG_WEIGHT if word.startswith("#") else 1
            spellings.setdefault(key, word.lstrip("#"))
    return [spellings[key] for key, _ in counts.most_common(limit)]


def _stems_and_words(text: str) -> Iterator[tuple[str, str]]:
    """Each word that could name a topic, after its stem. A tag keeps its #."""
    for run, word in _TOPIC_WORD.findall(_NOT_A_WORD.sub(" ", text.lower())):
        if run:
            # Most Chinese words have two characters; a pair across two words seldom recurs.
            pairs = ("".join(pair) for pair in pairwise(run) if Words.STOP_CHARACTERS.all.isdisjoint(pair))
            yield from ((pair, pair) for pair in pairs if pair not in non_topics())
        elif (stems := terms(word)) and stems[0] not in non_topics():
            yield stems[0], word


def name_key(name: str) -> str:
    """Equal for names that differ only in case, inflection and what joins their words."""
    return " ".join(terms(" ".join(re.split(r"[\s_-]+", name.casefold())), keep_stop_words=True))


def topic_names(title: str, body: str) -> dict[str, str]:
    """Gives the key and spelling of each tag in a section, and of each run of words in its title."""
    tags = [tag for tag in _TAG.findall(f"{title}\n{body}") if not _COLOUR.fullmatch(tag)]
    names: dict[str, str] = {}
    for name in [*map(_capitalised, tags), *_runs(title)]:
        if len(name.encode()) >= MIN_NAME_BYTES:
            names.setdefault(name_key(name), name)
    return names


def _runs(title: str) -> Iterator[str]:
    for phrase in _PHRASE_END.split(title):
        words = list(_WORD.finditer(phrase))
        for first, opening in enumerate(words):
            for closing in words[first : first + MOST_WORDS]:
                if closing[0][0].isdigit():
                    break
                if not any(word[0].lower() in Words.STOP_WORDS for word in (opening, closing)):
                    run = phrase[opening.start() : closing.end()]
                    yield run if first else _capitalised(run)


def _capitalised(name: str) -> str:
    """Marks a name that stands out, as a tag or by opening a phrase, however it was typed."""
    return name.capitalize() if name.islower() else name


def subject_test(embedder: Embedder) -> NameTest:
    """Makes a test of whether a name is of a subject, and not a logbook's word such as "fixed"."""

    @cache
    def is_subject(name: str) -> bool:
        if _COINED.fullmatch(name):
            return True
        try:
            model = embedder.model()
        except ModelUnavailable:
            return not name.islower() and _logbook_terms().isdisjoint(_long_terms(name))
        probe = fitted(model, "headings").by_meaning["subject"]
        spellings = {name, name.lower()}  # a capital alone makes a word look like a name
        return all(probe.log_odds(model.embed_passage(each).values) >= SUBJECT_FROM for each in spellings)

    return is_subject


def _long_terms(name: str) -> list[str]:
    return [term for term in terms(name.replace("-", " ")) if len(term) > 1]


@cache
def _logbook_terms() -> frozenset[str]:
    """With no model, the classifier's counter-examples serve as a list."""
    words = [example.text for example in read_examples(EXAMPLES / "headings.tsv") if not example.labels]
    return non_topics().union(_long_terms(" ".join(words)))
