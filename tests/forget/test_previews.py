"""A preview is complete, and its token erases exactly what it showed."""

import json
import re

import pytest

from engine.errors import InputError, NotFound
from tests.forget.support import CODE, FACT, carry, listed, write
from tests.support import report
from tests.trust.helpers import holds, rows, texts, turn


def test_it_shows_every_match_with_its_reason(engine, workspace):
    write(workspace, "memory/log.md", "".join(f"- Day {n} with Dorian\n" for n in range(120)))
    turn(engine, "We talked and talked, " * 40 + "and then Dorian left.")

    excerpts = engine.forget(query="dorian").excerpts

    assert len(excerpts) == 121
    assert all(each.match == "Dorian" and "Dorian" in each.text and each.reason for each in excerpts)


@pytest.mark.parametrize("named", [{}, {"query": "Dorian"}], ids=["the token alone", "with the query"])
def test_a_token_holds_through_other_edits_and_is_refused_once_more_would_go(engine, workspace, named):
    memory = write(workspace, "MEMORY.md", "- Dorian has asthma\n")
    token = engine.forget(query="Dorian").token

    memory.write_text("- Dorian has asthma\n- Dorian likes trains\n")
    with pytest.raises(InputError, match="changed since that preview"):
        engine.forget(**named, plan=token, yes=True)
    assert memory.read_text().count("Dorian") == 2

    memory.write_text("- Buy milk\n- Dorian has asthma\n")
    engine.forget(**named, plan=token, yes=True)
    assert memory.read_text() == "- Buy milk\n"


@pytest.mark.parametrize("token", ["0123456789ab", "../memory.db"])
def test_an_unknown_token_is_refused(engine, token):
    with pytest.raises(NotFound, match="preview it again"):
        engine.forget(plan=token, yes=True)


def test_added_refs_are_part_of_the_token(engine):
    turn(engine, "What is my passport number?", f"It is {CODE}.")
    first = engine.forget(query="passport number")
    also = listed(first, CODE)

    with pytest.raises(InputError, match="changed"):
        engine.forget(plan=first.token, also=also, yes=True)
    engine.forget(plan=engine.forget(plan=first.token, also=also).token, yes=True)

    assert texts(engine) == []


@pytest.mark.parametrize("named", [{"query": "passport number"}, {"ref": "m1"}, {"ref": "f1"}])
def test_the_agent_previews_in_one_turn_and_erases_in_the_next(engine, tmp_path, named):
    turn(engine, f"{FACT}.", "Noted.")
    engine.remember(FACT)
    turn(engine, "The gutter leaks.")
    shown = engine.tool("memory_forget", named).text
    asking = ("memory_forget", named, shown)
    turn(engine, "Forget my passport number", asking, f"I would erase {CODE}. Go ahead?")
    engine.assemble("Yes, forget my passport number", session_id="s1")
    engine.distill(mode="norm", session_id="s1")

    confirming = {"plan": re.search(r"--plan (\w+)", shown)[1], "yes": True}
    answer = engine.tool("memory_forget", confirming).text
    turn(engine, f"Yes, drop {CODE}", ("memory_forget", confirming, answer), f"{CODE} is gone.")

    engine.store.flush()
    assert CODE not in answer and not holds(tmp_path, CODE)
    assert "The gutter leaks." in texts(engine)


def test_the_command_line_gives_all_of_it_as_data(workspace):
    write(workspace, "TOOLS.md", f"Passport number:\n\n{CODE}\n")
    here = ("--workspace", workspace, "forget")

    [value] = report(*here, "--query", "passport number")["data"]["related"]
    preview = report(*here, "--query", "passport number", "--also", value["ref"])["data"]
    done = report(*here, "--plan", preview["token"], "--yes")

    assert [each["ref"] for each in preview["excerpts"]] == ["TOOLS.md:1", "TOOLS.md:3"]
    assert done["ok"] and CODE not in json.dumps(done) and (workspace / "TOOLS.md").read_text() == ""


def test_it_shows_every_word_of_a_long_message(engine):
    said = " ".join(f"Sentence {n} is here." for n in range(60))
    turn(engine, said)

    assert [each.text for each in engine.forget("m1").excerpts] == [said]
    assert said in engine.slash_memory("forget m1").text


def test_it_shows_the_thinking_and_arguments_that_go_with_one_sentence_of_them(engine):
    turn(engine, "Write it down.", ("write", {"path": "a.txt", "content": f"Buy milk. {FACT}."}, "ok"))

    [excerpt] = engine.forget(query=CODE).excerpts

    assert excerpt.text == f"a.txt Buy milk. {FACT}."


def test_an_erased_packet_keeps_its_cost(engine):
    turn(engine, FACT)
    carry(engine, "m1", FACT, session="other")
    [(chars,)] = rows(engine, "SELECT length(text) FROM packets")

    engine.forget("m1", yes=True)

    assert rows(engine, "SELECT text, erased_chars FROM packets") == [("", chars)]
