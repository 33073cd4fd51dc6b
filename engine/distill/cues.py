"""The kinds of fact that synthesis writes."""

from enum import StrEnum


class FactKind(StrEnum):
    LESSON = "lesson"
    DECISION = "decision"
    PREFERENCE = "preference"
