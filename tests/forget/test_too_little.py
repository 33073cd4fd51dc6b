"""All that holds the secret is erased, listed, or named as out of reach."""

import os
import shutil
import unicodedata

import pytest

from engine import Engine
from engine.store.backups import rotate, rotating_backups
from tests.forget.support import CODE, FACT, listed, write
from tests.support import GROUP, GUEST
from tests.trust.helpers import holds, texts, turn


@pytest.mark.parametrize(
    "note",
    [
        f"I found my passport number. It is {CODE}.",
        f"Here is the passport number:\n\n{CODE}",
        f"## Passport number\n\n{CODE}",
        f"- Passport number\n  - {CODE}",
        f"| Name | Passport number |\n|---|---|\n| Ada | unknown |\n| Sam | {CODE} |",
        f"| Field | Value |\n|---|---|\n| Passport number | {CODE} |",
        f"- [P0] Sam's is {CODE} <!-- moon key=passport-number -->",
    ],
)
def test_the_value_beside_a_label_is_listed_and_can_be_added(engine, workspace, tmp_path, note):
    file = write(workspace, "memory/travel.md", f"# Travel\n\n{note}\n\n# Food\n\nBuy milk.\n")
    turn(engine, f"Book Oslo with {CODE}")

    refs = listed(engine.forget(query="passport number"), CODE)
    assert len(refs) == 2
    engine.forget(query="passport number", also=refs, yes=True)

    assert not holds(tmp_path, CODE) and not holds(tmp_path, "passport")
    assert file.read_text().endswith("# Food\n\nBuy milk.\n")


@pytest.mark.parametrize(
    "turns",
    [
        [["What is my passport number?", f"It is {CODE}."]],
        [["Book me a flight.", "What is your passport number?"], [CODE]],
        [[CODE, "What is that?"], ["That was my passport number."]],
    ],
)
def test_the_answer_to_a_question_is_listed(engine, turns):
    for each in turns:
        turn(engine, *each)

    [ref] = listed(engine.forget(query="passport number"), CODE)

    assert ref in engine.forget(query="passport number", yes=True).kept
    assert any(CODE in text for text in texts(engine))


def test_a_title_does_not_end_the_sentence_and_nor_does_a_wrapped_line(engine, workspace):
    memory = write(workspace, "MEMORY.md", "- Saw my psychiatrist Dr. Okafor at the clinic.\n- Buy milk\n")
    note = write(workspace, "memory/a.md", "Rain. My psychiatrist is at the\nnew clinic in Leeds. Sun.\n")

    engine.forget(query="psychiatrist", yes=True)

    assert (memory.read_text(), note.read_text()) == ("- Buy milk\n", "Rain. Sun.\n")


@pytest.mark.parametrize(
    ("query", "goes", "stays"),
    [
        ("07700900123", "Call 07700 900123", "Call 07700 9001234"),
        ("07700 900123", "Call (07700) 900-123", "Call 07700"),
        ("Will", "Will has the key", "Willow has a cold"),
        ("C++", "I write C++ at work", "I write C at home"),
        ("josé", unicodedata.normalize("NFD", "JOSÉ has the key"), "Joséphine has a cold"),
        ("Straße", "Die STRASSE ist zu", "Die Straßenbahn fährt"),
        ("o'brien", "Ask O’Brien", "Ask Brien"),
        ("青霉素", "我对青霉素过敏", "我对花生过敏"),
        ("door code", "The **door** code changed", "The door has a code"),
        ("10.0.0.12", "The NAS is 10.0.0.12", "The TV is 100.0.1.2"),
    ],
)
def test_a_query_matches_as_people_write(engine, workspace, query, goes, stays):
    memory = write(workspace, "MEMORY.md", f"- {goes}\n- {stays}\n")
    turn(engine, goes)

    engine.forget(query=query, yes=True)

    assert memory.read_text() == f"- {stays}\n" and texts(engine) == []


def test_after_a_move_no_copy_stays_under_the_old_path(engine, home, workspace, tmp_path, clock):
    engine.remember("The boiler is serviced in March")
    ref = engine.remember(FACT).ref
    engine.close()

    with Engine(home, workspace=workspace.rename(tmp_path / "ws2"), clock=clock) as moved:
        moved.import_md()
        assert moved.forget(ref, yes=True).facts == 1

    assert not holds(tmp_path, CODE)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_file_with_two_names_is_cut_under_both(engine, workspace, link):
    agents = write(workspace, "AGENTS.md", f"- {FACT}\n- Be brief\n")
    link(agents, workspace / "CLAUDE.md")

    assert engine.forget(query=CODE, yes=True).lines == (1 if link is os.symlink else 2)
    assert (workspace / "CLAUDE.md").read_text() == agents.read_text() == "- Be brief\n"


def test_backups_by_editors_and_by_us_and_our_drafts_are_cleared(engine, workspace, home, tmp_path):
    ref = engine.remember(FACT).ref
    for name in ("MEMORY.md.bak", "memory/a.md~", ".MEMORY.md.k3x.moon-draft", "memory/.b.md.x1.moon-draft"):
        write(workspace, name, f"- {FACT}\n- Buy milk\n")
    rotate(engine.store, keep=3)

    engine.forget(ref, yes=True)

    assert not holds(tmp_path, CODE) and rotating_backups(home) == []
    assert (workspace / "MEMORY.md.bak").read_text() == "- Buy milk\n"


