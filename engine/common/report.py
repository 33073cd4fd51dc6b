"""What a command returns and a check finds, and the report that every front end makes of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal, TypeVar, dataclass_transform

import msgspec

REPAIR = "engine repair"

# A note is worth knowing but needs nothing. A warning fails only `verify --strict`.
Level = Literal["ok", "note", "warning", "failure"]
Item = TypeVar("Item")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def page_of(items: Iterable[Item], page: int, size: int) -> tuple[list[Item], bool]:
    """Gives a page's items, and whether more follow. It reads no further than it must."""
    start = min((page - 1) * size, 1 << 62)
    found = list(islice(items, start, start + size + 1))
    return found[:size], len(found) > size


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    title: str = ""
    if_empty: str = ""  # what is said in place of a table with no rows
    footer: str = ""


@dataclass_transform(field_specifiers=(field,))
class _Fields:
    def __init_subclass__(cls, kw_only: bool = False) -> None:
        dataclass(cls, kw_only=kw_only)


class Result(_Fields, kw_only=True):
    """Each subclass is a dataclass, whose own fields become the report's `data`.

    Only failures are issues. A skip, a fallback or a backlog is a detail.
    """

    details: list[str] = field(default_factory=list)
    issues: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.issues

    def add(self, part: "Result") -> None:
        self.details += part.details
        self.issues += part.issues

    def show(self) -> Iterable[str | Table]:
        """The result as a person reads it. Issues are printed after this."""
        return self.details

    def report(self, command: str) -> dict[str, Any]:
        data = msgspec.to_builtins(self, enc_hook=str)
        details, issues = data.pop("details"), data.pop("issues")
        return {"command": command, "ok": self.ok, "details": details, "issues": issues, "data": data}


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    message: str
    fix: str | None = None  # a command

    def __str__(self) -> str:
        remedy = "If you wish" if self.level == "note" else "Fix"
        return f"{self.check}: {self.message}" + (f". {remedy}: `{self.fix}`" if self.fix else "")
