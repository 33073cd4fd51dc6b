"""Correcting, settling or removing a statement acts wherever it was said, and on nothing else."""

import pytest

from engine.errors import InputError, NotFound
from tests.maintain.support import current_facts, files_in, write
from tests.support import GROUP, GUEST, chat, found
from tests.trust.helpers import holds

ABOUT = "I work as a nurse. My daughter is called Vera. I have a dog called Biscuit."
CAT = "I have a cat called Biscuit."
SHOP, BLOG = "agent:main:client:codex:shop-aaaaaa", "agent:main:client:codex:blog-bbbbbb"


def served(engine, query, **options):
    return "\n".join(found(engine, query, limit=20, **options))


@pytest.mark.parametrize("ref", ["m1", "m1:3"])
def test_one_sentence_is_corrected_and_the_others_stand(engine, workspace, ref):
    chat(engine, ABOUT)
    corrected = engine.remember(CAT, replaces=ref)
    assert [place.ref for place in corrected.places] == ["m1:3"]
    assert "dog" not in served(engine, "dog Biscuit") and CAT in served(engine, "dog Biscuit")
    assert served(engine, "daughter") == "I work as a nurse. My daughter is called Vera."
    assert "dog" not in engine.assemble("What is my dog called?", session_id="new").packet
    assert not holds(workspace, "dog")
    assert engine.expand("m1").text.splitlines() == [
        ABOUT,
        f"[No longer holds: I have a dog called Biscuit. Replaced by f1: {CAT}]",
    ]


@pytest.fixture
def in_leeds(engine, workspace, clock):
    chat(engine, "I live in Leeds.", session="s1")
    chat(engine, "Well, I live in Leeds! Which bus goes to the station?", session="s2")
    chat(engine, "I live in Leeds.", session="g", key=GROUP, sender=GUEST)
    write(workspace / "memory/me.md", "# Me\n\n- The roof leaks\n- I live in Leeds\n")
    write(workspace / "MEMORY.md", "- I live in Leeds\n\n## Again\n- I live in Leeds\n")
    clock.advance(days=1)


@pytest.mark.parametrize("ref", ["m1", "m2:1", "f1", "memory/me.md"])
def test_a_correction_reaches_every_place_and_undo_brings_all_back(engine, workspace, in_leeds, ref):
    listed = engine.places("m1").places
    ref = next((place.ref for place in listed if place.where == f"{ref}:4"), ref)
    assert [place.where for place in listed[2:]] == ["MEMORY.md:1", "MEMORY.md:4", "memory/me.md:4"]
    before, files = served(engine, "live in Leeds"), files_in(workspace)

    corrected = engine.remember("I live in York", replaces=ref)
    assert set(corrected.places) == set(listed) and current_facts(engine) == ["I live in York"]
    assert "Leeds" not in served(engine, "live in Leeds")
    assert "bus" in served(engine, "station") and served(engine, "roof") == "- The roof leaks"
    assert served(engine, "Leeds", session_key=GROUP) == "I live in Leeds."

    undone = engine.undo()
    assert files_in(workspace) == files and set(served(engine, "live in Leeds").split("\n")) == set(
        before.split("\n")
    )
    engine.undo(undone.audit)
    assert "Leeds" not in served(engine, "live in Leeds")


def test_removing_erases_nothing_and_can_be_undone(engine, in_leeds):
    removed = engine.remove("m1")
    assert "Leeds" not in served(engine, "Leeds") and current_facts(engine) == []
    assert "Leeds" in served(engine, "Leeds", include_history=True)
    assert engine.remove("m1").audit is None
    assert str(engine.history().changes[0]) == "Removed: I live in Leeds"
    engine.undo(removed.audit)
    assert "Leeds" in served(engine, "Leeds") and len(current_facts(engine)) == 2


def test_what_is_said_again_afterwards_holds_again(engine, in_leeds, clock):
    engine.remember("I live in York", replaces="m1")
    clock.advance(days=400)
    chat(engine, "We moved back. I live in Leeds.", session="s3")
    assert "We moved back. I live in Leeds." in served(engine, "Leeds")


