"""The words of /memory. tests/gateway/test_control.py sends them through a real chat channel."""

import re

from tests.support import GROUP, chat, found, stored_bytes


def send(engine, text):
    return engine.slash_memory(text).text


def test_a_fact_is_remembered_listed_and_found(engine):
    assert send(engine, "list") == "No facts are saved yet."
    assert send(engine, "Remember  The boiler is serviced in March").startswith("Remembered as f1")
    assert send(engine, "list") == "• f1: The boiler is serviced in March"
    assert send(engine, "search boiler").startswith("• f1: The boiler is serviced in March (MEMORY.md")
    assert "Stored: 1 fact and 0 messages." in send(engine, "")


def test_a_long_list_fits_a_phone_and_says_what_it_leaves_out(engine, workspace):
    (workspace / "MEMORY.md").write_text(
        "".join(f"- Shelf {n} holds {'jam and ' * 40}tea\n" for n in range(25))
    )
    lines = send(engine, "list").splitlines()
    assert len(lines) == 11 and max(map(len, lines)) < 180
    assert "Shelf 24" in lines[0] and lines[-1].startswith("…and 15 more.")


def test_forget_previews_and_only_its_token_erases(engine, home):
    chat(engine, "My locker code is 66-20-93.")
    preview = send(engine, "forget 66-20-93")
    assert "• m1: My locker code is 66-20-93." in preview
    assert "Start with /memory forget" in send(engine, "confirm")
    assert "did not work" in send(engine, "confirm 0123456789ab")
    assert found(engine, "locker")

    assert send(engine, preview.splitlines()[-1].removeprefix("/memory ")).startswith("Erased for good")
    assert b"66-20-93" not in stored_bytes(home)


def test_a_preview_takes_more_refs_and_is_refused_once_it_is_out_of_date(engine):
    chat(engine, "My locker code is 66-20-93.", session="a")
    chat(engine, "The shed key hangs by the door.", session="b")
    [token] = re.findall(r"confirm (\w+)", send(engine, "forget 66-20-93"))
    assert "shed key" in send(engine, f"also {token} m2")
    engine.remember("The gym's safe takes 66-20-93")
    assert "did not work" in send(engine, f"confirm {token}")
    assert len(found(engine, "66-20-93")) == 2


def test_a_group_can_search_itself_and_pause_but_not_reach_the_owners_memory(engine):
    engine.remember("My locker code is 4817")
    group = engine.as_caller(session_key=GROUP, sender_id="7", sender_is_owner=True)
    assert send(group, "search locker") == "Nothing found."
    for text in ("list", "remember The club meets on Monday", "forget f1"):
        assert send(group, text) == "Only the owner can do that, in a direct chat."
    assert send(group, "pause").startswith("Recording is paused")
    assert "is paused" in send(group, "") and "Stored" not in send(group, "")
    assert "is being recorded" in send(engine, "")


def test_a_verb_that_is_unknown_or_bare_gets_help(engine):
    assert "/memory search WORDS" in send(engine, "serach boiler")
    for verb in ("search", "remember", "forget"):
        assert f"{verb} what?" in send(engine, verb).lower().replace(" for ", " ")
