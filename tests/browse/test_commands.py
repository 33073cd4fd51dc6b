"""The commands for looking through memory: by day, by chat, by file and by packet."""

from datetime import date

import pytest

from engine.browse.conversation import Sought
from engine.errors import InputError, NotAllowed, NotFound
from tests.support import GROUP, GUEST, chat, found, message


@pytest.fixture(autouse=True)
def keywords_only(home):
    home.mkdir(parents=True, exist_ok=True)
    (home / "moon.toml").write_text('[embed]\nmode = "off"\n')


@pytest.fixture
def week(engine, clock, workspace):
    (workspace / "memory").mkdir()
    (workspace / "memory/2026-03-03.md").write_text("# Tuesday\n\nPaid the boiler engineer in cash.\n")
    clock.set("2026-03-01T09:00:00Z")
    chat(engine, "hi", "Hello!", "The boiler rattles at night.", "That may be the pump.")
    clock.set("2026-03-02T18:30:00Z")
    chat(engine, "Our boiler was replaced by Viktor.", session="family", key=GROUP, sender=GUEST)
    clock.set("2026-03-04T12:00:00Z")
    chat(engine, "The boiler is quiet again.", "Good to hear.")


def days_of(result):
    return sorted(str(hit.day)[-2:] for hit in result.hits)


def test_recall_keeps_to_days_sources_and_chats(engine, week):
    def search(**filters):
        return days_of(engine.recall("boiler", all_chats=True, limit=10, **filters))

    assert search() == ["01", "02", "03", "04"]
    assert search(since="2026-03-02", until="2026-03-03") == ["02", "03"]
    assert search(until="2026-03-01") == ["01"]
    assert search(source="notes") == ["03"]
    assert search(chat=GROUP) == search(chat="family") == ["02"]
    assert search(chat="main", since="2026-03-02") == ["04"]
    with pytest.raises(InputError, match="is after"):
        search(since="2026-03-04", until="2026-03-01")
    with pytest.raises(NotFound, match="no chat"):
        search(chat="nowhere")


def test_a_guest_cannot_name_another_chat(engine, week):
    with pytest.raises(NotAllowed):
        engine.recall("boiler", chat="main", session_key=GROUP)


def test_a_day_is_searched_however_many_better_matches_other_days_have(engine, clock):
    chat(engine, "I sowed one tomato among a great many other plants.")
    clock.advance(days=3)
    chat(engine, *(f"Ripe tomato number {number}" for number in range(400)), session="later")
    assert found(engine, "ripe tomato", until="2026-03-04") == [
        "I sowed one tomato among a great many other plants."
    ]


def test_pages_of_hits_neither_overlap_nor_skip(engine):
    crops = ["leeks", "beans by the wall", "early peas", "kale under nets", "red chard", "figs", "sorrel"]
    for crop in crops:
        chat(engine, f"Allotment: {crop}", session=crop)
    pages = [engine.recall("allotment", limit=3, page=page) for page in (1, 2, 3)]
    assert [page.more for page in pages] == [True, True, False]
    assert sorted(hit.text for page in pages for hit in page.hits) == sorted(f"Allotment: {c}" for c in crops)


def test_a_word_being_typed_is_completed_and_counts_as_no_use(engine):
    engine.remember("The boiler is serviced every March")
    assert found(engine, "boi") == found(engine, "boi ", as_typed=True) == []
    assert found(engine, "boi", as_typed=True) == ["The boiler is serviced every March"]
    engine.store.flush()
    assert engine.facts().facts[0].uses == 0


def test_the_timeline_lists_chats_and_notes_newest_first(engine, week):
    assert [(each.day.day, each.title, each.text) for each in engine.timeline().episodes] == [
        (4, "Main chat", "The boiler is quiet again."),
        (3, "memory/2026-03-03.md", "Paid the boiler engineer in cash."),
        (2, "Telegram group -42", "Our boiler was replaced by Viktor."),
        (1, "Main chat", "The boiler rattles at night."),
    ]
    assert list(engine.timeline("2026-03-01").show())[:2] == [
        "Sunday 1 March 2026",
        "  09:00  Main chat, 4 messages [m1]",
    ]
    pages = [engine.timeline(limit=3, page=page) for page in (1, 2)]
    assert [(len(page.episodes), page.more) for page in pages] == [(3, True), (1, False)]
    assert engine.as_caller(agent="other").timeline(until="2026-03-02").episodes == []


