"""Commands that look at an installation, and keep its file safe."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from engine.api.base import DryRun
from engine.api.command import command
from engine.api.installation import InstallationCommands
from engine.host.findings import Finding
from engine.host.overview import Overview
from engine.report import Result, Table
from engine.version import VERSION

if TYPE_CHECKING:
    from engine.host.checkup import Checkup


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


@dataclass
class Backup(Result):
    path: Path
    messages: int
    bytes: int


@dataclass
class Restored(Backup):
    replaced: Path | None = None  # where the previous database was kept


class OperationCommands(InstallationCommands):
    @command("Set-up", "status")
    def status(self) -> Status:
        """Show what is stored, how full the windows are, and packet sizes and latency."""
        from engine.host.settings_view import keys

        home = self.settings.home
        findings, overview = self._checkup().status()
        status = Status(version=VERSION, home=home, overview=overview, keys=keys(self.settings))
        status.details += [f"moon-engine {VERSION} in {home}", *overview.lines()]
        status.details += [f"key: {name}={masked}" for name, masked in status.keys.items()]
        status.add(findings)
        return status

    @command("Set-up", "health --json")
    def health(self) -> Checked:
        """Run the quick checks, for a monitor. A backlog or a stopped gateway is no failure."""
        checked = Checked()
        checked.add(self._checkup().health())
        return checked

    @command("Set-up", "verify --strict")
    def verify(
        self,
        *,
        strict: Annotated[bool, "Fail on warnings too, such as loose permissions."] = False,
        verbose: Annotated[bool, "List the checks that pass as well."] = False,
    ) -> Checked:
        """Check everything, including a turn recorded and recalled through the plugin."""
        checked = Checked()
        checked.add(self._checkup().verify(), strict=strict, verbose=verbose)
        passed = sum(finding.level == "ok" for finding in checked.findings)
        checked.details.append(f"checks passed: {passed}, failed: {len(checked.issues)}")
        return checked

    @command("Set-up", "config --show")
    def config(
        self, *, show: Annotated[bool, "List every value in force, with keys masked."] = False
    ) -> Configuration:
        """Check the settings, and say where they come from and which are no longer needed."""
        from engine.host import settings_view

        settings = self.settings
        paths = {
            "home": settings.home,
            "settings": settings.config_path,
            "environment": settings.home / ".env",
            "database": settings.database,
            "openclaw": self.runtime.host_config.path,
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

    @command("Set-up", "backup", "backup --to ~/memory-copy.db")
    def backup(
        self, to: Annotated[Path | None, "A new file, or a folder. Default: backups/ in the home."] = None
    ) -> Backup:
        """Make a checked copy of memory.db. The gateway may go on writing meanwhile."""
        from engine.host.backup import back_up, backup_path

        stamped = backup_path(self.settings.home, "manual")
        target = Path(to or stamped).absolute()
        if target.is_dir():
            target /= stamped.name
        contents = back_up(self.settings.database, target)
        return Backup(target, contents.messages, contents.bytes, details=[f"wrote {target}: {contents}"])

    @command("Set-up", "restore", "restore ~/memory-copy.db", arguments=("backup",), only="cli")
    def restore(
        self,
        backup: Annotated[Path | None, "A backup. Default: the newest in the home."] = None,
        *,
        dry_run: DryRun = False,
    ) -> Restored:
        """Replace memory.db by a backup, which is checked first. What it replaces is kept."""
        from engine.host.backup import newest_backup, put_back, verified

        source = Path(backup or newest_backup(self.settings.home)).absolute()
        contents = verified(source, self.settings.database)
        result = Restored(source, contents.messages, contents.bytes)
        result.details.append(f"{'would restore' if dry_run else 'restored'} {source}: {contents}")
        if not dry_run:
            self.close()
            result.replaced = put_back(source, self.settings.database)
        if result.replaced:
            result.details.append(f"the previous database is kept as {result.replaced}")
        return result

    def _checkup(self) -> "Checkup":
        from engine.host.checkup import Checkup

        return Checkup(self.settings, self.runtime.host_config.reloaded(), lambda: self.store)
