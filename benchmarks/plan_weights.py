"""Fits the weights that link remarks to plans, on the development lives: `python -m benchmarks.plan_weights`.

Run it after a change to the signs, or to the classifier's examples of plans.
"""

import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.embeddings import cached_vectors
from benchmarks.plans import Label, Life, agenda_of, lives, recorded
from engine import Engine
from engine.learn.plans import linking
from engine.learn.plans.linking import EFFECTS, NEW, Case, OpenPlan, Reading, possible_effects

READINGS = (NEW, *EFFECTS)
# The signs that may speak for each reading, or -against it. Left free, the fit learns the lives by heart.
WEIGHED = {
    NEW: "plan plan_in_a_clause plan_around moved -ended -theirs -maybe -asks -now -remark -habit day_ahead "
    "anything_ahead -today time -undated_event short",
    "repeated": "plan plan_in_a_clause cosine same_passage",
    "moved": "moved moved_in_a_clause moved_around plan -theirs -maybe another_day a_little_later "
    "of_an_event -event_over",
    "cancelled": "cancelled cancelled_in_a_clause cancelled_around ended -plan -theirs -maybe -now -asks "
    "-another_day of_an_event -event_over",
    "done": "done done_in_a_clause done_around ended -plan -theirs -maybe -now -asks -remark -day_ahead "
    "-event_ahead",
    "any effect": "cosine cosine_around shared_words a_shared_word cosine_if_vague just_said "
    "just_said_and_vague its_day due_about_now",
}
RIDGE, SHARED_RIDGE = 1.0, 0.3  # what all effects have in common is learned from more cases
STEPS, RATE = 300, 0.08
MOST_REPEATS = 10


class Lesson(NamedTuple):
    case: Case
    right: list[Reading]  # any of them


def lessons_of(life: Life, engine: Engine) -> list[Lesson]:
    """Links the life as its labels say. Of a message's remarks, the most telling one bears each label."""
    cases: list[Case] = []
    with patch.object(linking, "choose", lambda case: cases.append(case) or (None, None)):
        agenda_of(engine)
    bearers: dict[str, Label] = {}
    for line in life.lines:
        for label in line.labels:
            sign = label.effect if label.effect in EFFECTS else "plan"
            its = [case for case in cases if case.text in line.text and case.text not in bearers]
            its.sort(key=lambda case: case.signs[sign] + 4 * bool(label.day and case.signs["anything_ahead"]))
            bearers |= {case.text: label for case in its[-1:]}
    lessons = []

    def teach(case: Case) -> Reading:
        lessons.append(Lesson(case, _right(case, life, bearers)))
        return lessons[-1].right[0]

    with patch.object(linking, "choose", teach):
        relink(engine)
    return lessons


def relink(engine: Engine) -> None:
    engine.store.connection.execute("UPDATE plan_remarks SET is_linked = 0")
    linking.link_remarks(engine.store, lambda: False)


def _right(case: Case, life: Life, bearers: dict[str, Label]) -> list[Reading]:
    def name_of(plan: OpenPlan) -> str | None:
        return next((bearers[text].plan for text in plan.words.split("\n") if text in bearers), None)

    if not (label := bearers.get(case.text)):
        labels = [label for line in life.lines if case.text in line.text for label in line.labels]
        its = [(label, plan) for label in labels for plan, _ in case.plans if label.plan == name_of(plan)]
        return [(None, None), *((each, plan) for label, plan in its for each in ("repeated", label.effect))]
    plan = next((plan for plan, _ in case.plans if name_of(plan) == label.plan), None)
    if not label.effect or (not plan and label.effect in ("moved", "again")):
        return [(NEW, None)]
    return [("repeated" if label.effect == "again" else label.effect, plan)] if plan else [(None, None)]


def fit(lessons: list[Lesson]) -> dict[str, dict[str, float]]:
    """Makes the right readings likely, by Adam's method. To say nothing has log-odds of 0."""
    seen = Counter[str]()  # the same small news is in many lives
    lessons = [
        each for each in lessons if seen.update([each.case.text]) or seen[each.case.text] <= MOST_REPEATS
    ]
    rows = [
        (number, READINGS.index(reading), signs, (reading, plan) in right)
        for number, (case, right) in enumerate(lessons)
        for reading, plan, signs in [
            (NEW, None, case.signs),
            *((effect, plan, signs) for plan, signs in case.plans for effect in possible_effects(signs)),
        ]
    ]
    names = sorted({name for _, _, signs, _ in rows for name in signs})
    lesson, reading, is_right = (np.array([row[column] for row in rows]) for column in (0, 1, 3))
    signs = np.array([[row[2].get(name, 0) for name in names] for row in rows], np.float32)
    uses = np.column_stack([np.eye(len(READINGS))[reading], reading > 0]).astype(np.float32)
    may_say_nothing = np.array([(None, None) in right for _, right in lessons])
    lowest, highest = (
        np.array(
            [
                [limit * (mark + name in f"{each} {mark}bias".split()) for each in WEIGHED.values()]
                for name in names
            ]
        )
        for mark, limit in (("-", -50), ("", 50))
    )
    ridge = np.outer([name != "bias" for name in names], [RIDGE] * len(READINGS) + [SHARED_RIDGE])
    centre = signs[is_right].mean(axis=0) * ridge.any(axis=1)  # from which the steps converge far sooner
    signs -= centre
    weights, mean, spread = np.zeros((3, *ridge.shape), np.float32)
    for step in range(STEPS):
        odds = np.exp((signs @ weights * uses).sum(axis=1), dtype=np.float64)
        every, right = 1 + np.bincount(lesson, odds), may_say_nothing + np.bincount(lesson, odds * is_right)
        error = np.where(right[lesson], odds / every[lesson] - odds * is_right / (right[lesson] + 1e-30), 0)
        gradient = signs.T @ (uses * error[:, None].astype(np.float32)) + ridge * weights
        mean += 0.1 * (gradient - mean)
        spread += max(0.02, 1 / (step + 1)) * (gradient**2 - spread)
        weights -= RATE * min(1, 4 * (1 - step / STEPS)) * mean / (np.sqrt(spread) + 1e-6)
        np.clip(weights, lowest, highest, out=weights)
    weights[names.index("bias")] -= centre @ weights
    weights[:, 1:-1] += weights[:, -1:]
    return {
        reading: {name: round(float(each), 2) for name, each in zip(names, column, strict=True) if each}
        for reading, column in zip(READINGS, weights.T, strict=False)
    }


def main() -> None:
    weights = {}
    (cache := Path(__file__).with_name(".cache")).mkdir(exist_ok=True)
    with cached_vectors(cache):
        for name, mode in (("by_meaning", "auto"), ("by_wording", "off")):
            lessons = []
            for life in lives("development"):
                with recorded(life, mode) as engine:
                    lessons += lessons_of(life, engine)
            weights[name] = fit(lessons)
    linking.WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