@pytest.mark.parametrize(
    ("old", "new", "rest", "query"),
    [
        ("I prefer tea over coffee.", "I prefer coffee over tea.", "Can you plan the breakfast menu?", "tea"),
        (
            "My accountant is Maria Lopez.",
            "My accountant is Tom Reed.",
            "The garage roof leaks.",
            "accountant",
        ),
        ("Я живу в Казани.", "Я живу в Перми.", "Крыша гаража течёт.", "живу"),
        ("我的会计是王芳。", "我的会计是李明。", "车库的屋顶漏水。", "会计"),
    ],
)
def test_settling_retires_the_losers_sentence_in_chats_and_undated_notes(
    engine, workspace, clock, old, new, rest, query
):
    chat(engine, f"{old} {rest}")
    write(workspace / "memory/about.md", f"{old}\n")
    engine.remember(old)
    clock.advance(days=9)
    engine.conflicts(engine.remember(new).conflicts[0], keep="later")
    assert old not in served(engine, query) and new in served(engine, query)
    assert rest in served(engine, rest)


def test_a_sentence_that_is_only_alike_stays_and_points_to_the_correction(engine, clock):
    chat(engine, "I live in Leeds.", session="s1")
    chat(engine, "My sister lives in Leeds.", session="s2")
    engine.remember("I live in York", replaces="m1")
    assert "My sister lives in Leeds. [but see the later correction f1: I live in York]" in served(
        engine, "sister"
    )


def profile_of(engine):
    return {entry.text for entry in engine.profile().entries}


@pytest.mark.parametrize(
    ("said", "new", "old", "left"),
    [
        ("I live in Leeds and I work as a nurse.", "I live in York.", "Leeds", "I work as a nurse."),
        ("Mi hija se llama Lola y tengo un loro.", "Tengo un gato.", "loro", "Mi hija se llama Lola"),
        ("我住在杭州，我女儿叫小雨。", "我住在成都。", "杭州", "我女儿叫小雨。"),
    ],
)
def test_one_clause_is_corrected_and_the_other_stands(engine, said, new, old, left):
    chat(engine, said)
    engine.remember(new, replaces="m1:1")
    assert left in served(engine, left) and old not in served(engine, said) + str(profile_of(engine))


def test_a_statement_is_removed_where_it_is_only_a_clause_but_not_from_a_condition(engine):
    for text in (
        "I am vegetarian.",
        "I'm vegetarian, so book the Thai place.",
        "If it helps, I'm vegetarian too.",
    ):
        chat(engine, text)
    assert [place.ref for place in engine.remove("m1").places] == ["m1:1", "m2:1"]
    assert served(engine, "Thai") == "so book the Thai place." and "If it helps" in served(engine, "helps")


@pytest.mark.parametrize("ref", ["f1", "m1"])
def test_one_sentence_of_a_fact_is_corrected_in_its_file_and_the_others_stay(engine, workspace, ref):
    chat(engine, "I have a dog called Biscuit.")
    write(workspace / "MEMORY.md", f"- {ABOUT} <!-- moon scope=shared -->\n- Last\n")
    before = files_in(workspace)
    engine.remember("We have a cat, Biscuit.", replaces=ref)
    rest = "I work as a nurse. My daughter is called Vera."
    assert current_facts(engine) == [rest, "We have a cat, Biscuit.", "Last"] and not engine.conflicts().total
    assert "dog" not in served(engine, "dog") and "cat" in served(engine, "cat", session_key=GROUP)
    engine.undo()
    assert files_in(workspace) == before
    engine.remove(engine.facts().facts[0].ref, statement="nurse")
    assert current_facts(engine) == ["My daughter is called Vera. I have a dog called Biscuit.", "Last"]
    engine.remember("My daughter is called Vera.", replaces=engine.facts().facts[0].ref)
    assert current_facts(engine) == ["My daughter is called Vera.", "Last"]


def test_a_correction_that_repeats_the_old_words_is_served_whole(engine):
    chat(engine, "I live in Leeds.")
    engine.remember("I live in Leeds, but only on weekdays.", replaces="m1")
    assert "I live in Leeds, but only on weekdays." in served(engine, "Leeds")


def test_a_projects_correction_stays_in_that_project(engine):
    for session, key in enumerate((SHOP, BLOG)):
        chat(engine, "The dev server uses port 3000.", session=f"s{session}", key=key)
    assert engine.remember("The dev server uses port 4000.", replaces="m1").path.startswith(
        "memory/projects/shop-"
    )
    assert served(engine, "port", session_key=SHOP) == "The dev server uses port 4000."
    assert served(engine, "port", session_key=BLOG) == "The dev server uses port 3000."


