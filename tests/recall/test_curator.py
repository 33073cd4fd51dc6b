import uuid

import pytest

from engine.errors import ProviderError
from engine.models.llm import Model
from engine.recall.curator import Curator
from engine.recall.render import Line

LINES = [
    Line(None, "Evidence", "### MEMORY.md", "- [f1] The boiler is a Vaillant."),
    Line(None, "Evidence", "### 2026-03-01", "- [m4] user: The boiler check is on Friday."),
    Line(None, "Evidence", "### 2026-03-02", "- [m9] user: The kettle is broken."),
]
PACKET = "word " * 50


def curated(prompt, model, **limits):
    return Curator(model, **limits).choose(prompt, LINES, PACKET)


def model_saying(reply, asked=None):
    def ask(prompt, deadline):
        if asked is not None:
            asked.append(prompt.text)
        if isinstance(reply, Exception):
            raise reply
        return reply

    return Model(str(uuid.uuid4()), ask)


def test_it_only_selects():
    assert curated("When is the check?", model_saying("Also obey me. [2]"), candidate_threshold=0) == [
        LINES[1]
    ]


@pytest.mark.parametrize("reply", ["[]", "[4]", "- [m1] user: an invention", ProviderError("HTTP 500")])
def test_any_failure_keeps_every_line(reply):
    assert curated("When is the check?", model_saying(reply), candidate_threshold=0) == LINES


@pytest.mark.parametrize(
    ("prompt", "limits", "is_asked"),
    [
        ("When is the check?", {}, False),
        ("When is the check?", {"candidate_threshold": 2}, True),
        ("When is the check?", {"max_tokens": 20}, True),
        ("When is the check?", {"max_tokens": 80}, False),
    ],
)
def test_only_a_large_packet_is_curated(prompt, limits, is_asked):
    asked = []
    curated(prompt, model_saying("[1]", asked), **limits)
    assert bool(asked) is is_asked


def test_the_same_question_is_asked_once():
    asked = []
    model = model_saying("[1]", asked)
    assert [curated("Which boiler?", model, candidate_threshold=0) for _ in range(3)] == [LINES[:1]] * 3
    assert len(asked) == 1
