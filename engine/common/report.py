"""What a command returns, and the report that every front end makes of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    title: str = ""


@dataclass(kw_only=True)
class Result:
    """Subclasses add the typed fields that become the report's `data`.

    Only failures are issues. A skip, a fallback or a backlog is a detail.
    """

    details: list[str] = field(default_factory=list)
    issues: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.issues

    def show(self) -> Iterable[str | Table]:
        """The result as a person reads it. Issues are printed after this."""
        return self.details

    def report(self, command: str) -> dict[str, Any]:
        data = msgspec.to_builtins(self, enc_hook=str)
        details, issues = data.pop("details"), data.pop("issues")
        return {"command": command, "ok": self.ok, "details": details, "issues": issues, "data": data}