def test_the_calendar_counts_messages_and_leads_to_other_months(engine, week):
    march = engine.calendar()
    assert [(day.messages, day.has_notes) for day in march.days[:5]] == [
        *[(4, False), (1, False), (0, True), (2, False), (0, False)]
    ]
    assert (len(march.days), march.earlier, march.later) == (31, None, None)
    assert engine.calendar("2026-07-09").earlier == date(2026, 3, 4)
    assert engine.calendar("2025-01-01").later == date(2026, 3, 1)


def test_chats_are_listed_without_jobs(engine, week):
    chat(engine, "Check the feeds.", session="job", key="agent:main:cron:feeds")
    assert [each.name for each in engine.chats().chats] == ["Main chat", "Telegram group -42"]


def test_a_conversation_is_paged_both_ways_without_a_gap(engine):
    chat(engine, *(f"Line {number}" for number in range(1, 101)))
    around = engine.conversation("m50")
    before, after = (engine.conversation("m50", start=ref) for ref in (around.earlier, around.later))
    read = [message.text for page in (before, around, after) for message in page.messages]
    assert read == [f"Line {number}" for number in range(14, 101)]
    assert after.later is None
    with pytest.raises(NotFound):
        engine.as_caller(agent="other").conversation("m50")


def test_a_summary_leads_to_the_messages_behind_it(engine, week, clock):
    summary = engine.cleanse(session_id="s1")
    clock.advance(minutes=5)
    chat(engine, "Something later.")
    behind = engine.conversation(summary.ref)
    assert behind.summary and len(behind.messages) == 6
    assert engine.timeline().episodes[0].summaries == (summary.ref,)


def test_a_fact_opens_on_its_page_of_the_file(engine, workspace):
    (workspace / "MEMORY.md").write_text("".join(f"- [P0] Shelf {n} holds jars\n" for n in range(1, 301)))
    [fact] = engine.facts(query="Shelf 250 ").facts
    opened = engine.document(fact.ref)
    assert (opened.path, opened.page, opened.more) == ("MEMORY.md", 2, False)
    assert opened.lines[opened.line - opened.first_line] == "- [P0] Shelf 250 holds jars"


def test_packets_are_listed_costed_and_tied_to_their_prompts(engine, week):
    built = engine.assemble("When did my boiler rattle?", session_id="next")
    chat(engine, "When did my boiler rattle?", session="next")
    [listed] = engine.packets().packets
    assert (listed.ref, listed.chat, listed.chars) == (built.ref, "Main chat", len(built.packet))
    *earlier, today = engine.packet_costs().days
    assert (today.prompts, today.packets) == (1, 1) and 0 < today.tokens < len(built.packet)
    assert not any(day.prompts for day in earlier)
    assert engine.conversation("m8").messages[0].packet == built.ref

    engine.forget(query="rattles at night", yes=True)
    assert engine.packets().packets[0].is_erased and engine.packet_costs().days[-1] == today


def test_a_pinned_fact_outlives_its_term_and_the_pin_can_be_undone(engine, clock):
    ref = engine.remember("The shed is being repainted", priority="P2").ref
    assert engine.pin(ref).audit and engine.pin(ref).audit is None
    [change] = engine.history(limit=1).changes
    assert (change.action, change.can_undo) == ("pin", True)
    clock.advance(days=60)
    assert [fact.ref for fact in engine.facts().facts] == [ref]
    engine.undo()
    assert engine.facts().facts == []


def test_a_prompt_can_be_tried_without_a_trace(engine, week):
    prompt = "When did my boiler rattle?"
    tried = engine.why(query=prompt)
    assert engine.packets().packets == []
    assert tried.packet == engine.assemble(prompt).packet
    assert tried.candidates == engine.why().candidates
    assert "user: The boiler rattles at night." in [each.passage for each in tried.candidates if each.is_kept]


