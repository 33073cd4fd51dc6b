import pytest

from benchmarks.distillation import ORDINARY, judge
from engine.distill.corrections import Claim
from engine.distill.rules import lasting_sentences
from engine.distill.topics import discover_topics


def picked(message):
    return [(found.kind, found.text) for found in lasting_sentences(message)]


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
    picks = [verdict for verdict in judge("test") if verdict.picked != ORDINARY]
    assert sum(verdict.picked == verdict.label for verdict in picks) / len(picks) >= 0.9


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My favourite editor is Helix.", "My favorite editor is Zed."),
        ("Call me Sam.", "From now on call me Alex."),
        ("From now on, reply in Spanish.", "From now on, reply in French."),
        ("We decided to use Postgres for billing.", "We decided to use MySQL for billing."),
        ("I prefer aisle seats.", "Actually, I prefer window seats now."),
        ("I prefer tabs over spaces.", "I prefer spaces over tabs."),
        ("I always use Notion.", "I no longer use Notion."),
        ("以后回复请用中文。", "以后回复都用英文。"),
        ("我最喜欢的水果是芒果。", "我最喜欢的水果是荔枝。"),
        ("我们决定用Postgres做主数据库。", "我们决定改用MySQL做主数据库。"),
    ],
)
def test_a_correction_is_recognised(old, new):
    assert Claim.of(new).corrects(Claim.of(old))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I'm allergic to peanuts.", "I'm allergic to shellfish now."),
        ("我对花生过敏。", "我现在对海鲜过敏。"),
        ("My favourite editor is Helix.", "My favourite shell is fish."),
        ("We decided to use Postgres for billing.", "We decided to use Redis for sessions."),
        ("We decided to use Postgres for billing.", "We no longer use Postgres for logs."),
        ("Always include dates in reports.", "From now on, include totals in reports."),
        ("I prefer tea over coffee.", "I prefer cocoa over coffee."),
        ("I prefer aisle seats.", "I also prefer front seats now."),
        ("Never deploy on Fridays.", "I prefer to deploy with Ansible now."),
        ("Call me Sam.", "Never call me before nine."),
    ],
)
def test_likeness_is_no_correction(old, new):
    assert not Claim.of(new).corrects(Claim.of(old))


def test_topics_are_the_most_frequent_words_and_a_tag_counts_three():
    texts = [
        "Thanks! The boilers and the boiler, see https://example.org/boiler #heating",
        "花园很大，整理花园",
    ]
    assert discover_topics(texts, limit=3) == ["heating", "boilers", "花园"]
