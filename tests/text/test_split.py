from hypothesis import given
from hypothesis import strategies as st

from engine.text.split import sentences, split_spans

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
