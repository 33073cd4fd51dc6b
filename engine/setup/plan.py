"""A plan is a list of steps: shown by `--dry-run`, otherwise carried out whole or not at all.

Planning only reads, and leaves out whatever is already so. That makes every command idempotent.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from engine.common.files import write_atomically
from engine.common.progress import progress
from engine.common.report import Result
from engine.errors import EngineError


@dataclass(frozen=True)
class SetupStep:
    description: str
    apply: Callable[[], object]
    undo: Callable[[], object] | None = None

    @property
    def title(self) -> str:
        return self.description.partition("\n")[0]


def carry_out(plan: list[SetupStep]) -> None:
    done: list[SetupStep] = []
    try:
        for number, step in enumerate(plan):
            with progress(step.title, len(plan)) as advance:
                advance(number)
                step.apply()
            done.append(step)
    except (EngineError, OSError) as error:
        failed = plan[len(done)].title
        raise EngineError("\n".join([f"could not {failed}: {error}", *_roll_back(done)])) from error
    except KeyboardInterrupt:
        _roll_back(done)
        raise


def _roll_back(done: list[SetupStep]) -> list[str]:
    """Undo what can be undone, and say how that went."""
    kept = []
    for step in reversed(done):
        try:
            if step.undo:
                step.undo()
        except (EngineError, OSError) as error:
            kept.append(f"Could not take back '{step.description}': {error}")
    undone = any(step.undo for step in done)
    return kept or (["The earlier changes were rolled back."] if undone else [])


def as_one(steps: list[SetupStep], description: str) -> list[SetupStep]:
    """Small steps that read better as one line of the plan."""

    def apply() -> None:
        for step in steps:
            step.apply()

    return [SetupStep(description, apply, partial(_roll_back, steps))] if steps else []


def set_file(path: Path, content: bytes | None, description: str) -> list[SetupStep]:
    """The step, if one is needed, that gives a file this content. None removes the file."""
    before = path.read_bytes() if path.is_file() else None
    if before == content:
        return []
    return [SetupStep(description, partial(_put, path, content), partial(_put, path, before))]


def set_aside(path: Path, what: str) -> list[SetupStep]:
    """Switch off someone else's file without losing it."""
    if not path.is_file():
        return []
    aside = path.with_name(f"{path.name}.disabled")
    description = f"disable {what} by renaming it to {aside}"
    return [SetupStep(description, partial(path.replace, aside), partial(aside.replace, path))]


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, content)


@dataclass
class SetupChanges(Result):
    dry_run: bool = False
    changes: list[str] = field(default_factory=list)

    def follow(self, plan: list[SetupStep]) -> None:
        if not self.dry_run:
            carry_out(plan)
        self.changes += [step.description for step in plan]
        self.details += [f"{'would' if self.dry_run else 'done:'} {step.description}" for step in plan]
