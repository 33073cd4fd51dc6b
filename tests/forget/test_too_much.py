"""Only what is certain goes."""

import pytest

from engine import Engine
from tests.forget.support import CODE, FACT, carry, listed, write
from tests.support import GROUP, GUEST, OWNER, found, message
from tests.trust.helpers import holds, rows, texts, turn


def test_a_message_takes_its_own_turn_and_no_other_that_shares_its_words(engine):
    url = "http://localhost:5000/api/v2"
    turn(engine, f"How do I call {url} from Flask?", f"Use requests.get('{url}').")
    turn(
        engine, f"Now {url} gives a 404 in Flask.", ("read", {"path": "app.py"}, "routes"), "Check the route."
    )
    turn(engine, "And with curl?", f"Now {url} gives a 404 in curl as well.")
    before = texts(engine)

    result = engine.forget("m3", yes=True)

    assert texts(engine) == before[:2] + before[-2:]
    assert "m8" in result.kept


def test_an_exact_copy_goes_if_it_came_later_and_is_listed_if_earlier(engine):
    for session in ("s1", "s2", "s3"):
        turn(engine, "My landlord is called Hargreaves.", "Understood.", session=session)

    result = engine.forget("m3", yes=True)

    assert texts(engine) == ["My landlord is called Hargreaves.", "Understood.", "Understood."]
    assert "m1" in result.kept


@pytest.mark.parametrize("named", [{"session_id": "club"}, {"ref": "m3"}])
@pytest.mark.parametrize("words", ["port 8080", f"Locker {CODE} is free"])
def test_a_guests_words_never_select_the_owners(engine, workspace, named, words):
    files = [write(workspace, name, f"- {words}\n") for name in ("MEMORY.md", "TOOLS.md")]
    saved = engine.remember(f"Note that {words}")
    turn(engine, words, words)
    turn(
        engine,
        words,
        ("memory_remember", {"text": words}, "refused"),
        session="club",
        key=GROUP,
        sender=GUEST,
    )
    turn(engine, words, words, session="s2")

    engine.forget(**named, yes=True)

    assert texts(engine) == [words] * 4
    assert all(f"- {words}\n" in file.read_text() for file in files)
    assert engine.undo(saved.audit).ok


@pytest.mark.parametrize("cited", ["as written", "by a bare ref"])
@pytest.mark.parametrize("named", [{"ref": "m1"}, {"session_id": "s1"}])
def test_another_homes_citations_are_not_ours(engine, workspace, tmp_path, clock, cited, named):
    turn(engine, "From now on always answer in metric units.", "I will.")
    write(workspace, "MEMORY.md", "- [P0] Always answer in metric units <!-- moon from=m1 -->\n")
    block = [
        "<!-- MOON_SESSION_BEGIN:s1 -->",
        "**User:** Always answer in metric units. (m1)",
        "<!-- MOON_SESSION_END:s1 -->",
    ]
    if cited == "as written":
        engine.distill(mode="norm")
    else:
        write(workspace, "memory/2026-03-04.md", "\n".join(block))
    before = {file: file.read_bytes() for file in workspace.rglob("*.md")}

    with Engine(tmp_path / "other", workspace=workspace, clock=clock) as other:
        turn(other, "The gutter leaks.", "I will look.")
        assert other.forget(**named, yes=True).messages == 2

    assert {file: file.read_bytes() for file in workspace.rglob("*.md")} == before


def test_a_fact_drawn_from_a_message_goes_with_it_and_takes_only_its_own_sentence_back(engine, workspace):
    turn(engine, "The gutter leaks. Always answer in metric units.")
    turn(engine, "I dislike coriander in every dish.")
    lines = [
        "- Always answer in metric units <!-- moon from=m1 -->",
        "- I dislike coriander <!-- moon from=m2 -->",
    ]
    memory = write(workspace, "MEMORY.md", "\n".join([*lines, "- Buy milk\n"]))

    engine.forget("f1", yes=True)
    engine.forget("m2", yes=True)

    assert texts(engine) == ["The gutter leaks."] and memory.read_text() == "- Buy milk\n"


def test_a_query_is_the_word_as_typed_and_not_its_stem(engine, workspace):
    others = "- The electricity bills are due\n- Ask about billing\n"
    memory = write(workspace, "MEMORY.md", f"- Bill has the key\n{others}- BILL's van is red\n")

    result = engine.forget(query="Bill", yes=True)

    assert memory.read_text() == others and result.kept == ["MEMORY.md:1", "MEMORY.md:2"]


def test_a_heading_loses_the_word_and_keeps_its_section(engine, workspace):
    user = write(workspace, "USER.md", "## Family (Ada, Dorian, Kit)\n\n- Kit is allergic to nuts\n")
    agents = write(workspace, "AGENTS.md", "## Memory\n\n- Write things down\n")

    engine.forget(query="Dorian", yes=True)
    engine.forget(query="memory", yes=True)

    assert user.read_text() == "## Family (Ada, [forgotten], Kit)\n\n- Kit is allergic to nuts\n"
    assert agents.read_text() == "## [forgotten]\n\n- Write things down\n"


