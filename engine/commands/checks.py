"""Is all well, and what is in force?"""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated

from engine.commands import DryRun
from engine.commands.registry import command
from engine.commands.setup import Installed, install
from engine.common.findings import Finding
from engine.common.report import Result, Table
from engine.context import Context
from engine.settings import SECTIONS, Settings
from engine.setup.backup.bundle import SECRET_NAME
from engine.setup.checks import run_checks
from engine.setup.openclaw.install import is_index_only
from engine.setup.overview import Overview
from engine.setup.plan import SetupStep
from engine.store.backups import damage, start_afresh
from engine.store.migrations import is_lost
from engine.text.redact import redact
from engine.version import VERSION

_OUR_VARIABLE = re.compile(
    r"(?:MOON|OPENCLAW|OPENAI|ANTHROPIC|GEMINI|GOOGLE_API|DEEPSEEK|AI|LLM|CODEX|HF|QMD)_"
)
_SHORTEST_HINTED = 20  # the end of a shorter secret would give too much of it away


@dataclass(kw_only=True)
class Checked(Result):
    findings: list[Finding]

    def listed(self, *, fails: tuple[str, ...] = ("failure",), verbose: bool = True) -> None:
        """Makes issues of the findings whose level `fails`, and details of the rest."""
        for finding in self.findings:
            if finding.level in fails:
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
    """Show what is stored, what is connected, and whether all is well."""
    home, findings = context.settings.home, run_checks(context)
    is_readable = all(finding.check != "database" for finding in findings)
    overview = Overview.of(context) if is_readable else Overview()
    keys = {name: value for name, value in _variables(context.settings).items() if SECRET_NAME.search(name)}
    result = Status(findings=findings, version=VERSION, home=home, overview=overview, keys=keys)
    result.details += [f"moon-engine {VERSION} in {home}", *(overview.lines() if is_readable else [])]
    result.details += [f"key: {name}={masked}" for name, masked in keys.items()]
    result.listed()
    return result


@command("Upkeep", "health --json")
def health(context: Context) -> Checked:
    """Run the quick checks, for a monitor. A backlog or a stopped engine is no failure."""
    result = Checked(findings=run_checks(context, scan="quick_check"))
    result.listed()
    return result


@command("Upkeep", "verify --strict")
def verify(
    context: Context,
    *,
    strict: Annotated[bool, "Fail on warnings too, such as loose permissions."] = False,
    verbose: Annotated[bool, "List the checks that pass as well."] = False,
) -> Checked:
    """Check everything: the whole file, and each agent that is connected."""
    result = Checked(findings=run_checks(context, scan="integrity_check", live=True))
    result.listed(fails=("failure", "warning") if strict else ("failure",), verbose=verbose)
    passed = sum(finding.level == "ok" for finding in result.findings)
    result.details.append(f"checks passed: {passed}, failed: {len(result.issues)}")
    return result


@dataclass(kw_only=True)
class Configuration(Checked):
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
    settings, host = context.settings, context.host_config
    paths = {
        "home": settings.home,
        "settings": settings.config_path,
        "environment": settings.home / ".env",
        "database": settings.database,
        **({"openclaw": host.path} if host.exists else {}),
    }
    result = Configuration(findings=run_checks(context), paths=paths, retired=dict(settings.retired))
    result.details += [f"{name}: {at}{'' if at.exists() else ' (absent)'}" for name, at in paths.items()]
    result.listed(fails=(), verbose=False)
    if show:
        result.variables = _variables(settings)
        for section in SECTIONS:
            result.values |= {
                f"{section}.{key}": to for key, to in asdict(getattr(settings, section)).items()
            }
    return result


def _variables(settings: Settings) -> dict[str, str]:
    shown = {}
    for name in sorted(filter(_OUR_VARIABLE.match, settings.env)):
        value = settings.env[name]
        hint = value[-4:] if len(value) >= _SHORTEST_HINTED else ""
        shown[name] = f"****{hint}" if SECRET_NAME.search(name) else redact(value)
    return shown


@dataclass(kw_only=True)
class Repaired(Installed, Checked):
    """Its findings are those that remain."""


@command("Upkeep", "repair", only="cli")
def repair(
    context: Context,
    *,
    force: Annotated[bool, "Also reinstall the plugin, and start a damaged or lost memory.db anew."] = False,
    dry_run: DryRun = False,
) -> Repaired:
    """Put right what `verify` finds: wiring, permissions, and turns that were missed."""
    context.runtime.close()
    result, database = Repaired(dry_run, findings=[]), context.settings.database
    if force and (is_lost(database) or (database.exists() and damage(database))):
        description = f"start a new {database}, and set aside what is left of the old one"
        result.follow([SetupStep(description, lambda: start_afresh(database))])
    index_only = is_index_only(context.settings, context.host_config)
    installed = install(context, force=force, index_only=index_only, dry_run=dry_run)
    result.changes += installed.changes
    result.details += installed.details
    result.imported, result.findings = installed.imported, run_checks(context)
    result.listed(fails=(), verbose=False)
    return result
