"""The kinds of label that a credential may have."""

from enum import Enum

from engine.text.languages import Words


class LabelKind(Enum):
    PASSWORD = Words.PASSWORD_LABELS
    MAYBE_PASSWORD = Words.WEAK_PASSWORD_LABELS
    TOKEN = Words.TOKEN_LABELS
    MAYBE_TOKEN = Words.WEAK_TOKEN_LABELS
    PIN = Words.PIN_LABELS
    LOGIN = Words.LOGIN_LABELS
