"""An unknown ref, a forgotten one and a typo are told apart, to the owner alone."""

import pytest

from engine import InputError
from tests.support import GROUP, GUEST, chat


def refusal(engine, ref):
    with pytest.raises(InputError) as refused:
        engine.expand(ref)
    return str(refused.value)


def test_only_the_owner_learns_why_a_ref_leads_nowhere(engine):
    chat(engine, "The safe opens with 66-20-93.")
    chat(engine, "Our next book is The Leopard.", session="club", key=GROUP, sender=GUEST)
    engine.forget(engine.remember("The spare key is under the pot").ref, yes=True)
    engine.forget("m1", yes=True)

    assert [refusal(engine, ref) for ref in ("m1", "f1")] == ["m1 was forgotten", "f1 was forgotten"]
    assert "--all-chats" in refusal(engine, "m2")
    assert "there is no m99" in refusal(engine, "m99") and "there is no f9" in refusal(engine, "f9")
    assert "neither a ref" in refusal(engine, "n12")
    guest = engine.as_caller(session_key=GROUP)
    assert len({refusal(guest, ref).removeprefix(ref) for ref in ("m1", "f1", "m99")}) == 1
