import pytest

from engine.errors import InputError, NotAllowed, NotFound
from tests.maintain.support import current_facts, delete_line, edit, files_in, write
from tests.maintain.test_syns import tell
from tests.support import GROUP, chat, found, report, run

LEEDS, BRISTOL = "I live in Leeds", "I live in Bristol"


@pytest.fixture
def moved(engine, clock):
    engine.remember(LEEDS)
    clock.advance(days=30)
    return engine.remember(BRISTOL)


def test_remember_review_and_conflicts_all_report_it_and_both_stay(engine, moved):
    assert moved.conflicts == ["c1"] and "engine conflicts c1 --keep later" in moved.details[-1]
    assert [pair.refs for pair in engine.review().conflicts] == [("f1", "f2")]
    [conflict] = engine.conflicts().conflicts
    assert [(str(fact.stated), fact.text) for fact in (conflict.earlier, conflict.later)] == [
        ("2026-03-04", LEEDS),
        ("2026-04-03", BRISTOL),
    ]
    assert current_facts(engine) == [LEEDS, BRISTOL]


@pytest.mark.parametrize(
    ("ref", "keep", "left"),
    [
        ("c1", "later", [BRISTOL]),
        ("C1", "earlier", [LEEDS]),
        (None, "f2", [BRISTOL]),
        ("c1", "both", [LEEDS, BRISTOL]),
    ],
)
def test_one_command_settles_it_for_good(engine, moved, ref, keep, left):
    assert engine.conflicts(ref, keep=keep).conflicts == []
    assert current_facts(engine) == left
    assert engine.review().conflicts == engine.conflicts().conflicts == []


def test_the_retired_value_is_history_and_undo_reopens_the_conflict(engine, moved, workspace):
    before = files_in(workspace)
    settled = engine.conflicts("c1", keep="later")
    assert [(fact.text, fact.status) for fact in engine.facts("f2").facts] == [
        (LEEDS, "superseded"),
        (BRISTOL, "current"),
    ]
    engine.undo(settled.audit)
    assert files_in(workspace) == before
    assert [each.ref for each in engine.conflicts().conflicts] == ["c1"]


def test_a_fact_wins_all_its_conflicts_at_once(engine, moved):
    engine.remember("I live in York")
    assert engine.conflicts(keep="f3").retired == ["f1", "f2"]
    assert current_facts(engine) == ["I live in York"]


def test_a_settled_decision_returns_if_it_is_made_again(engine, clock):
    first, second = (f"We decided to use {name} for billing." for name in ("Postgres", "MySQL"))
    tell(engine, clock, first)
    tell(engine, clock, second)
    engine.conflicts("c1", keep="later")
    assert tell(engine, clock, first).added == [first]
    [conflict] = engine.conflicts().conflicts
    assert conflict.later.text == first


@pytest.mark.parametrize("by_hand", [delete_line, lambda path, words: edit(path, words, "I like Leeds")])
def test_an_edit_by_hand_ends_it(engine, moved, workspace, by_hand):
    by_hand(workspace / "MEMORY.md", LEEDS)
    assert engine.conflicts().conflicts == []


def test_facts_under_different_headings_or_for_different_readers_do_not_conflict(engine, workspace):
    write(workspace / "MEMORY.md", "## Ada\n- Birthday: 3 May\n\n## Kit\n- Birthday: 9 June\n")
    engine.remember(LEEDS, guild="one")
    engine.remember(BRISTOL, guild="two")
    assert engine.conflicts().conflicts == []


def test_bad_input_changes_nothing(engine, moved):
    with pytest.raises(NotFound, match="no open conflict c9"):
        engine.conflicts("c9", keep="later")
    with pytest.raises(InputError, match="name the conflict"):
        engine.conflicts(keep="later")
    with pytest.raises(InputError, match="not 'f8'"):
        engine.conflicts("c1", keep="f8")
    with pytest.raises(NotAllowed):
        engine.as_caller(session_key=GROUP).conflicts()
    assert current_facts(engine) == [LEEDS, BRISTOL]


def test_on_the_command_line(workspace):
    write(workspace / "MEMORY.md", f"- {LEEDS}\n- {BRISTOL}\n")
    [listed] = report("--workspace", workspace, "conflicts")["data"]["conflicts"]
    assert (listed["ref"], listed["later"]["path"], listed["later"]["line"]) == ("c1", "MEMORY.md", 2)
    assert (
        f"Retired f1: {LEEDS}" in run("--workspace", workspace, "conflicts", "c1", "--keep", "later").stdout
    )


def test_something_said_in_chat_can_be_corrected_and_stays_on_record(engine, clock):
    chat(engine, "The dentist is on Tuesday.", "Noted: the dentist is on Tuesday.")
    clock.advance(minutes=1)
    corrected = engine.remember("The dentist is on Friday.", replaces="m1")
    assert found(engine, "dentist") == ["The dentist is on Friday."]
    assert "The dentist is on Tuesday." in found(engine, "dentist", include_history=True)
    engine.undo(corrected.audit)
    assert "The dentist is on Tuesday." in found(engine, "dentist")


def test_correcting_a_message_retires_its_fact_and_keeps_it_from_being_distilled(engine, clock):
    tell(engine, clock, "I'm allergic to peanuts.")
    chat(engine, "I prefer tea.")
    engine.remember("I'm allergic to cashews.", replaces="m1")
    engine.remember("I prefer coffee.", replaces="m3")
    engine.remember("I prefer cocoa.", replaces="m3")
    engine.distill(mode="syns")
    assert current_facts(engine) == ["I'm allergic to cashews.", "I prefer cocoa."]


def test_correcting_part_of_a_message_leaves_the_rest(engine, clock):
    tell(engine, clock, "I'm allergic to peanuts. The dentist is on Tuesday.")
    engine.remember("The dentist is on Friday.", replaces="m1")
    assert "I'm allergic to peanuts." in current_facts(engine)


def test_only_this_agents_messages_can_be_corrected(engine):
    chat(engine, "The dentist is on Tuesday.", key="agent:other:main")
    with pytest.raises(NotFound, match="no message m1"):
        engine.remember("The dentist is on Friday.", replaces="m1")
    assert current_facts(engine) == []


def test_unchanged_facts_are_not_compared_again_but_a_hand_edit_is(engine, moved, workspace, monkeypatch):
    assert engine.conflicts().total == 1
    with monkeypatch.context() as patched:
        patched.delattr("engine.learn.conflicts._compare")
        chat(engine, "Good morning.")
        assert engine.conflicts().total == 1
    with (workspace / "MEMORY.md").open("a") as memory:
        memory.write("- [P0] I live in York\n")
    first, second = (engine.conflicts(limit=2, page=page) for page in (1, 2))
    assert (first.total, first.more, second.more) == (3, True, False)
    assert [each.ref for each in first.conflicts + second.conflicts] == ["c1", "c2", "c3"]


def test_another_agents_private_facts_are_not_listed_as_a_conflict(engine, workspace):
    work = engine.as_caller(agent="work", workspace=workspace)
    for text in (LEEDS, BRISTOL):
        work.remember(text, scope="private")
    assert (work.conflicts().total, engine.conflicts().total) == (1, 0)
