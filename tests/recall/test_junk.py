"""Ten facts stay ten, and stay first, among heartbeats, wrappers and echoes."""

from tests.support import chat, found

THINGS = ["cat", "boat", "bicycle", "parrot", "server", "guitar", "tortoise", "robot", "cactus", "van"]
FACTS = {thing: f"My {thing} is called Name{number}." for number, thing in enumerate(THINGS)}
WRAPPER = 'Conversation info (untrusted metadata):\n```json\n{"message_id": "%d", "sender": "cat"}\n```'


def test_the_originals_rank_first(engine, clock):
    for fact in FACTS.values():
        chat(engine, fact, session="facts")
    for n in range(20):
        chat(engine, "[OpenClaw heartbeat poll]", "HEARTBEAT_OK", session="facts")
        chat(
            engine,
            "[cron:1 pets] Check on my cat",
            "NO_REPLY",
            key=f"agent:main:cron:1:run:{n}",
            session=f"c{n}",
        )
        chat(engine, WRAPPER % n, session="wrapped")
    for n in range(4):
        clock.advance(hours=1)
        for thing, fact in FACTS.items():
            question = f"What is my {thing} called?"
            packet = engine.assemble(question, session_id=f"ask{n}{thing}").packet
            assert fact in packet
            chat(engine, question, f"{packet}\n\n{fact}", session=f"ask{n}{thing}")

    indexed = sorted(text for (text,) in engine.sql("SELECT text FROM passage_texts").rows)
    assert indexed == sorted([*FACTS.values(), *(f"What is my {thing} called?" for thing in THINGS)])
    for thing, fact in FACTS.items():
        assert found(engine, f"What is my {thing} called?")[0] == fact


def test_the_original_outranks_scores_of_paraphrased_echoes(engine, clock):
    chat(engine, FACTS["cat"], session="fact")
    for n in range(120):
        clock.advance(hours=1)
        chat(engine, "What is my cat called?", f"Answer {n}: you said {FACTS['cat']}", session=f"ask{n}")
    assert found(engine, "What is my cat called?")[0] == FACTS["cat"]
    assert engine.assemble("What is my cat called?").packet.count("Name0") == 1
