"""A forget plans without the write lock, so others may write meanwhile."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.commands import forget as command
from engine.errors import InputError
from tests.forget.support import CODE, FACT, carry
from tests.trust.helpers import holds, texts, turn


@pytest.fixture
def meanwhile(monkeypatch):
    """Has another thread write during each planning in turn. Gives the plans that were made."""

    def arrange(*writes):
        plans, make_plan, waiting = [], command.make_plan, list(writes)

        def planning(*arguments):
            plans.append(make_plan(*arguments))
            if waiting:
                with ThreadPoolExecutor(1) as other:
                    other.submit(waiting.pop(0)).result()
            return plans[-1]

        monkeypatch.setattr(command, "make_plan", planning)
        return plans

    return arrange


def test_another_chat_is_recorded_meanwhile_and_the_plan_stands(engine, meanwhile):
    turn(engine, FACT)
    plans = meanwhile(lambda: turn(engine, "Is it raining?", session="other"))

    engine.forget("m1", yes=True)

    assert len(plans) == 1 and texts(engine) == ["Is it raining?"]


@pytest.mark.parametrize(
    "write",
    [
        lambda engine: turn(engine, "Fill it in.", f"I put {CODE} there.", session="other"),
        lambda engine: carry(engine, "m1", FACT, session="other"),
        lambda engine: engine.remember(FACT),
        lambda engine: engine.distill(),
    ],
    ids=["a reply", "a packet", "a fact", "a daily file"],
)
def test_what_took_up_the_words_meanwhile_goes_too(engine, tmp_path, meanwhile, write):
    turn(engine, FACT)
    meanwhile(lambda: write(engine))

    engine.forget(query=CODE, yes=True)

    assert not holds(tmp_path, CODE)


def test_a_chat_that_keeps_on_does_not_put_it_off(engine, meanwhile):
    turn(engine, FACT, session="busy")
    meanwhile(*(lambda text=text: turn(engine, text, session="busy") for text in ("One", "Two")))

    assert engine.forget(session_id="busy", yes=True).messages == 3 and texts(engine) == []


def test_a_token_is_refused_if_more_came_to_match_meanwhile(engine, meanwhile):
    turn(engine, FACT)
    token = engine.forget(query=CODE).token
    meanwhile(lambda: engine.remember(f"The form says {CODE}"))

    with pytest.raises(InputError, match="changed since"):
        engine.forget(plan=token, yes=True)
    assert texts(engine) == [FACT]
