"""After `forget` the text is nowhere, nothing brings it back, and nothing else has gone."""

import json
import random

import apsw
import pytest

from engine.errors import EngineError, InputError, NotAllowed, NotFound
from tests.forget.support import carry
from tests.support import GROUP, OWNER, found, message, stored_bytes
from tests.trust.helpers import holds, texts, transcript, turn

CODE = "XK4471902"
FACT = f"My passport number is {CODE}"


@pytest.fixture
def everywhere(engine, workspace):
    """One fact, in every place that it can reach."""
    (workspace / "MEMORY.md").write_text("# Memory\n\n- The boiler is serviced in March\n")
    said = turn(
        engine,
        f"Hello again. {FACT}.",
        ("memory_remember", {"text": f"Sam's passport number: {CODE}"}, "Remembered as f2"),
        f"Saved {CODE} for you.",
    )
    ref = engine.remember(f"Sam's passport number: {CODE}", reason=f"told me {CODE}").ref
    engine.promote(ref, to="USER.md")
    turn(engine, "Which boiler do we have?", "A Vaillant.")
    engine.assemble("What is my passport number?", session_id="s2")
    engine.assemble(f"Is {CODE} still valid?", session_id="s2")
    turn(
        engine, "What was it again?", ("memory_search", {"query": "passport"}, FACT), f"{CODE}.", session="s2"
    )
    engine.trim("read", [f"{FACT}.\n" + "Filler line.\n" * 9000], tool_call_id="unrecorded")
    engine.cleanse(session_id="s1")
    engine.distill(mode="norm", session_id="s1")
    engine.export_md(all=True)
    engine.store.flush()
    return ref, said


@pytest.mark.parametrize("by", ["fact", "message", "query", "session"])
def test_it_is_in_no_byte_afterwards_and_nothing_revives_it(engine, everywhere, tmp_path, workspace, by):
    ref, said = everywhere
    assert holds(workspace / "memory", CODE)
    named = {
        "fact": {"ref": ref},
        "message": {"ref": "m1"},
        "query": {"query": "passport"},
        "session": {"session_id": "s1"},
    }

    result = engine.forget(**named[by], yes=True)

    assert result.ok and result.facts == 1 and CODE not in json.dumps(result.report("forget"))
    assert not holds(tmp_path, CODE)
    assert (workspace / "MEMORY.md").read_text() == "# Memory\n\n- The boiler is serviced in March\n"
    assert (workspace / "USER.md").read_text().strip() == ""
    assert ("A Vaillant." in texts(engine)) == (by != "session")

    source = transcript(tmp_path / "s1.jsonl", said)
    assert engine.record(source).recorded == 0
    source.unlink()
    engine.import_md()
    engine.rebuild()
    engine.cleanse(session_id="s1")
    engine.distill(mode="norm", session_id="s1")
    engine.export_md(to=tmp_path / "export", all=True)
    assert not holds(tmp_path, CODE)


def test_a_preview_lists_what_would_go_and_changes_nothing(engine, everywhere, workspace):
    before = texts(engine), (workspace / "MEMORY.md").read_bytes()

    preview = engine.forget(everywhere[0])

    assert {"MEMORY.md:4", "m1"} <= {excerpt.place for excerpt in preview.excerpts}
    assert (texts(engine), (workspace / "MEMORY.md").read_bytes()) == before
    erased = engine.forget(everywhere[0], yes=True)
    assert (erased.messages, erased.lines) == (preview.messages, preview.lines)
    assert "transcripts" in erased.out_of_reach[0]


def test_earlier_values_go_with_the_current_one_but_not_the_reverse(engine, tmp_path):
    first, _, last = (
        engine.remember(f"The door code is {code}", key="door").ref
        for code in ("QA-11807", "QB-22807", "QC-33807")
    )

    engine.forget(first, yes=True)
    assert [holds(tmp_path, code) for code in ("QA-11807", "QB-22807", "QC-33807")] == [False, True, True]

    engine.forget(last, yes=True)
    assert not holds(tmp_path, "22807") and not holds(tmp_path, "33807")


@pytest.mark.parametrize(
    ("gone", "stays"),
    [
        ("I am allergic to peanuts", "I am allergic to shellfish"),
        ("I am allergic to peanuts", "Anna is allergic to peanuts"),
        ("The staging server uses port 8080", "The production server uses port 8080"),
        ("The door code is 4821", "The garage door code is 9911"),
        ("Anna owes Bob money", "Bob owes Anna money"),
        ("Ticket PROJ-1234 is assigned to Bob", "PROJ-1234 is due on Friday"),
        ("我的护照号码是E12345678", "我的驾照号码是B7654321"),
    ],
)
def test_a_statement_that_is_only_similar_stays(engine, gone, stays):
    ref = engine.remember(gone).ref
    engine.remember(stays)
    turn(engine, gone, f"Noted: {gone}.")
    turn(engine, stays, f"Noted: {stays}.")

    engine.forget(ref, yes=True)

    assert [fact.text for fact in engine.facts().facts] == [stays]
    assert texts(engine) == [stays, f"Noted: {stays}."]


