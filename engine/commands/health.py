from dataclasses import dataclass, field

from engine.context import Context
from engine.host.checkup import Checkup
from engine.host.findings import Finding
from engine.registry import command
from engine.report import Result


@dataclass
class Checked(Result):
    findings: list[Finding] = field(default_factory=list)

    def add(self, findings: list[Finding], *, strict: bool = False, verbose: bool = True) -> None:
        self.findings += findings
        for finding in findings:
            if finding.level == "failure" or (strict and finding.level == "warning"):
                self.issues.append(str(finding))
            elif verbose or finding.level != "ok":
                self.details.append(str(finding))


@command("Set-up", "health --json")
def health(context: Context) -> Checked:
    """Run the quick checks, for a monitor. A backlog or a stopped gateway is no failure."""
    checked = Checked()
    checked.add(checkup(context).health())
    return checked


def checkup(context: Context) -> Checkup:
    return Checkup(context.settings, context.host_config.reloaded(), lambda: context.store)
