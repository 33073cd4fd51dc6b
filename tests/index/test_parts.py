"""The vectors of a passage's parts: who gets them, what they are for, and that they are kept."""

import pytest

from engine.index import vectors
from engine.index.draft import part_texts
from tests.support import chat

ERRANDS = (
    "The hedge along the lane needs trimming before the starlings start nesting in it again. "
    "Somebody ought to repaint the garden gate, which has rusted badly around both of its hinges. "
    "Our physician has moved her surgery to Quarry Road, just behind the old public library. "
    "The gutters over the porch overflow whenever it rains for more than about half an hour. "
    "We are nearly out of firewood, and the farm only delivers on the first Monday of a month."
)


def parts(engine):
    rows = engine.sql("SELECT length(parts) / length(vector) FROM vectors ORDER BY passage_id").rows
    return [count for (count,) in rows]


@pytest.fixture
def noted(engine):
    chat(engine, ERRANDS, ERRANDS.replace("The", "That"), "Thank you, that is all for the house.")
    engine.embed(all=True)
    return engine


def test_only_a_long_passage_of_a_persons_has_them(noted):
    assert parts(noted) == [len(part_texts("", ERRANDS)), 0, 0]
    assert parts(noted)[0] > 2


def test_passages_come_first_and_a_later_run_makes_their_parts(engine):
    chat(engine, ERRANDS)
    assert engine.embed(max_docs=5).pending == 0
    assert vectors.without_parts(engine.store) == 1
    engine.embed(all=True)
    assert vectors.without_parts(engine.store) == 0


def test_a_rebuild_keeps_them(noted):
    before = parts(noted)
    noted.rebuild()
    assert parts(noted) == before


def test_the_part_nearest_in_meaning_is_quoted_though_it_shares_no_word(noted):
    packet = noted.assemble("Where is my doctor these days?", session_id="new").packet
    assert "user: …Our physician has moved her surgery to Quarry Road" in packet
