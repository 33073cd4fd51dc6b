"""What a check has to say."""

from dataclasses import dataclass
from typing import Literal

REPAIR = "engine repair"

# A note is worth knowing but needs nothing. A warning fails only `verify --strict`.
Level = Literal["ok", "note", "warning", "failure"]


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    message: str
    fix: str | None = None  # a command

    def __str__(self) -> str:
        remedy = "If you wish" if self.level == "note" else "Fix"
        return f"{self.check}: {self.message}" + (f". {remedy}: `{self.fix}`" if self.fix else "")