def test_a_note_in_the_timeline_opens_with_its_text_and_not_its_front_matter(engine, tmp_path):
    assert "engine import" in engine.timeline().details[0]
    (vault := tmp_path / "vault").mkdir()
    (vault / "boiler.md").write_text(
        "---\ntags: [home]\ndate: 2026-03-01\n---\n# Service\n\nIt was serviced.\n"
    )
    engine.folder_add(vault)
    assert [episode.text for episode in engine.timeline().episodes] == ["It was serviced."]


SNAPSHOT = """# Session: 2026-02-03 10:00:00 UTC

- **Session Key**: agent:main:main
- **Session ID**: old

## Conversation Summary

user: The gutter drips over the porch.
assistant: Check the bracket.
"""


def test_every_day_that_a_search_can_find_is_on_the_timeline(engine, clock, workspace):
    (workspace / "memory").mkdir()
    (workspace / "memory/2026-02-03-gutter.md").write_text(SNAPSHOT)
    clock.set("2026-02-04T08:00:00Z")
    engine.record(
        messages=[message("assistant", "Mind the gutter today.", engine.store.now())], session_id="s1"
    )
    clock.set("2026-02-05T08:00:00Z")
    chat(
        engine, "Check the weather.", "Rain will test the gutter.", session="job", key="agent:main:cron:rain"
    )
    clock.set("2026-02-06T08:00:00Z")
    engine.cleanse(session_id="s1")

    assert [each.day.day for each in engine.timeline().episodes] == [6, 5, 4, 3]
    assert [each.day.day for each in engine.calendar().days if each.messages or each.has_notes] == [
        3,
        4,
        5,
        6,
    ]
    assert [each.day.day for each in engine.timeline(chat="main").episodes] == [6, 4, 3]
    assert "The gutter drips over the porch." in found(engine, "gutter drips", chat="main")


def test_a_models_timeline_holds_only_what_its_chat_may_see(engine, week):
    titles = {each.title for each in engine.timeline(all_chats=False).episodes}
    assert titles == {"Main chat", "memory/2026-03-03.md"}
    assert engine.as_caller(session_key="client:codex:shop-abc123").timeline().episodes == []
    with pytest.raises(NotAllowed):
        engine.as_caller(session_key=GROUP).timeline()


def opened_at_hit(engine, command, query):
    result = engine.recall(query)
    return command(result.hits[0].ref, passage=result.hits[0].passage, query=query, terms=result.terms)


@pytest.mark.parametrize("number", [9, 203])
def test_a_hit_in_a_note_opens_at_the_line_that_matched(engine, workspace, number):
    lines = [f"- jar {n}" for n in range(1, 421)]
    lines[number - 1] = "- the pangolin"
    (workspace / "memory").mkdir()
    (workspace / "memory/shelf.md").write_text("\n".join(lines))
    opened = opened_at_hit(engine, engine.document, "pangolin")
    assert opened.line == opened.last_line == number
    assert opened.lines[number - opened.first_line] == "- the pangolin"


def test_a_hit_deep_in_a_message_opens_at_its_sentence_and_only_that_is_forgotten(engine):
    filler = " ".join(f"Crate {n} is empty." for n in range(600))
    chat(engine, f"{filler} The pangolin sleeps. It is late.")
    focus = opened_at_hit(engine, engine.conversation, "pangolin").focus
    assert (focus.words.strip(), focus.after) == ("The pangolin sleeps.", "It is late.")
    engine.forget(plan=engine.forget(focus.ref).token, yes=True)
    assert (
        not found(engine, "pangolin")
        and "It is late." in engine.expand("m1", page=engine.expand("m1").pages).text
    )


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("rattle", "It was rattling, a battle.", ["rattling"]),
        ("किताब", "मेरी किताब कहाँ है, कितना समय?", ["किताब"]),
        ("แมวดำ", "ฉันมีแมวดำและม้าแดง", ["แมวดำ"]),
        ("自行车", "我的自行车在银行", ["自行车"]),
        ("蓝色自行车", "自行车是蓝色的", ["自行车", "蓝色"]),
    ],
)
def test_the_words_that_matched_are_marked_in_any_script(query, text, marked):
    assert [piece for piece, is_match in Sought.of(query, None).pieces(text) if is_match] == marked