def test_a_files_name_is_listed_and_adding_it_deletes_the_file(engine, workspace, tmp_path):
    engine.remember("Has asthma", topic="dorian")
    path = "memory/topics/dorian.md"

    assert path in [each.ref for each in engine.forget(query="Dorian").related]
    engine.forget(query="Dorian", also=[path], yes=True)

    assert not (workspace / path).exists() and not holds(tmp_path, "dorian") and not holds(tmp_path, "asthma")


def test_what_it_cannot_edit_is_named(engine, workspace):
    write(workspace, "memory/scan.txt", FACT)
    turn(engine, FACT, key="agent:work:main")
    engine.as_caller(agent="work").import_md()

    places = "\n".join(engine.forget(query=CODE).out_of_reach)

    assert "scan.txt" in places and "private to work" in places and "model provider" in places


def test_a_senders_name_lists_their_messages(engine):
    turn(engine, "Our next book is The Leopard.", session="club", key=GROUP, sender=GUEST)

    assert listed(engine.forget(query="bob"), "Leopard") == ["m1"]


def test_a_daily_file_loses_the_quotation_and_its_tags_and_is_still_kept_up(engine, workspace, tmp_path):
    turn(engine, "My therapist says the therapist is right.", "Your therapist may be.")
    turn(engine, "The gutter leaks.", "I will look.")
    engine.distill(mode="norm", session_id="s1")
    assert holds(workspace, "therapist")

    engine.forget("m1", yes=True)
    turn(engine, "Book a roofer.")
    engine.distill(mode="norm", session_id="s1")

    assert not holds(tmp_path, "therapist") and holds(workspace, "gutter") and holds(workspace, "roofer")


def test_the_hosts_snapshot_loses_the_turn(engine, workspace):
    turn(engine, "My landlord is called Hargreaves.", "An unusual name.")
    header = (
        "# Session: 2026-03-04 12:00:00 UTC\n\n- **Session Key**: agent:main:main\n- **Session ID**: s1\n\n"
    )
    said = "user: My landlord is called Hargreaves.\nassistant: An unusual name.\n"
    snapshot = write(workspace, "memory/2026-03-04-chat.md", f"{header}{said}user: Buy milk\n")

    engine.forget("m1", yes=True)

    assert snapshot.read_text() == f"{header}user: Buy milk\n"


def test_a_paraphrase_is_listed_where_there_is_a_model(engine):
    ref = engine.remember("I take antidepressants every morning").ref
    paraphrase = engine.remember("Sam is on daily medication for depression").ref
    engine.remember("The boiler is serviced in March")
    engine.embed(all=True)

    assert [each.ref for each in engine.forget(ref).related] == [paraphrase]


@pytest.mark.parametrize(
    ("query", "written", "unrelated"),
    [
        ("07700900123", "Ring +44 7700 900123", "Ring +44 7700 900124"),
        ("+44 7700 900123", "Ring 07700.900.123", "Ring 07700"),
        ("strasse", "Die Straße ist zu", "Die Strecke ist zu"),
        ("Okafor", "Ask O**kaf**or", "Ask Oka"),
        ("Okafor", "Ask Oka\u00adfor", "Ask for Oka"),
        ("Dorian", "The login is DorianGray", "The login is Dora"),
        ("דני", "שלום לדני היום", "שלום לרון היום"),
        ("Ada", "Ask Adá", "Fly to Canada"),
    ],
)
def test_another_spelling_of_the_query_is_listed(engine, query, written, unrelated):
    turn(engine, written, session="a")
    turn(engine, unrelated, session="b")

    preview = engine.forget(query=query)

    assert preview.excerpts == [] and [each.text for each in preview.related] == [written]


def test_another_spelling_of_a_named_code_is_listed(engine, workspace):
    write(workspace, "memory/form.md", "Box 4: XK-447 1902\n")

    assert listed(engine.forget(engine.remember(FACT).ref), "XK-447")


def test_markup_stays_whole_and_hides_no_words(engine, workspace):
    note = write(
        workspace, "memory/a.md", f"> {FACT}. Rain.\n\n- [ ] {FACT}. Sun.\n\n```{CODE}.txt\nx\n```\n"
    )

    engine.forget(query=CODE, yes=True)

    assert note.read_text() == "> Rain.\n\n- [ ] Sun.\n\n```\nx\n```\n"


def test_other_markdown_a_chats_name_and_a_file_that_is_not_utf8_are_named(engine, workspace):
    write(workspace, "projects/trip/plan.md", "Zoë flies on Friday")
    write(workspace, "projects/node_modules/a/README.md", "By Zoë")
    (workspace / "MEMORY.md").write_bytes("- Zoë likes tea\n".encode("latin-1"))
    turn(engine, "Hello", session="with-zoë")

    places = "\n".join(engine.forget(query="Zoë").out_of_reach)

    assert "trip/plan.md" in places and "node_modules" not in places
    assert "MEMORY.md, which is not UTF-8" in places and "name for a chat" in places


def test_the_folder_that_a_workspace_was_copied_from_is_named(engine, workspace, home, tmp_path, clock):
    engine.remember(FACT)

    with Engine(home, workspace=shutil.copytree(workspace, tmp_path / "copy"), clock=clock) as copy:
        places = copy.forget(query=CODE, yes=True).out_of_reach

    assert any(place.startswith(f"{workspace}/MEMORY.md:3, in another workspace") for place in places)
