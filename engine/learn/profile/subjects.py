"""What a lasting statement can be about, in the order in which a profile shows it."""

from enum import StrEnum
from typing import NamedTuple


class Subject(StrEnum):
    IDENTITY = "identity"
    PEOPLE = "people"
    HOME = "home"
    WORK = "work"
    HEALTH = "health"
    THINGS = "things"
    ROUTINE = "routine"
    PREFERENCE = "preference"
    ORDER = "order"
    DECISION = "decision"
    LESSON = "lesson"

    @property
    def heading(self) -> str:
        return _HEADINGS[self]


_HEADINGS = {
    Subject.IDENTITY: "Identity",
    Subject.PEOPLE: "People and pets",
    Subject.HOME: "Places",
    Subject.WORK: "Work and study",
    Subject.HEALTH: "Health and diet",
    Subject.THINGS: "Belongings and tools",
    Subject.ROUTINE: "Habits and hobbies",
    Subject.PREFERENCE: "Preferences",
    Subject.ORDER: "Standing orders",
    Subject.DECISION: "Decisions",
    Subject.LESSON: "Lessons",
}


class LastingStatement(NamedTuple):
    text: str
    subject: Subject