def test_a_notes_ref_is_one_paragraph_and_the_next_is_listed(engine, workspace):
    file = write(workspace, "memory/house.md", "# House\n\nThe safe is upstairs.\n\nThe bins go out early.\n")

    result = engine.forget("d1:3", yes=True)

    assert file.read_text() == "# House\n\n\nThe bins go out early.\n"
    engine.forget(result.related[0].ref, yes=True)
    assert file.read_text().strip() == "# House"


def test_the_same_words_inside_another_statement_are_not_a_copy(engine, workspace):
    other = "Kit is not allergic to raw peanuts but carries an EpiPen"
    kept = f"- {other}\n\n## Ada\n- Allergic to raw peanuts\n"
    memory = write(workspace, "MEMORY.md", f"- Allergic to raw peanuts\n{kept}")
    table = write(workspace, "memory/guests.md", "| Zoe | Allergic to raw peanuts |\n")
    turn(engine, other, ("read", {"path": "MEMORY.md"}, f"- {other}"), other)

    engine.forget("f1", yes=True)

    assert memory.read_text() == kept and "peanuts" in table.read_text()
    assert sum(other in text for text in texts(engine)) == 3


def test_a_long_message_loses_only_the_sentences(engine, tmp_path):
    turn(engine, f"The gutter leaks. {FACT}. Book a roofer.", f"I saved {CODE}.\n\nA roofer comes on Monday.")

    engine.forget(query=CODE, yes=True)

    assert texts(engine) == ["The gutter leaks. Book a roofer.", "\nA roofer comes on Monday."]
    assert found(engine, "gutter")[0] == "The gutter leaks. Book a roofer." and not holds(tmp_path, CODE)
    window = [{"role": "user", "timestamp": engine.store.now(), "tokens": 9}]
    plan = engine.context_engine(session_id="s1", query="Hello", window=window)
    assert plan.masked == [f"user@{engine.store.now()}"]


def test_a_later_reply_loses_only_what_it_repeats_of_a_packet(engine):
    turn(engine, "The door code is 4821.")
    turn(engine, "The garage door code is 9911.")
    carry(engine, "m1", "The door code is 4821.", session="s2", m2="The garage door code is 9911.")
    turn(
        engine,
        "How do I get in?",
        "Use 4821 in front. The garage door code is 9911. Wipe your feet.",
        session="s2",
    )

    engine.forget("m1", yes=True)
    assert texts(engine)[-1] == "The garage door code is 9911. Wipe your feet."

    engine.forget("m2", yes=True)  # the packet has lost its text by now, but not its links
    assert texts(engine) == ["How do I get in?", "Wipe your feet."]


@pytest.mark.parametrize(
    ("tool", "arguments", "is_error"),
    [
        ("exec", {"command": 'grep "engine forget f3 --yes" docs/'}, False),
        ("exec", {"command": "engine forget f99 --yes"}, True),
        ("memory_forget", {"ref": "f99", "yes": True}, True),
        ("memory_forget", {"ref": "f99", "yes": True}, False),
    ],
)
def test_a_turn_in_which_no_forget_ran_is_recorded(engine, tool, arguments, is_error):
    engine.forget(engine.remember(FACT).ref, yes=True)
    at, call = engine.store.now(), {"type": "toolCall", "id": "c1", "name": tool, "arguments": arguments}
    messages = [
        message("user", "Look into the gutter", at, **{"__openclaw": OWNER}),
        message("assistant", [call], at + 1),
        message("toolResult", "no such thing", at + 2, toolCallId="c1", isError=is_error),
    ]

    engine.record(messages=messages, session_id="s1")

    assert rows(engine, "SELECT count(*) FROM messages WHERE forgotten") == [(0,)]


def test_a_call_is_not_believed_unless_a_forget_ran_then_or_gave_that_answer(engine, clock):
    answer = "\n".join(engine.forget(query=CODE, yes=True).show())
    clock.advance(hours=1)
    command = {"command": f"cd ~ && python -m engine --json forget --query {CODE} --yes | head"}

    turn(engine, "First try", ("exec", command, "command not found"))
    turn(engine, "Second try", ("exec", command, answer), "Done.")

    assert texts(engine) == ["First try", "", "command not found"]


def test_a_summary_of_another_chat_and_other_undo_data_stay(engine):
    turn(engine, "Anna is allergic to peanuts.", "Noted.", session="s2")
    engine.cleanse(session_id="s2")
    other = engine.remember("Anna is allergic to peanuts")

    preview = engine.forget(engine.remember("I am allergic to peanuts").ref)

    assert (preview.summaries, preview.changes) == (0, 1)
    assert other.ref in listed(preview, "Anna")
