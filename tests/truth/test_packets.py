"""What a packet says when the truth has changed, is in dispute, or was left unfinished."""

import pytest

from tests.sessions.long_chat import WINDOW, LongChat
from tests.support import GROUP, GUEST, chat

CHANGES = [
    ("I moved to Leeds", "we've settled in York now", "where do I live?"),
    ("I work at Acme as a welder", "first week at Brightwell done, nice crew", "where do I work?"),
    ("the wiki listens on port 8080", "had a clash, so it's on 9191 from today", "which port is my wiki on?"),
    ("my car is a Fiesta", "traded it in, picked up a Yaris this morning", "what car do I drive?"),
    ("my boyfriend is called Callum", "been seeing Idris for two months", "who is my boyfriend?"),
    ("我住在杭州", "我搬到成都了", "我住在哪里？"),
]


def packet(engine, prompt, **caller):
    return engine.as_caller(**caller).assemble(prompt, session_id="new").packet


@pytest.fixture
def embedded(configured):
    return configured('[embed]\nmode = "auto"')


def test_the_later_word_follows_the_old_value_in_date_order(embedded, clock):
    for number, text in enumerate([old for old, _, _ in CHANGES] + [new for _, new, _ in CHANGES]):
        chat(embedded, text, "Noted.", session=f"s{number}")
        clock.advance(days=9)
    embedded.embed(all=True)
    for old, new, prompt in CHANGES:
        text = packet(embedded, prompt)
        assert text.find(old) < text.find(new), prompt


def test_a_persons_words_are_judged_for_change_as_they_are_embedded_and_a_rebuild_keeps_that(embedded):
    chat(embedded, "We have finally moved to York", "Congratulations on the move!", session="s1")
    chat(embedded, "How long do boiled eggs keep in the fridge", session="s2")
    embedded.embed(all=True)
    stored = "SELECT change_odds FROM vectors ORDER BY passage_id"
    odds = [each for (each,) in embedded.sql(stored).rows]
    assert odds[0] > 0 > odds[2] and odds[1] is None
    embedded.rebuild()
    assert [each for (each,) in embedded.sql(stored).rows] == odds


def test_vectors_from_an_earlier_format_get_the_later_word_too(embedded, clock):
    chat(embedded, "my car is a Fiesta", session="s1")
    clock.advance(days=9)
    chat(embedded, "traded it in, picked up a Yaris this morning", session="s2")
    embedded.embed(all=True)
    embedded.store.connection.execute("UPDATE vectors SET change_odds = NULL")
    packet(embedded, "what car do I drive?")
    later = [each for each in embedded.why().candidates if "may be a later change" in each.reasons]
    assert [(each.ref, each.is_kept) for each in later] == [("m2", True)]


def test_the_later_word_stays_within_the_audience_and_is_the_same_persons(embedded, clock):
    chat(embedded, "I live in Leeds", session="g1", key=GROUP, sender=GUEST)
    chat(embedded, "I live in Hull", session="s1")
    clock.advance(days=9)
    chat(embedded, "We have settled in Whitby now", session="s2")
    chat(embedded, "We have settled in Otley now", session="g2", key=GROUP, sender=GUEST)
    embedded.embed(all=True)
    in_group = packet(embedded, "where does Bob live?", session_key=GROUP)
    assert "Otley" in in_group and "Whitby" not in in_group
    in_private = packet(embedded, "where do I live?")
    assert "Whitby" in in_private and "Otley" not in in_private


def test_a_change_in_other_words_is_a_conflict_in_any_language(embedded, clock):
    for text in ("Ich wohne in Köln", "Mein Handy ist ein Pixel 7", "Wir sind nach Bonn gezogen"):
        embedded.remember(text)
        clock.advance(days=9)
    embedded.embed(all=True)
    assert [(each.earlier.ref, each.later.ref) for each in embedded.conflicts().conflicts] == [("f1", "f3")]


def test_a_conflict_shows_both_sides_with_their_dates_until_it_is_settled(engine, clock):
    engine.remember("I moved to Leeds")
    clock.advance(days=30)
    engine.remember("We've settled in York")
    both = "- [f1] 2026-03-04: I moved to Leeds\n- [f2] 2026-04-03: We've settled in York"
    text = packet(engine, "Am I still in Leeds?")
    assert f"Conflict c1, Not Yet Settled\n{both}" in text and text.count("Leeds") == 1
    engine.tool("memory_correct", {"ref": "f1", "text": "We've settled in York"})
    assert "Leeds" not in packet(engine, "Am I still in Leeds?")


def test_a_conflict_shows_no_side_that_the_reader_may_not_see(engine):
    engine.remember("The club meets in Leeds", scope="shared")
    assert engine.remember("The club meets in York").conflicts
    text = packet(engine, "Where does our club meet?", session_key=GROUP)
    assert "Leeds" in text and "York" not in text and "Conflict" not in text


def test_a_corrected_message_gives_way_to_its_correction(engine, clock):
    chat(engine, "My dentist appointment is at noon.")
    clock.advance(minutes=1)
    engine.remember("It was moved to half past three.", replaces="m1")
    text = packet(engine, "When is my dentist appointment?")
    assert "half past three" in text and "noon" not in text


ORDERS = "Never touch migrations/, and do not push to main."


@pytest.mark.parametrize("is_compacted", [False, True])
def test_resuming_a_task_brings_its_standing_orders(engine, clock, is_compacted):
    session = LongChat(engine, clock)
    session.say("Help me move billing to the new server.", "I have copied the schema across.")
    session.say(ORDERS, "Understood. Always take a backup first.")
    if is_compacted:
        session.fill(WINDOW)
        session.compact()
    session.reset()
    orders = engine.assemble("carry on where we left off", session_id="s1").packet.split(
        "## Standing Orders"
    )[1]
    assert ORDERS in orders and "backup" not in orders.split("##")[0]


def test_a_request_to_resume_is_known_in_other_words(embedded, clock):
    session = LongChat(embedded, clock)
    session.say("Help me move billing to the new server.", "I have copied the schema across.")
    session.say(ORDERS)
    session.reset()
    embedded.embed(all=True)
    for prompt in ("sorry got cut off, continue", "接着弄吧"):
        assert ORDERS in embedded.assemble(prompt, session_id="s1").packet, prompt
