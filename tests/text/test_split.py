import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.text.split import sentence_ends, sentences, split_spans

TEXT = st.text(st.sampled_from("ab .?\n,猫。"), max_size=300)


@given(TEXT, st.integers(2, 60))
def test_spans_fit_and_lose_only_space(text, limit):
    pieces = [text[start:end] for start, end in split_spans(text, limit)]
    assert all(0 < len(piece) <= limit and piece == piece.strip() for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


@given(TEXT)
def test_sentences_join_to_the_text(text):
    assert "".join(sentences(text)) == text


def test_a_sentence_end_beats_a_space():
    text = "The first one is here. The second one runs on"
    assert [text[start:end] for start, end in split_spans(text, 35)] == [
        "The first one is here.",
        "The second one runs on",
    ]


@pytest.mark.parametrize(
    "divided",
    [
        "I see Dr. Patel on Monday. |She is kind.",
        "Use a fast one, e.g. SQLite. |It is enough!",
        "John F. Kennedy flew to St. Louis at 5 p.m. on Friday.",
        "We live on Elm St. |The rent is low.",
        "Go with plan B. |We have no time.",
        "It took 40 ms. |Nobody noticed.",
        'She said "no." |Then she left.',
        "Ask the Dr.\n|Version 1.2 is in main.py. |Really?",
        "我住在上海；他住在北京。|“真的吗？！”|是的",
        "Я живу на ул. Ленина. |Там тихо.",
        "मैं ठीक हूँ। |आप कैसे हैं?",
    ],
)
def test_sentences_end_where_a_reader_ends_them(divided):
    assert sentences(divided.replace("|", "")) == divided.split("|")


def test_an_abbreviation_is_known_though_the_range_starts_inside_it():
    assert sentence_ends("See Dr. Patel. Then rest.", 6, 20) == [15]
