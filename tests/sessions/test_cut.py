"""A cut never parts a tool call from its result, at any budget."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.chats.compaction.cut import Budget, WindowMessage, choose_cut, first_kept
from engine.settings import ContextSettings

# A step is how many tools are called at once, whether the run is aborted before they answer,
# and whether the user breaks in while they work.
steps = st.tuples(st.integers(1, 3), st.booleans(), st.booleans())
turns = st.lists(st.lists(steps, max_size=3), min_size=1, max_size=5)


def transcript(turns):
    """(role, call ids) for each message. Ids repeat from step to step, as some models' do."""
    messages = []
    for turn in turns:
        messages.append(("user", []))
        for parallel, aborted, interrupted in turn:
            calls = [f"call_{number}" for number in range(parallel)]
            messages.append(("assistant", calls))
            if aborted:
                break
            messages += [("user" if interrupted else "custom", [])]
            messages += [("toolResult", [call]) for call in reversed(calls)]
        else:
            messages.append(("assistant", []))
    return messages


def orphaned_results(messages):
    awaited, orphans = set(), []
    for role, calls in messages:
        if role == "assistant":
            awaited = set(calls)
        elif role == "toolResult" and calls[0] not in awaited:
            orphans += calls
    return orphans


@settings(derandomize=True, max_examples=60, deadline=None)
@given(turns, st.sampled_from([1, 3]), st.data())
def test_every_budget_keeps_whole_turns_and_fits(turns, per_millisecond, data):
    messages = transcript(turns)
    window = [
        WindowMessage(role, 1000 + index // per_millisecond, data.draw(st.integers(1, 9)))
        for index, (role, _) in enumerate(messages)
    ]
    for budget in range(sum(message.tokens for message in window) + 1):
        kept = first_kept(window, choose_cut(window, budget, budget))
        assert not orphaned_results(messages[kept:])
        assert kept == len(window) or messages[kept][0] == "user"
        assert sum(message.tokens for message in window[kept:]) <= budget


@settings(derandomize=True, max_examples=60, deadline=None)
@given(turns)
def test_a_cut_whose_message_is_gone_still_parts_no_pair(turns):
    messages = transcript(turns)
    window = [WindowMessage(role, 2 * index, 1) for index, (role, _) in enumerate(messages)]
    for cut_at in range(2 * len(window)):
        assert not orphaned_results(messages[first_kept(window, cut_at) :])


def window_of(*messages):
    return [WindowMessage(role, timestamp, 10) for role, timestamp in messages]


def test_the_last_turn_may_run_over_what_is_kept():
    window = window_of(("user", 1), ("assistant", 2), ("user", 3), ("assistant", 4))
    assert choose_cut(window, keep=5, most=20) == 3
    assert choose_cut(window, keep=5, most=19) == 5


def test_a_message_sent_during_the_turn_before_is_kept_with_its_own_turn():
    window = window_of(("user", 1), ("assistant", 5), ("user", 3), ("assistant", 8))
    assert first_kept(window, 3) == 2
    assert first_kept(window, 6) == 2


@pytest.mark.parametrize(
    ("used", "force", "reason"),
    [
        (None, False, "no-pressure-snapshot"),
        (31_999, False, "below-trigger"),
        (32_000, False, "trigger-used-tokens>=32000"),
        (57_600, False, "emergency-used-tokens>=57600"),
        (0, True, "forced"),
    ],
)
def test_pressure_is_against_the_models_window_if_that_is_smaller(used, force, reason):
    assert Budget.of(ContextSettings(), 64_000).pressure(used, force) == reason


def test_a_larger_window_counts_only_when_inherited():
    assert Budget.of(ContextSettings(), 1_000_000).window == 200_000
    assert Budget.of(ContextSettings(window_mode="inherit"), 1_000_000).window == 1_000_000


@pytest.mark.parametrize("window", [4_000, 32_000, 200_000])
def test_a_compaction_leaves_room_to_grow(window):
    budget = Budget.of(ContextSettings(), window)
    assert budget.summary + budget.kept <= budget.trigger * 0.7
