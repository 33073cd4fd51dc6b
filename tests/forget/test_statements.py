"""A statement is erased wherever it was said, and nothing else in those messages; a project, all of it."""

import pytest

from engine.errors import NotFound
from tests.forget.support import write
from tests.support import GROUP, GUEST, found
from tests.trust.helpers import holds, texts, turn


@pytest.mark.parametrize(
    "named", [{"ref": "m3:2"}, {"ref": "m3", "statement": "vegetarian"}, {"ref": "f1"}], ids=str
)
def test_it_goes_from_every_chat_and_note_and_the_preview_lists_each(engine, workspace, named):
    turn(engine, "I am vegetarian.", "Vegetarian, noted. Anything else?")
    turn(engine, "I work as a nurse. Well, I'm vegetarian! My daughter is Vera.", "Lovely.", session="s2")
    turn(engine, "I am vegetarian.", session="club", key=GROUP, sender=GUEST)
    engine.remember("I am vegetarian")
    diary = write(workspace, "memory/diary.md", "It rained. I am vegetarian. Kit is vegetarian too.\n")

    preview = engine.forget(**named)
    engine.forget(plan=preview.token, yes=True)

    assert {"m1", "m3", "memory/diary.md:1"} < {each.place for each in preview.excerpts}
    assert texts(engine) == [
        "Anything else?",
        "I work as a nurse. My daughter is Vera.",
        "Lovely.",
        "I am vegetarian.",  # the guest's
    ]
    assert diary.read_text() == "It rained. Kit is vegetarian too.\n" and engine.facts().facts == []


def test_it_goes_where_it_is_only_a_clause(engine):
    turn(engine, "I am vegetarian.")
    turn(engine, "I'm vegetarian, so book the Thai place.", session="s2")
    turn(engine, "Book the Thai place, and I am vegetarian.", session="s3")

    engine.forget("m1:1", yes=True)

    assert texts(engine) == ["so book the Thai place.", "Book the Thai place"]


def test_what_a_forgotten_correction_replaced_does_not_hold_again(engine):
    turn(engine, "I work as a nurse. I live in Leeds.")

    engine.forget(engine.remember("I live in York", replaces="m1:2").ref, yes=True)

    assert not any("Leeds" in text for text in found(engine, "Where do I live? Leeds"))


def test_words_pick_a_line_further_down_a_passage(engine, workspace):
    note = write(workspace, "memory/list.md", "- Buy milk\n- Call Dorian. Pay the rent.\n")
    engine.forget("d1:1", statement="dorian", yes=True)
    assert note.read_text() == "- Buy milk\n- Pay the rent.\n"


@pytest.mark.parametrize("named", [{"ref": "m1:3"}, {"ref": "m1", "statement": "boiler"}], ids=str)
def test_a_statement_that_is_not_there_is_refused(engine, named):
    turn(engine, "I work as a nurse. I live in Leeds.")
    with pytest.raises(NotFound):
        engine.forget(**named, yes=True)


def test_a_project_goes_with_its_work_facts_and_lessons(engine, tmp_path):
    shop, blog = "agent:main:client:codex:shop-0a1b2c", "agent:main:client:codex:blog-3d4e5f"
    turn(engine, "Deploy to Zanzibar.", ("exec", {"command": "ship zanzibar"}, "ok"), "Done.", key=shop)
    turn(engine, "Fix the blog.", session="s2", key=blog)
    client = engine.as_caller(session_key=shop)
    client.tool("memory_remember", {"text": "The Zanzibar server uses pnpm"})
    client.tool("memory_lesson", {"text": "Never restart Zanzibar", "category": "deploy"})
    client.assemble("Which server is Zanzibar?", session_id="s3")

    engine.forget(project="shop", yes=True)

    engine.close()
    assert texts(engine) == ["Fix the blog."] and not holds(tmp_path, "zanzibar")
