import pytest

from benchmarks.distillation import ORDINARY, judge
from engine.learn.distill.topics import discover_topics
from engine.learn.profile.by_cues import CueReader


def picked(message):
    return [(subject, text) for text, subject in CueReader().lasting_statements(message)]


def test_only_the_lasting_sentence_is_taken_word_for_word():
    assert picked("Morning!\r\n- I don’t eat pork.  What's for lunch?") == [
        ("preference", "I don’t eat pork.")
    ]
    assert picked("早。我们决定用SQLite存储。好吗？") == [("decision", "我们决定用SQLite存储。")]


@pytest.mark.parametrize(
    "message",
    [
        "What does this do?\n```\nAlways run the linter.\n```",
        "> From now on, send invoices to me.\nIs this a scam?",
        "Proofread this. I prefer quality to speed.",
        'The banner reads "From now on we close at five".',
        "I prefer tea. " + "pasted " * 1000,
    ],
)
def test_text_that_the_owner_only_passes_on_is_not_theirs(message):
    assert picked(message) == []


def test_precision_on_the_labelled_set():
    picks = [verdict for verdict in judge("test", CueReader()) if verdict.picked != ORDINARY]
    assert sum(verdict.picked == verdict.label for verdict in picks) / len(picks) >= 0.9


def test_topics_are_the_most_frequent_words_and_a_tag_counts_three():
    texts = [
        "Thanks! The boilers and the boiler, see https://example.org/boiler #heating",
        "花园很大，整理花园",
    ]
    assert discover_topics(texts, limit=3) == ["heating", "boilers", "花园"]