@pytest.mark.parametrize(
    ("fact", "prompt", "echo"),
    [
        ("My cat is called Miso", "What's my cat's name?", "Miso!"),
        ("The door code is 4821", "Remind me?", "It is 4821."),
        (
            "The user is allergic to penicillin",
            "Any allergies?",
            "You are allergic to penicillin, so be careful.",
        ),
        ("我对青霉素过敏", "我对什么过敏？", "你对青霉素过敏，请小心。"),
    ],
)
def test_an_echo_goes_if_a_packet_carried_the_fact_and_is_listed_if_none_did(engine, fact, prompt, echo):
    ref = engine.remember(fact).ref
    turn(engine, prompt, echo, session="unlinked")
    carry(engine, ref, fact, session="s1")
    turn(engine, prompt, echo)
    turn(engine, "Suggest a soup", "Miso soup takes ten minutes.")

    result = engine.forget(ref, yes=True)

    assert texts(engine) == [prompt, echo, prompt, "Suggest a soup", "Miso soup takes ten minutes."]
    assert "m2" in result.kept


def test_a_persons_other_use_of_a_code_is_named_and_a_query_takes_it(engine, tmp_path):
    ref = engine.remember(FACT).ref
    turn(engine, f"Book the Oslo flight with {CODE}", "Booked.")

    assert engine.forget(ref, yes=True).kept == ["m1"]

    engine.forget(query=CODE, yes=True)
    assert not holds(tmp_path, CODE)


def test_only_the_sentence_leaves_a_persons_file_and_its_form_is_kept(engine, workspace):
    (workspace / "memory").mkdir()
    file = workspace / "memory" / "2026-03-01.md"
    lines = [
        "\ufeff# Sunday",
        f"Met Zoë. {FACT}. Lunch after.",
        "",
        "At the desk I said my passport",
        f"number is {CODE} and left.",
        "",
        f"- {FACT}",
        "  - expires in May",
        "- Buy milk",
    ]
    file.write_bytes("\r\n".join(lines).encode())

    engine.forget(engine.remember(FACT).ref, yes=True)

    left = ["\ufeff# Sunday", "Met Zoë. Lunch after.", "", "", "- [forgotten]", *lines[-2:]]
    assert file.read_bytes() == "\r\n".join(left).encode()


def test_a_note_goes_by_the_ref_that_recall_printed(engine, workspace, tmp_path):
    (workspace / "memory").mkdir()
    file = workspace / "memory" / "house.md"
    file.write_text("## Safe\n\n- behind the zanzibar print\n- 77 left\n\n## Bins\n\n- Tuesday\n")
    engine.import_md()

    result = engine.forget(engine.recall("zanzibar").hits[0].ref, yes=True)

    assert file.read_text() == "## Safe\n\n- 77 left\n\n## Bins\n\n- Tuesday\n"
    assert result.kept == ["memory/house.md:3"]
    assert not holds(tmp_path, "zanzibar")


def test_a_query_reaches_a_section_by_its_title_and_text_deleted_by_hand(engine, workspace, tmp_path):
    engine.remember("Kept behind the zanzibar print", title="Safe key")
    engine.remember("The quokka fund is at Monzo")
    memory = workspace / "MEMORY.md"
    memory.write_text("".join(line for line in memory.read_text().splitlines(True) if "quokka" not in line))

    [body] = [each.ref for each in engine.forget(query="safe key").related if "zanzibar" in each.text]
    engine.forget(query="safe key", also=[body], yes=True)
    engine.forget(query="quokka", yes=True)

    assert not holds(tmp_path, "zanzibar") and not holds(tmp_path, "quokka")


def test_forgetting_a_session_spares_the_facts_that_it_only_read_back(engine, workspace, tmp_path):
    engine.remember(FACT)
    turn(engine, "Read me the quokka file", ("read", {"path": "MEMORY.md"}, FACT), FACT)
    (workspace / "memory").mkdir()
    (workspace / "memory" / "2026-03-04-chat.md").write_text(
        "# Session: 2026-03-04 12:00:00 UTC\n\n- **Session Key**: agent:main:main\n- **Session ID**: s1\n\n"
        "user: Read me the quokka file\n"
    )

    engine.forget(session_id="s1", yes=True)

    assert [fact.text for fact in engine.facts().facts] == [FACT]
    assert texts(engine) == [] and not holds(tmp_path, "quokka")


def test_a_common_sentence_in_a_forgotten_message_takes_no_other_with_it(engine):
    turn(engine, "Hey John, long time no talk! My cat is called Miso.", "Say hello to your cat Miso.")
    others = ["Hey John, long time no talk! The gutter leaks.", "Hey, long time no talk! I will look."]
    turn(engine, *others, session="s2")

    engine.forget("m1", yes=True)

    assert texts(engine) == others


