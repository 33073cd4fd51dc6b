"""Values declared once, as `Annotated[type, "help"]`: command parameters and settings."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import date
from inspect import Parameter
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from engine.errors import InvalidArguments

Count = Annotated[int, msgspec.Meta(ge=0, le=10**12, description="a whole number, 0 or more")]
Positive = Annotated[int, msgspec.Meta(ge=1, le=10**12, description="a whole number, 1 or more")]
Ratio = Annotated[float, msgspec.Meta(gt=0, le=1, description="a number above 0 and at most 1")]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=10**6, description="a number of seconds")]

REQUIRED: Any = Parameter.empty
_PLACEHOLDERS = {bool: "true|false", int: "N", float: "N", Path: "PATH", date: "YYYY-MM-DD"}
_PLAIN = {
    date: "a date such as 2026-03-04",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Path: "a path",
    tuple[str, ...]: "a list of texts",
}


@dataclass(frozen=True)
class Declared:
    name: str
    type: Any
    help: str
    default: Any = REQUIRED

    @classmethod
    def from_annotation(cls, name: str, annotation: Any, default: Any) -> "Declared":
        base, *constraints, help_text = get_args(annotation)
        return cls(name, Annotated[base, *constraints] if constraints else base, help_text, default)

    @property
    def present_type(self) -> Any:
        """The type of a value that is given, as opposed to left out."""
        if get_origin(self.type) in (Union, UnionType):
            return next(member for member in get_args(self.type) if member is not NoneType)
        return self.type

    @property
    def plain_type(self) -> Any:
        """`present_type` without its constraints."""
        kind = self.present_type
        return get_args(kind)[0] if get_origin(kind) is Annotated else kind

    @property
    def allowed(self) -> str:
        kind = self.present_type
        if get_origin(kind) is Literal:
            return "one of " + ", ".join(get_args(kind))
        if get_origin(kind) is Annotated:
            return str(get_args(kind)[1].description)
        return _PLAIN.get(kind, "")

    @property
    def is_switch(self) -> bool:
        return self.plain_type is bool and self.default is False

    @property
    def is_list(self) -> bool:
        return get_origin(self.plain_type) is list

    @property
    def placeholder(self) -> str:
        """What stands for a value in help."""
        kind = self.plain_type
        if get_origin(kind) is Literal:
            return "|".join(get_args(kind))
        return _PLACEHOLDERS.get(get_args(kind)[0] if self.is_list else kind, "TEXT")

    def convert(self, value: object) -> Any:
        if get_origin(kind := self.present_type) is Literal and isinstance(value, str):
            value = {choice.lower(): choice for choice in get_args(kind)}.get(value.strip().lower(), value)
        try:
            return msgspec.convert(value, self.type, strict=False, dec_hook=lambda _, p: Path(p).expanduser())
        except msgspec.ValidationError as error:
            problem = f"must be {self.allowed}, not {value!r:.60}" if self.allowed else f"is invalid: {error}"
            raise InvalidArguments(f"{self.name} {problem}") from None


def declared_in(kind: type) -> dict[str, Declared]:
    return {each.name: Declared.from_annotation(each.name, each.type, each.default) for each in fields(kind)}


def converted(declared: Mapping[str, Declared], given: Mapping[str, object], kind: str) -> dict[str, Any]:
    """Gives each value its declared type. A null is a value left out."""
    require_known(kind, given, declared)
    return {name: declared[name].convert(value) for name, value in given.items() if value is not None}


def flag_of(parameter: str) -> str:
    return "--" + parameter.rstrip("_").replace("_", "-")


def require_known(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    """Refuses a misspelt name, and suggests the likeliest one meant."""
    if unknown := [name for name in names if name not in known]:
        from difflib import get_close_matches

        guess = "".join(f" Did you mean {match}?" for match in get_close_matches(unknown[0], known, n=1))
        allowed = ", ".join(known) or "none"
        raise InvalidArguments(f"unknown {kind} {unknown[0]!r:.60}.{guess} Allowed: {allowed}")
