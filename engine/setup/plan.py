"""A plan is a list of steps: shown by `--dry-run`, otherwise carried out whole or not at all.

Planning only reads, and leaves out whatever is already so. That makes every command idempotent.
"""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

from engine.common.files import write_atomically
from engine.common.progress import progress
from engine.common.report import Result
from engine.errors import EngineError
from engine.setup.programs import run


@dataclass(frozen=True)
class SetupStep:
    description: str
    apply: Callable[[], object]
    undo: Callable[[], object] | None = None


def _carry_out(plan: list[SetupStep]) -> None:
    for number, step in enumerate(plan):
        title = step.description.partition("\n")[0]
        try:
            with progress(title, len(plan)) as advance:
                advance(number)
                step.apply()
        except (EngineError, OSError) as error:
            outcome = _roll_back(plan[:number])
            raise EngineError("\n".join([f"could not {title}: {error}", *outcome])) from error
        except KeyboardInterrupt:
            _roll_back(plan[:number])
            raise


def _roll_back(done: list[SetupStep]) -> list[str]:
    """Undoes what can be undone, and says how that went."""
    undoing, kept = [(step, step.undo) for step in reversed(done) if step.undo], []
    for step, undo in undoing:
        try:
            undo()
        except (EngineError, OSError) as error:
            kept.append(f"Could not take back '{step.description}': {error}")
    return kept or (["The earlier changes were rolled back."] if undoing else [])


def run_program(command: list[str], env: Mapping[str, str]) -> SetupStep:
    return SetupStep(f"run `{shlex.join(command)}`", partial(run, command, env, timeout=3600))


def as_one(steps: list[SetupStep], description: str) -> list[SetupStep]:
    """Small steps that read better as one line of the plan."""
    whole = SetupStep(description, lambda: [step.apply() for step in steps], partial(_roll_back, steps))
    return [whole] if steps else []


def set_file(path: Path, content: bytes | None, description: str) -> list[SetupStep]:
    """The step, if one is needed, that gives a file this content. None removes the file."""
    before = path.read_bytes() if path.is_file() else None
    if before == content:
        return []
    return [SetupStep(description, partial(_put, path, content), partial(_put, path, before))]


def set_aside(path: Path, what: str) -> list[SetupStep]:
    """Switch off someone else's file without losing it."""
    aside = path.with_name(f"{path.name}.disabled")
    move, back = partial(path.replace, aside), partial(aside.replace, path)
    return [SetupStep(f"disable {what}, as {aside}", move, back)] if path.is_file() else []


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, content)


class SetupChanges(Result):
    dry_run: bool = False
    changes: list[str] = field(default_factory=list)

    def follow(self, plan: list[SetupStep]) -> Self:
        if not self.dry_run:
            _carry_out(plan)
        self.changes += [step.description for step in plan]
        self.details += [f"{'would' if self.dry_run else 'done:'} {step.description}" for step in plan]
        return self
