"""Is all well, and what is in force? Every command here shows the one list of checks.

A check judges the present state, so that its own fix clears a finding. None of them creates the database.
"""

import re
from collections.abc import Iterator
from dataclasses import asdict, field
from pathlib import Path
from typing import Annotated, Self

from engine.chats.withholding import keep_out_checks
from engine.commands.registry import DryRun, command
from engine.commands.setup import Installed, install
from engine.common.report import Finding, Result, Table
from engine.context import Context
from engine.errors import StoreError
from engine.folders.attached import folder_checks
from engine.frontends.spool import deliver_spool, spool_checks
from engine.maintenance.runner import maintenance_checks
from engine.settings import SECTIONS, Settings
from engine.setup import checks as home
from engine.setup.backup.bundle import SECRET_NAME
from engine.setup.openclaw import checks as openclaw
from engine.setup.openclaw.wiring import Receipt, our_plugin
from engine.setup.overview import Overview
from engine.setup.plan import SetupStep
from engine.store.backups import start_afresh
from engine.store.connection import Check, damage
from engine.store.migrations import is_lost
from engine.text.redact import redact
from engine.version import VERSION

_OURS = re.compile(r"(?:MOON|OPENCLAW|OPENAI|ANTHROPIC|GEMINI|GOOGLE_API|DEEPSEEK|AI|LLM|CODEX|HF|QMD)_")
_SHORTEST_HINTED = 20  # the end of a shorter secret would give too much of it away

_OF_FILES = (openclaw.wiring_checks, home.hook_checks, home.home_checks, spool_checks)
_OF_THE_DATABASE = (
    home.search_checks,
    maintenance_checks,
    keep_out_checks,
    home.event_checks,
    home.workspace_checks,
    folder_checks,
    openclaw.bypass_checks,
)
_FOR_VERIFY = (openclaw.live_checks, home.use_checks)  # these may start programs


def run_checks(context: Context, *, scan: Check | None = None) -> list[Finding]:
    """`scan` also has SQLite read the whole file."""
    found = [finding for check in _OF_FILES for finding in check(context)]
    if of_file := home.file_check(context.settings, scan):
        found.append(of_file)
    if not of_file or of_file.level == "ok":
        try:
            found += [finding for check in _OF_THE_DATABASE for finding in check(context)]
        except StoreError as error:  # its message names the fix
            found.append(Finding("database", "failure", str(error)))
    return found


class Checked(Result, kw_only=True):
    findings: list[Finding]

    def listed(self, *, fails: tuple[str, ...] = ("failure",), verbose: bool = True) -> Self:
        """Makes issues of the findings whose level `fails`, and details of the rest."""
        for finding in self.findings:
            if finding.level in fails:
                self.issues.append(str(finding))
            elif verbose or finding.level != "ok":
                self.details.append(str(finding))
        return self


class Status(Checked, kw_only=True):
    version: str
    home: Path
    overview: Overview
    keys: dict[str, str]  # masked

    def show(self) -> list[str | Table]:
        return [*self.details, *self.overview.tables()]


@command("status")
def status(context: Context) -> Status:
    """Show what is stored, what is connected, and whether all is well."""
    folder, findings = context.settings.home, run_checks(context)
    is_readable = all(finding.check != "database" for finding in findings)
    overview = Overview.of(context) if is_readable else Overview()
    keys = _keys(context.settings)
    result = Status(findings=findings, version=VERSION, home=folder, overview=overview, keys=keys)
    result.details += [f"moon-engine {VERSION} in {folder}", *(overview.lines() if is_readable else [])]
    result.details += [f"key: {name}={masked}" for name, masked in keys.items()]
    return result.listed()


@command("health --json")
def health(context: Context) -> Checked:
    """Run the quick checks, for a monitor. A backlog or a stopped engine is no failure."""
    return Checked(findings=run_checks(context, scan="quick_check")).listed()


@command("verify --strict", local=True)
def verify(
    context: Context,
    *,
    strict: Annotated[bool, "Fail on warnings too, such as loose permissions."] = False,
    verbose: Annotated[bool, "List the checks that pass as well."] = False,
) -> Checked:
    """Check everything: the whole file, and each agent that is connected."""
    result = Checked(findings=run_checks(context, scan="integrity_check"))
    result.findings += [finding for check in _FOR_VERIFY for finding in check(context)]
    result.listed(fails=("failure", "warning") if strict else ("failure",), verbose=verbose)
    passed = sum(finding.level == "ok" for finding in result.findings)
    result.details.append(f"checks passed: {passed}, failed: {len(result.issues)}")
    return result


class Configuration(Checked, kw_only=True):
    paths: dict[str, Path]
    retired: dict[str, str]
    values: dict[str, object] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)  # keys are masked

    def show(self) -> Iterator[str | Table]:
        yield from self.details
        yield Table(("setting", "value"), list(self.values.items()))
        yield Table(("variable", "value"), list(self.variables.items()))


@command("config --show", local=True)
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
    if show:
        ours = sorted(filter(_OURS.match, settings.env))
        result.variables = {name: redact(settings.env[name]) for name in ours} | _keys(settings)
        for name in SECTIONS:
            result.values |= {f"{name}.{key}": to for key, to in asdict(getattr(settings, name)).items()}
    return result.listed(fails=(), verbose=False)


def _keys(settings: Settings) -> dict[str, str]:
    keys = sorted(it for it in settings.env.items() if _OURS.match(it[0]) and SECRET_NAME.search(it[0]))
    return {name: f"****{key[-4:] if len(key) >= _SHORTEST_HINTED else ''}" for name, key in keys}


class Repaired(Installed, Checked, kw_only=True):
    """Its findings are those that remain."""


@command("repair", only="cli")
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
    index_only = not (Receipt.load(database.parent).wired or our_plugin(context.host_config, database.parent))
    installed = install(context, force=force, index_only=index_only, dry_run=dry_run)
    if not dry_run:
        deliver_spool(context)
    result.changes += installed.changes
    result.details += installed.details
    result.imported, result.findings = installed.imported, run_checks(context)
    return result.listed(fails=(), verbose=False)
