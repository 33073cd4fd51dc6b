"""`Engine`: the commands as a Python object."""

import copy
import inspect
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Self, get_args

from engine import errors
from engine.commands.registry import all_commands, command_named, invoke, method_names
from engine.common.report import Result
from engine.context import Caller, Context
from engine.forget.erase.journal import finish_on_opening
from engine.runtime import Runtime
from engine.settings import Settings
from engine.store.database import Clock, Store


class Engine(AbstractContextManager["Engine"]):
    """The memory in one home, with a method for each command. Use it in a `with` block, or call `close`."""

    def __init__(
        self,
        home: Path | str | None = None,
        *,
        workspace: Path | str | None = None,
        agent: str = "main",
        environ: Mapping[str, str] | None = None,
        clock: Clock = time.time,
    ) -> None:
        self.runtime = Runtime(Settings.load(home, environ), clock, on_opening=finish_on_opening)
        self.caller = Caller(agent, Path(workspace) if workspace else None)

    def __exit__(self, *_error: object) -> None:
        self.close()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """Gives a command as a method, loading it on first use."""
        if name not in method_names():
            raise AttributeError(f"Engine has no command {name!r}")
        command = command_named(name)

        def method(*args: object, **kwargs: object) -> Result:
            given = inspect.signature(command.function).bind_partial(self.context, *args).arguments
            return invoke(given.pop("context"), command, dict(**given, **kwargs))

        method.__doc__ = command.help
        return method

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *method_names()]

    def close(self) -> None:
        self.runtime.close()

    def as_caller(self, **fields: Any) -> Self:
        """Gives the same memory as someone else sees it. Takes `Caller`'s fields."""
        engine = copy.copy(self)
        engine.caller = self.context.as_caller(**fields).caller
        return engine

    def run(self, name: str, arguments: Mapping[str, object]) -> Result:
        """Runs a command by its name."""
        return invoke(self.context, command_named(name), arguments)

    @property
    def context(self) -> Context:
        return Context(self.runtime, self.caller)

    @property
    def settings(self) -> Settings:
        return self.runtime.settings

    @property
    def store(self) -> Store:
        return self.runtime.store

    @property
    def workspace(self) -> Path:
        return self.context.workspace


def public_class(name: str) -> type | None:
    """Finds `Engine`, an error, or the class of a command's result."""
    known = {"Engine": Engine, "Result": Result, **vars(errors)}
    if name not in known:
        results = (inspect.signature(command.function).return_annotation for command in all_commands())
        known = {kind.__name__: kind for result in results for kind in get_args(result) or [result]}
    return known.get(name)
