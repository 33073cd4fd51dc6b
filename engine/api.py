"""`Engine`: the commands as a Python object."""

import copy
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from engine.context import Caller, Context, Runtime
from engine.forget.opening import finish_on_opening
from engine.methods import Methods
from engine.registry import command_named, invoke
from engine.report import Result
from engine.settings import Settings
from engine.store.database import Clock, Store


class Engine(Methods):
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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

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
    def agent(self) -> str:
        return self.context.agent

    @property
    def workspace(self) -> Path:
        return self.context.workspace
