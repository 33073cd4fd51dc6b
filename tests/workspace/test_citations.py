"""A message cited in Markdown is found in the database that has it, and in no other."""

import pytest

from engine import Engine
from engine.errors import NotFound
from engine.store.citations import CITATION, cited_message
from tests.support import OWNER, found, message

METRIC = "From now on, always answer in metric units."


def say(engine, text, session="s1"):
    said = message("user", text, engine.store.now(), idempotencyKey="first", __openclaw=OWNER)
    engine.record(messages=[said], session_id=session)


def sources(engine):
    return [fact.source for fact in engine.facts().facts]


@pytest.fixture
def second_home(engine, files, tmp_path, clock):
    """It shares a workspace in which the first home has distilled a fact and logged the chat."""
    say(engine, METRIC)
    engine.distill()
    engine.distill(mode="syns")
    with Engine(tmp_path / "second", workspace=files.root, clock=clock) as second:
        yield second


def test_another_homes_message_of_the_same_number_is_not_the_one_cited(engine, second_home, files):
    say(second_home, "The safe opens with 66-20-93.")
    assert (sources(engine), sources(second_home)) == (["m1"], [None])
    citation = CITATION.search(files["MEMORY.md"])[0]
    assert METRIC in engine.expand(citation).text
    with pytest.raises(NotFound, match="another home's"):
        second_home.expand(citation)


@pytest.mark.parametrize("bare", [False, True], ids=["cited", "cited by number alone"])
def test_forgetting_its_own_first_message_takes_nothing_of_the_other_homes(second_home, files, bare):
    for path in files.all():
        files[path] = CITATION.sub(r"m\g<id>", files[path]) if bare else files[path]
    before = files.all()
    say(second_home, "The safe opens with 66-20-93.")
    assert second_home.forget("m1", yes=True).messages == 1
    assert files.all() == before


def test_the_same_message_is_found_under_another_number(second_home):
    say(second_home, "Something else came first.", session="s0")
    say(second_home, METRIC)
    assert sources(second_home) == ["m2"]


def test_a_bare_citation_is_trusted_only_where_the_text_agrees(engine, files):
    say(engine, "By the way, my locker code is 4817.")
    files["MEMORY.md"] = "".join(
        f"- My locker code is {code} <!-- moon from=m1 -->\n" for code in (4817, 9921)
    )
    assert sources(engine) == ["m1", None]
    assert cited_message(engine.store, "m1", "**User:** By the way, my lock… (m1)") == 1


def test_a_logged_chat_is_searched_only_by_the_home_that_lacks_its_messages(engine, second_home):
    assert f"User: {METRIC}" in found(second_home, "metric units")
    assert f"User: {METRIC}" not in found(engine, "metric units")
