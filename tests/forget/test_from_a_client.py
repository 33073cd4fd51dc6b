"""A coding client forgets over two turns, within its project, whether or not its tool calls are recorded."""

import re

import pytest

from engine.errors import InputError, NotFound
from tests.support import message
from tests.trust.helpers import holds, texts, turn

SHOP, BLOG = "agent:main:client:claude-code:shop-0a1b2c", "agent:main:client:codex:blog-3d4e5f"
TOLD = "My therapist is at the Zanzibar Clinic."


@pytest.mark.parametrize("named", [{"query": "Zanzibar Clinic"}, {"ref": "m1"}], ids=["words", "ref"])
@pytest.mark.parametrize("by_shell", [False, True])
@pytest.mark.parametrize("with_calls", [False, True])
def test_it_previews_in_one_turn_and_erases_in_the_next(engine, home, clock, named, by_shell, with_calls):
    caller = engine if by_shell else engine.as_caller(session_key=SHOP)

    def ask(prompt, reply, **arguments):
        clock.advance(seconds=30)
        at, here = engine.store.now(), {"session_id": "s2", "session_key": SHOP}
        said = [message("user", prompt, at)]
        engine.record(messages=said, **here)
        shown = "\n".join(caller.forget(**arguments).show())
        call = {
            "type": "toolCall",
            "id": f"c{at}",
            "name": "mcp__moon__memory_forget",
            "arguments": arguments,
        }
        calls = [
            message("assistant", [call], at + 1),
            message("toolResult", shown, at + 2, toolCallId=f"c{at}"),
        ]
        engine.record(
            messages=[*(said + calls if with_calls else []), message("assistant", reply, at + 3)], **here
        )
        return shown

    turn(engine, TOLD, "Noted.", key=SHOP)
    turn(engine, "Fix the build.", "Fixed.", session="s2", key=SHOP)
    shown = ask("Forget the Zanzibar Clinic", f"This would go: {TOLD} Shall I?", **named)
    token = re.search(r"--plan (\w+)", shown)[1]
    ask(
        "Yes, forget the Zanzibar Clinic",
        "I erased that your therapist is at the Zanzibar Clinic.",
        plan=token,
        yes=True,
    )
    turn(engine, "Now ship it.", "Shipped.", session="s2", key=SHOP)

    engine.close()
    assert not holds(home, "Zanzibar") and not holds(home, "therapist")
    assert {"Fix the build.", "Fixed.", "Now ship it.", "Shipped."} <= set(texts(engine))


def test_what_another_session_says_meanwhile_needs_a_new_preview(engine):
    turn(engine, TOLD, "Noted.", key=SHOP)
    token = engine.forget("Zanzibar").token
    turn(engine, "The Zanzibar Clinic has moved.", "Noted.", session="s2", key=SHOP)

    with pytest.raises(InputError, match="changed since"):
        engine.forget(plan=token, yes=True)


def test_it_neither_sees_nor_erases_beyond_its_project(engine):
    for session, key in [("home", None), ("blog", BLOG), ("shop", SHOP)]:
        turn(engine, f"Zanzibar is the name of the {session} server.", session=session, key=key)
    fact = engine.remember("Zanzibar is where I was born").ref
    client = engine.as_caller(session_key=SHOP)

    preview = client.forget("Zanzibar")
    client.forget(plan=preview.token, yes=True)

    assert [each.ref for each in preview.excerpts] == ["m3"] and preview.related == []
    for named in ({"ref": "m1"}, {"ref": "m2"}, {"ref": fact}, {"session_id": "blog"}):
        with pytest.raises(NotFound):
            client.forget(**named, yes=True)
    assert len(texts(engine)) == 2 and engine.undo("a1").ok
