"""One run of the program: its global flags, its engine, and how it ends."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import typer

from engine.api import Engine
from engine.common.report import Result
from engine.errors import EngineError, InputError
from engine.frontends.terminal.render import render

EXIT_OK, EXIT_RUNTIME_ERROR, EXIT_NOT_OK = 0, 1, 2


@dataclass
class Invocation:
    json: bool = False
    workspace: Path | None = None
    agent: str = "main"
    allow_out_of_bounds: bool = False

    @contextmanager
    def engine(self, command: str) -> Iterator[Engine]:
        """A failure inside becomes the command's report, never a traceback."""
        try:
            with Engine(workspace=self.workspace, agent=self.agent) as engine:
                yield engine.as_caller(allow_out_of_bounds=self.allow_out_of_bounds)
        except InputError as error:
            self.finish(command, Result(issues=[str(error)]))
        except BrokenPipeError:
            raise  # the reader has had enough, which typer takes quietly
        except (EngineError, OSError) as error:
            self.finish(command, Result(issues=[str(error)]), EXIT_RUNTIME_ERROR)

    def finish(self, command: str, result: Result, failure: int = EXIT_NOT_OK) -> NoReturn:
        if self.json:
            typer.echo(json.dumps(result.report(command)))
        else:
            render(result)
        raise typer.Exit(EXIT_OK if result.ok else failure)