def test_a_personal_correction_is_not_shown_where_the_old_words_were_said(engine):
    chat(engine, "I live in Leeds.", session="s1")
    chat(engine, "I live in Leeds. The dev server is slow.", session="s2", key=SHOP)
    engine.remember("I live in York", replaces="m1")
    shop = engine.as_caller(session_key=SHOP)
    assert served(shop, "live server") == "The dev server is slow." and "York" not in shop.expand("m2").text


def test_where_it_is_not_plain_which_sentence_is_meant_none_is_retired(engine):
    chat(engine, ABOUT)
    unsure = engine.remember("We rehomed him last spring.", replaces="m1")
    assert unsure.ref and "m1:3 'I have a dog called Biscuit.'" in unsure.issues[0]
    assert served(engine, "dog") == ABOUT
    with pytest.raises(InputError, match="says several things"):
        engine.remove("m1")
    with pytest.raises(NotFound, match="no message m1:4"):
        engine.remove("m1:4")
    assert engine.remove("m1", statement="nurse").places[0].ref == "m1:1"


def test_forgetting_the_old_words_leaves_no_copy_of_them(engine, in_leeds, tmp_path):
    engine.remember("I live in York", replaces="m1")
    engine.forget(query="Leeds", yes=True)
    assert not holds(tmp_path, "leeds")


def test_a_pinned_fact_keeps_its_date(engine, clock):
    ref = engine.remember("I am staying in Hull", priority="P1").ref
    clock.advance(days=20)
    engine.pin(ref)
    [fact] = engine.facts().facts
    assert (fact.ref, fact.priority, str(fact.stated), fact.valid_until) == (ref, "P0", "2026-03-04", None)


def test_every_change_names_its_fact_and_can_be_undone(engine):
    chat(engine, "The dentist is on Tuesday.")
    engine.remember("I live in Leeds", priority="P2")
    engine.remember("I live in York")
    engine.pin("f1")
    engine.conflicts("c1", keep="both")
    engine.remember("The dentist is on Friday.", replaces="m1")
    engine.undo()
    changes = engine.history().changes
    assert [str(change) for change in reversed(changes)] == [
        "Remembered: I live in Leeds",
        "Remembered: I live in York",
        "Pinned: I live in Leeds",
        "Settled: I live in York",
        "Corrected: The dentist is on Friday.",
        "Took back a change: The dentist is on Friday.",
    ]
    assert [change.can_undo for change in changes] == [True, False, True, True, True, True]
    engine.undo()
    assert engine.conflicts().total == 1


TEA, COFFEE = "I prefer tea over coffee.", "I prefer coffee over tea."


@pytest.fixture
def reversed_taste(engine, clock):
    chat(engine, f"{TEA} The breakfast menu is long.", session="s1")
    clock.advance(days=9)
    chat(engine, COFFEE, session="s2")
    [conflict] = engine.conflicts().conflicts
    assert (conflict.earlier.text, conflict.later.text) == (TEA, COFFEE)
    return conflict.ref


def test_two_things_said_only_in_chat_are_settled_without_writing_either(engine, workspace, reversed_taste):
    assert engine.conflicts(reversed_taste, keep="later").conflicts == []
    assert TEA not in served(engine, "tea") and "menu" in served(engine, "breakfast")
    assert [entry.text for entry in engine.profile().entries] == [COFFEE] and not files_in(workspace)
    engine.undo()
    assert engine.conflicts(reversed_taste, keep="both").conflicts == engine.conflicts().conflicts == []
    assert str(engine.history().changes[0]) == f"Settled: {TEA}"
    assert engine.as_caller(agent="work").conflicts().total == 0


@pytest.mark.parametrize(("keep", "left"), [("earlier", TEA), ("later", COFFEE)])
def test_a_fact_and_something_said_are_settled_either_way(engine, clock, keep, left):
    engine.remember(TEA)
    clock.advance(days=9)
    chat(engine, COFFEE)
    assert engine.conflicts("c1", keep=keep).conflicts == []
    assert current_facts(engine) == [left] == [entry.text for entry in engine.profile().entries]
