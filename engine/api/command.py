"""Marks a method as a command. Its signature is the one declaration that the CLI, RPC and tools follow."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, Literal, TypeVar, cast

from engine.declared import REQUIRED, Declared, unknown_name
from engine.errors import InputError
from engine.report import Result
from engine.text.unicode import storable

Group = Literal["Recall", "Sessions", "Markdown memory", "Maintenance", "Set-up"]
Method = TypeVar("Method", bound=Callable[..., Result])

COMMANDS: dict[str, "Command"] = {}


@dataclass(frozen=True)
class Command:
    name: str
    method: Callable[..., Result]
    group: Group
    examples: tuple[str, ...]
    arguments: tuple[str, ...]
    not_flags: tuple[str, ...]
    only: Literal["cli", "rpc"] | None
    ordered: bool

    @property
    def help(self) -> str:
        return inspect.getdoc(self.method) or ""

    @cached_property
    def parameters(self) -> dict[str, Declared]:
        _self, *declared = inspect.signature(self.method).parameters.values()
        return {
            p.name: Declared.from_annotation(
                p.name, p.annotation, REQUIRED if p.default is p.empty else p.default
            )
            for p in declared
        }

    def checked(self, arguments: Mapping[str, object]) -> dict[str, Any]:
        """Arguments from outside, converted to their declared types. A null is an argument left out."""
        if unknown := [name for name in arguments if name not in self.parameters]:
            raise InputError(unknown_name("parameter", unknown[0], list(self.parameters)))
        given = {name: value for name, value in arguments.items() if value is not None}
        for name, parameter in self.parameters.items():
            if parameter.default is REQUIRED and name not in given:
                raise InputError(f"{self.name} needs {name}")
        return {
            name: self.parameters[name].convert(storable(value) if isinstance(value, str) else value)
            for name, value in given.items()
        }


def command(
    group: Group,
    *examples: str,
    name: str | None = None,
    arguments: tuple[str, ...] = (),
    not_flags: tuple[str, ...] = (),
    only: Literal["cli", "rpc"] | None = None,
    guests: bool = False,
    ordered: bool = False,
) -> Callable[[Method], Method]:
    """
    name       if not the method's with dashes; two words make a subcommand
    arguments  the parameters that are positional on the command line
    not_flags  the parameters that the command line does not offer
    only       the one front end that offers it
    guests     callers other than the owner may run it, so it must apply `Engine.viewer` itself
    ordered    a short write, which `serve` runs in the order of arrival
    """

    def register(method: Method) -> Method:
        @wraps(method)
        def for_owner(engine: Any, *args: Any, **kwargs: Any) -> Result:
            engine.require_owner(kwargs.get("session_key"))
            return method(engine, *args, **kwargs)

        guarded = method if guests else cast(Method, for_owner)
        title = name or method.__name__.replace("_", "-")
        COMMANDS[title] = Command(title, guarded, group, examples, arguments, not_flags, only, ordered)
        return guarded

    return register