def test_a_request_made_in_passing_is_listed(engine):
    ref = engine.remember(FACT).ref
    turn(engine, f"Please forget that {CODE} business before Monday", "I cannot from here.")
    turn(engine, "Don't forget my passport number for the visa")

    assert "m1" in engine.forget(ref, yes=True).kept
    assert len(texts(engine)) == 3


def test_the_turn_that_asks_is_stored_blank_and_typing_it_again_stores_it(engine, tmp_path):
    ref = engine.remember(FACT).ref
    turn(engine, f"Drop {CODE} from memory", ("memory_forget", {"ref": ref}, FACT), "Sure?")
    assert len(texts(engine)) == 4
    engine.forget(ref, yes=True)

    turn(engine, f"Yes, {CODE}", ("memory_forget", {"ref": ref, "yes": True}, "Erased"), f"{CODE} is gone.")
    engine.store.flush()
    assert not holds(tmp_path, CODE)

    turn(engine, FACT, "Noted.")
    assert found(engine, CODE)[0] == FACT


def test_a_turn_waiting_in_the_spool_is_erased_too(engine, home, tmp_path):
    ref = engine.remember(FACT).ref
    messages = [
        message("user", text, at, **{"__openclaw": OWNER}) for at, text in enumerate([FACT, "Buy milk"], 1)
    ]
    (home / "spool").mkdir()
    call = {
        "method": "record",
        "params": {"session_key": "agent:main:main", "session_id": "s1", "messages": messages},
    }
    (home / "spool" / "1.json").write_text(json.dumps(call))
    (home / "spool" / "2.json").write_text("{damaged")

    result = engine.forget(ref, yes=True)

    assert texts(engine) == ["Buy milk"] and not holds(tmp_path, CODE)
    assert result.ok and not list((home / "spool").iterdir())


def test_no_copy_is_left_by_rows_that_moved_between_pages(engine, home):
    shuffled = random.Random(4)
    words = [f"zq{shuffled.getrandbits(40):x}" for _ in range(2400)]
    for start in range(0, len(words), 40):
        turn(engine, " ".join(words[start : start + 40]), session=f"s{start // 40 % 2}")

    engine.forget(session_id="s0", yes=True)

    content = stored_bytes(home)
    assert [word for n, word in enumerate(words) if word.encode() in content] == [
        word for n, word in enumerate(words) if n // 40 % 2
    ]


def test_a_reader_that_keeps_old_bytes_alive_is_reported(engine, home, monkeypatch):
    ref = engine.remember(FACT).ref
    engine.store.flush()
    monkeypatch.setattr("engine.store.database.LOCK_WAIT_SECS", 0.05)
    reader = apsw.Connection(str(engine.store.path))
    reader.execute("BEGIN; SELECT count(*) FROM facts").fetchall()

    assert "may remain" in engine.forget(ref, yes=True).issues[0]

    reader.close()
    assert engine.forget(query=CODE, yes=True).ok and not holds(home, CODE)


def test_a_failure_to_write_a_file_erases_nothing(engine, monkeypatch):
    ref = engine.remember(FACT).ref
    turn(engine, FACT, "Noted.")

    def refuse(*_arguments, **_options):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("engine.notes.edit.changes.replacing", refuse)
    with pytest.raises(EngineError, match="cannot write MEMORY"):
        engine.forget(ref, yes=True)

    assert FACT in texts(engine) and len(engine.facts().facts) == 1


def test_it_cannot_be_undone_and_other_changes_still_can(engine):
    other, secret = engine.remember("The boiler is serviced in March"), engine.remember(FACT)
    erased = engine.forget(secret.ref, yes=True)

    for change in (secret.audit, erased.audit):
        with pytest.raises(InputError, match="cannot be undone"):
            engine.undo(change)
    engine.undo(other.audit)
    assert engine.facts().facts == []


def test_only_the_owner_forgets_and_only_in_their_own_agent(engine):
    turn(engine, FACT, key="agent:work:main")
    private = engine.as_caller(agent="work").remember(FACT, scope="private").ref

    with pytest.raises(NotAllowed):
        engine.as_caller(session_key=GROUP).forget(query=CODE)
    for ref in ("m1", private):
        with pytest.raises(NotFound):
            engine.forget(ref, yes=True)
    assert engine.forget(query=CODE).excerpts == []


@pytest.mark.parametrize(
    ("named", "cause"),
    [
        ({}, "name one thing"),
        ({"ref": "f1", "query": "x"}, "name one thing"),
        ({"ref": "NOTES.md:x"}, "use --query"),
        ({"ref": "m99"}, "no message m99"),
        ({"query": "?!"}, "no word to go by"),
        ({"session_id": "nope"}, "no session nope"),
    ],
)
def test_a_bad_request_names_its_cause(engine, named, cause):
    with pytest.raises(InputError, match=cause):
        engine.forget(**named, yes=True)
