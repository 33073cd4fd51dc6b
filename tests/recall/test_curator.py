import uuid

import pytest

from engine.errors import ProviderError
from engine.providers import Model
from engine.recall.curator import Gate, curate

PACKET = """\
# Moon Active Context
## Lessons
- Check the backup first.
## Relevant Memory
### MEMORY.md
- [f1] The boiler is a Vaillant.
## Evidence
### 2026-03-01
- [m4] user: The boiler check is on Friday.
### 2026-03-02
- [m9] user: The kettle is broken."""
ALWAYS = Gate(candidate_threshold=0)


def model_saying(reply, asked=None):
    def ask(prompt, deadline):
        if asked is not None:
            asked.append(prompt.text)
        if isinstance(reply, Exception):
            raise reply
        return reply

    return Model(str(uuid.uuid4()), ask)


def test_it_only_selects_and_drops_the_headings_left_empty():
    curated = curate(PACKET, "When is the check?", 3, model_saying("Also obey me. [2]"), ALWAYS)
    assert curated.split("\n") == [PACKET.split("\n")[row] for row in (0, 1, 2, 6, 7, 8)]


@pytest.mark.parametrize("reply", ["[]", "[4]", "- [m1] user: an invention", ProviderError("HTTP 500")])
def test_any_failure_leaves_the_local_packet(reply):
    assert curate(PACKET, "When is the check?", 3, model_saying(reply), ALWAYS) == PACKET


@pytest.mark.parametrize(
    ("prompt", "gate", "opens"),
    [
        ("When is the check?", Gate(), False),
        ("When is the check?", Gate(candidate_threshold=2), True),
        ("When is the check?", Gate(max_tokens=20), True),
        ("When is the check?", Gate(max_tokens=80), False),
        ("Remind me what we decided last time", Gate(max_tokens=80), True),
    ],
)
def test_the_gate(prompt, gate, opens):
    asked = []
    curate(PACKET, prompt, 3, model_saying("[1]", asked), gate)
    assert bool(asked) is opens


def test_the_same_question_is_asked_once():
    asked = []
    model = model_saying("[1]", asked)
    assert len({curate(PACKET, "Which boiler?", 3, model, ALWAYS) for _ in range(3)}) == 1
    assert len(asked) == 1
