"""The fitted ranking puts each of these plain cases in the right order."""

import pytest

from engine.recall.query import Query
from engine.recall.ranker import Ranker
from engine.recall.ranking import Filter
from tests.support import OWNER, chat

ASIDES = ["Lovely weather.", "Quite so.", "Tea next.", "Fine idea.", "Biscuits too."]
CASES = {}


def case(name):
    """A case fills a memory and gives a query, a text that should rank higher, and one that should not."""
    return lambda build: CASES.update({name: build})


def apart(engine, *texts):
    for number, text in enumerate(texts):
        chat(engine, text, session=f"apart{number}")


@case("keyword")
def _(engine, clock):
    chat(engine, "Hello", "The blue kayak paddle is in the loft.")
    apart(engine, "I wore blue.")
    return "blue kayak paddle", "loft", "wore"


@case("meaning")
def _(engine, clock):
    chat(engine, "The physician is away until June.", ASIDES[0], "We painted the shed.")
    engine.embed(all=True)
    return "doctor on holiday", "physician", "shed"


@case("note_keyword")
def _(engine, clock):
    engine.remember("The kayak lives in the loft")
    apart(engine, "I dreamt of a kayak.")
    return "kayak", "loft", "dreamt"


@case("note_meaning")
def _(engine, clock):
    (engine.workspace / "MEMORY.md").write_text("- The physician is away until June\n- The shed is green\n")
    engine.import_md()
    engine.embed(all=True)
    return "doctor on holiday", "physician", "shed"


@case("neighbours")
def _(engine, clock):
    chat(
        engine,
        "The kayak trip is booked.",
        ASIDES[0],
        "The trip costs ninety.",
        *ASIDES,
        "That trip was dull.",
    )
    return "kayak trip", "ninety", "dull"


@case("answer")
def _(engine, clock):
    chat(engine, "Where should the kayak go?", "In the loft.", session="asked")
    chat(engine, "The kayak is heavy.", "Mind your back.", session="told")
    return "kayak", "loft", "Mind"


@case("session")
def _(engine, clock):
    chat(engine, "The kayak trip is booked.", *ASIDES, "The trip costs ninety.")
    apart(engine, "That trip was dull.")
    return "kayak trip", "ninety", "dull"


@case("voice")
def _(engine, clock):
    apart(engine, "My kayak is red.")
    chat(engine, "Hello", "A kayak is narrow.")
    return "kayak", "red", "narrow"


@case("opening")
def _(engine, clock):
    apart(
        engine, "My kayak is red.", "Nothing much happened that day. " * 17 + "Somebody had a narrow kayak."
    )
    return "What is my kayak like?", "red", "narrow"


@case("statement")
def _(engine, clock):
    apart(engine, "My kayak is red.", "Is a kayak narrow?")
    return "kayak", "red", "narrow"


@case("speaker")
def _(engine, clock):
    chat(engine, "I play the cello.", sender={**OWNER, "senderName": "Ada"}, session="a")
    chat(engine, "I play the drums.", sender={**OWNER, "senderName": "Bob"}, session="b")
    return "What does Ada play?", "cello", "drums"


@case("date")
def _(engine, clock):
    chat(engine, "I cooked dumplings.", session="a")
    clock.advance(days=30)
    chat(engine, "I cooked pasta.", session="b")
    return "What did I cook on 2026-03-04?", "dumplings", "pasta"


@case("dated")
def _(engine, clock):
    apart(engine, "I bought the kayak last Friday.", "I bought the kayak cheaply.")
    return "When did I buy the kayak?", "Friday", "cheaply"


@case("taste")
def _(engine, clock):
    apart(engine, "I can't stand spicy food.", "Cook the rice for ten minutes.")
    engine.embed(all=True)
    return "Can you recommend a dish for me to cook tonight?", "spicy", "rice"


@pytest.mark.parametrize("name", CASES)
def test_the_better_text_is_the_likelier(engine, clock, name):
    query, better, worse = CASES[name](engine, clock)
    ranker = Ranker(engine.context, engine.context.viewer, Query.parse(query, engine.store), Filter())
    ranked = "\n".join(found.text for found in ranker.rank(20).candidates)
    assert ranked.index(better) < ranked.index(worse)
