"""The report of a command that changes the installation."""

from dataclasses import dataclass, field

from engine.common.report import Result
from engine.setup.plan import SetupStep, carry_out


@dataclass
class SetupChanges(Result):
    dry_run: bool = False
    changes: list[str] = field(default_factory=list)

    def follow(self, plan: list[SetupStep]) -> None:
        if not self.dry_run:
            carry_out(plan)
        self.changes += [step.description for step in plan]
        self.details += [f"{'would' if self.dry_run else 'done:'} {step.description}" for step in plan]
