"""Is all well, and what is in force?"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from engine.commands import DryRun
from engine.commands.registry import command
from engine.commands.setup import Installed, install
from engine.common.findings import Finding
from engine.common.report import Result, Table
from engine.context import Context
from engine.setup.changes import SetupChanges
from engine.setup.checks import settings_view
from engine.setup.checks.checkup import Checkup
from engine.setup.checks.overview import Overview
from engine.setup.checks.settings_view import keys
from engine.setup.openclaw.install import is_index_only, plan_fresh_database
from engine.version import VERSION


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


@dataclass(kw_only=True)
class Status(Checked):
    version: str
    home: Path
    overview: Overview
    keys: dict[str, str]  # masked

    def show(self) -> list[str | Table]:
        return [*self.details, *self.overview.tables()]


@command("Upkeep", "status")
def status(context: Context) -> Status:
    """Show what is stored, how full the windows are, and packet sizes and latency."""
    home = context.settings.home
    findings, overview = checkup(context).status()
    status = Status(version=VERSION, home=home, overview=overview, keys=keys(context.settings))
    status.details += [f"moon-engine {VERSION} in {home}", *overview.lines()]
    status.details += [f"key: {name}={masked}" for name, masked in status.keys.items()]
    status.add(findings)
    return status


@command("Upkeep", "health --json")
def health(context: Context) -> Checked:
    """Run the quick checks, for a monitor. A backlog or a stopped gateway is no failure."""
    checked = Checked()
    checked.add(checkup(context).health())
    return checked


def checkup(context: Context) -> Checkup:
    return Checkup(context.settings, context.host_config.reloaded(), lambda: context.store)


@command("Upkeep", "verify --strict")
def verify(
    context: Context,
    *,
    strict: Annotated[bool, "Fail on warnings too, such as loose permissions."] = False,
    verbose: Annotated[bool, "List the checks that pass as well."] = False,
) -> Checked:
    """Check everything, including a turn recorded and recalled through the plugin."""
    checked = Checked()
    checked.add(checkup(context).verify(), strict=strict, verbose=verbose)
    passed = sum(finding.level == "ok" for finding in checked.findings)
    checked.details.append(f"checks passed: {passed}, failed: {len(checked.issues)}")
    return checked


@dataclass
class Configuration(Result):
    paths: dict[str, Path]
    retired: dict[str, str]
    values: dict[str, object] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)  # keys are masked

    def show(self) -> Iterator[str | Table]:
        yield from self.details
        if self.values:
            yield Table(("setting", "value"), list(self.values.items()))
            yield Table(("variable", "value"), list(self.variables.items()))


@command("Upkeep", "config --show")
def config(
    context: Context, *, show: Annotated[bool, "List every value in force, with keys masked."] = False
) -> Configuration:
    """Check the settings, and say where they come from and which are no longer needed."""
    settings = context.settings
    paths = {
        "home": settings.home,
        "settings": settings.config_path,
        "environment": settings.home / ".env",
        "database": settings.database,
        "openclaw": context.host_config.path,
    }
    result = Configuration(paths, dict(settings.retired))
    result.details += [
        f"{name}: {path}{'' if path.exists() else ' (absent)'}" for name, path in paths.items()
    ]
    result.details += [f"no longer needed: {name} ({why})" for name, why in settings.retired.items()]
    if show:
        result.values, result.variables = (
            settings_view.values(settings),
            settings_view.variables(settings),
        )
    return result


@command("Upkeep", "repair", only="cli")
def repair(
    context: Context,
    *,
    force: Annotated[bool, "Also reinstall the plugin, and replace a damaged memory.db."] = False,
    dry_run: DryRun = False,
) -> Installed:
    """Put right what `verify` finds: wiring, permissions, and turns that were missed."""
    context.runtime.close()
    first = SetupChanges(dry_run)
    first.follow(plan_fresh_database(context.settings.database) if force else [])
    index_only = is_index_only(context.settings, context.host_config.reloaded())
    result = install(context, force=force, index_only=index_only, dry_run=dry_run)
    return replace(result, changes=first.changes + result.changes, details=first.details + result.details)
