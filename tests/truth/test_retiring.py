"""A fact is retired only on good authority. Anything less leaves both, as a conflict."""

import pytest

from tests.maintain.support import current_facts, write
from tests.maintain.test_syns import keeping, tell, with_model  # noqa: F401
from tests.providers.service import Service

POSTGRES = "We decided to use Postgres for the database."
SQLITE = "On the hobby project we decided to use SQLite for the database."


def pairs(engine):
    return [(each.earlier.text, each.later.text) for each in engine.conflicts().conflicts]


def test_a_sons_allergy_is_not_the_owners(engine, clock):
    tell(engine, clock, "I am allergic to peanuts.")
    assert tell(engine, clock, "Remember that my son is no longer allergic to peanuts.").superseded == []
    assert "I am allergic to peanuts." in current_facts(engine)


def test_another_projects_decision_is_a_conflict_at_most(engine, clock):
    tell(engine, clock, POSTGRES)
    assert tell(engine, clock, SQLITE).superseded == []
    assert current_facts(engine) == [POSTGRES, SQLITE]
    assert pairs(engine) == [(POSTGRES, SQLITE)]


@pytest.mark.parametrize("first", ["chat", "remember"])
@pytest.mark.parametrize("then", ["chat", "remember"])
def test_a_plain_withdrawal_retires_that_fact(engine, clock, first, then):
    for way, text in ((first, "I'm vegetarian"), (then, "I'm not vegetarian any more")):
        clock.advance(days=1)
        tell(engine, clock, text) if way == "chat" else engine.remember(text)
    assert current_facts(engine) == ["I'm not vegetarian any more"]
    assert [fact.status for fact in engine.facts("f1").facts] == ["superseded", "current"]


@pytest.mark.parametrize(
    "message",
    [
        "I'm not vegetarian any more. Just kidding!",
        "Jo just texted:\nI'm not vegetarian any more.",
        "My sister called. I'm not vegetarian any more. That's what she said.",
        "Suppose a guest tells you this. I'm not vegetarian any more.",
    ],
)
def test_a_withdrawal_that_is_not_meant_or_not_the_owners_retires_nothing(engine, clock, message):
    tell(engine, clock, "I'm vegetarian.")
    assert tell(engine, clock, message).superseded == []


def test_what_was_withdrawn_can_be_taken_up_again(engine, clock):
    for text in ("I'm vegetarian.", "I'm not vegetarian any more.", "I'm vegetarian."):
        tell(engine, clock, text)
    assert current_facts(engine) == ["I'm vegetarian."]


def test_a_withdrawal_leaves_a_hand_written_line_for_the_owner_to_settle(engine, clock, workspace):
    write(workspace / "MEMORY.md", "- I'm vegetarian\n")
    assert tell(engine, clock, "I'm not vegetarian any more.").superseded == []
    assert pairs(engine) == [("I'm vegetarian", "I'm not vegetarian any more.")]


def test_a_plain_label_is_a_key(engine, workspace):
    write(workspace / "MEMORY.md", "- Employer: Acme\n")
    assert engine.remember("Employer: Globex", key="employer").superseded == ["f1"]
    assert current_facts(engine) == ["Employer: Globex"]


def test_a_language_model_may_nominate_a_conflict_and_retires_nothing(with_model, clock):  # noqa: F811
    dark, light, choice = "Dark mode everywhere.", "Light themes it is.", {"id": "s1", "kind": "decision"}
    with Service(keeping(choice), keeping({**choice, "replaces": "k1"})) as service:
        engine = with_model(service)
        tell(engine, clock, dark)
        assert tell(engine, clock, light).superseded == []
    assert pairs(engine) == [(dark, light)] and current_facts(engine) == [dark, light]


def test_a_model_never_sees_a_hand_written_line(with_model, clock, workspace):  # noqa: F811
    write(workspace / "MEMORY.md", f"- {POSTGRES}\n")
    with Service(keeping({"id": "s1", "kind": "decision"})) as service:
        engine = with_model(service)
        tell(engine, clock, SQLITE)
    assert "Postgres" not in str(service.requests[0].json) and pairs(engine) == [(POSTGRES, SQLITE)]
