"""Commands that put the engine into OpenClaw, keep it current, and take it out again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from engine.api.base import DryRun
from engine.api.command import command
from engine.api.importing import Imported, Importing
from engine.errors import InputError
from engine.host_config import HostConfig
from engine.report import Result
from engine.settings import Settings

if TYPE_CHECKING:
    from engine.host.plan import SetupStep

Target = Annotated[Literal["openclaw", "codex"], "`codex` means only the Markdown skill for Codex."]
Force = Annotated[bool, "Install the plugin afresh even if it is current."]


@dataclass
class Changed(Result):
    dry_run: bool = False
    changes: list[str] = field(default_factory=list)

    def follow(self, plan: "list[SetupStep]") -> None:
        from engine.host.plan import carry_out

        if not self.dry_run:
            carry_out(plan)
        self.changes += [step.description for step in plan]
        self.details += [f"{'would' if self.dry_run else 'done:'} {step.description}" for step in plan]


@dataclass
class Installed(Changed):
    imported: Imported | None = None


@dataclass(kw_only=True)
class Updated(Changed):
    installed: str
    latest: str
    available: bool


class InstallationCommands(Importing):
    @command("Set-up", "install --dry-run", "install", "install --from ~/old-moon", only="cli")
    def install(
        self,
        *,
        dry_run: DryRun = False,
        apply: Annotated[bool, "`false` is the same as --dry-run."] = True,
        force: Force = False,
        index_only: Annotated[bool, "Only import; leave OpenClaw as it is."] = False,
        from_: Annotated[Path | None, "Also bring over this Moon home, or bridge or Mars workspace."] = None,
        autostart: Annotated[bool, "Run the watcher at login, with launchd or systemd."] = False,
        no_autostart: Annotated[bool, "Stop doing so."] = False,
        shell_block: Annotated[
            bool | None, "Export MOON_HOME at login. Default: unless it is ~/.moon."
        ] = None,
        target: Target = "openclaw",
    ) -> Installed:
        """Wire the engine into OpenClaw, and import every workspace and past conversation."""
        from engine.host import codex
        from engine.host.install import Choices, planned_install

        result = Installed(dry_run or not apply)
        if target == "codex":
            result.details += codex.install_codex_skill(self.settings.env, dry_run=result.dry_run)
            return result
        if autostart and (no_autostart or index_only):
            raise InputError("--autostart cannot go with --no-autostart or --index-only")
        source = Path(from_).resolve() if from_ else None
        copies = self._plan_adoption(source, result) if source else []
        choices = Choices(index_only, force, autostart or (False if no_autostart else None), shell_block)
        with planned_install(self.settings, self.runtime.host_config.reloaded(), choices) as plan:
            result.follow(plan + copies)
        if not result.changes:
            result.details.append("the installation is already as it should be")
        if result.dry_run:
            result.details += [f"would import {what}" for what in self.import_plan(source)]
            return result
        self._reread(self.settings.env)
        result.imported = self.import_everything(source)
        result.details += result.imported.lines()
        if result.changes and not index_only:
            result.details.append("if a gateway is running, finish with `openclaw gateway restart`")
        return result

    @command("Set-up", "repair", only="cli")
    def repair(
        self,
        *,
        force: Annotated[bool, "Also reinstall the plugin, and replace a damaged memory.db."] = False,
        dry_run: DryRun = False,
    ) -> Installed:
        """Put right what `verify` finds: wiring, permissions, and turns that were missed."""
        from engine.host.install import is_index_only, plan_fresh_database

        self.close()
        first = Changed(dry_run)
        first.follow(plan_fresh_database(self.settings.database) if force else [])
        index_only = is_index_only(self.settings, self.runtime.host_config.reloaded())
        result = self.install(force=force, index_only=index_only, dry_run=dry_run)
        return replace(result, changes=first.changes + result.changes, details=first.details + result.details)

    @command("Set-up", "uninstall --dry-run", "uninstall --purge --remove-binary", only="cli")
    def uninstall(
        self,
        *,
        dry_run: DryRun = False,
        purge: Annotated[bool, "Also remove memory.db, its backups, the settings and the login."] = False,
        remove_binary: Annotated[bool, "Also uninstall this Python package."] = False,
        target: Target = "openclaw",
    ) -> Changed:
        """Give OpenClaw its previous settings back. Memory, Markdown and settings are kept."""
        from engine.host import codex
        from engine.host.uninstall import plan_uninstall

        result = Changed(dry_run)
        if target == "codex":
            result.details += codex.uninstall_codex_skill(self.settings.env, dry_run=dry_run)
            return result
        self.close()
        host = self.runtime.host_config.reloaded()
        result.follow(plan_uninstall(self.settings, host, purge=purge, remove_binary=remove_binary))
        if not result.changes:
            result.details.append("nothing is installed")
        if self.settings.database.exists() and not purge:
            result.details.append(f"kept {self.settings.database}, the settings and all Markdown")
        return result

    @command("Set-up", "update --check", "update --channel main", only="cli")
    def update(
        self,
        *,
        check: Annotated[bool, "Only say whether there is an update."] = False,
        dry_run: DryRun = False,
        channel: Annotated[Literal["stable", "main"], "The highest release, or the main branch."] = "stable",
    ) -> Updated:
        """Back up, upgrade from where the package came from, then install and verify again."""
        from engine.host.source import Installation
        from engine.host.update import plan_upgrade

        current = Installation.current()
        release = current.latest(channel, self.settings.env)
        result = Updated(dry_run, installed=current.version, latest=release.name, available=release.is_newer)
        verdict = "an update is available" if release.is_newer else "up to date"
        result.details.append(f"{verdict}: installed {current.version}, latest {release.name}")
        if release.is_newer and not check:
            self.close()
            result.follow(plan_upgrade(self.settings, current, release))
        return result

    def _plan_adoption(self, source: Path, result: Installed) -> "list[SetupStep]":
        from engine.host import adopt

        plan, clashes = adopt.plan_settings(source, self.settings.home)
        result.details += clashes
        if not (self.settings.home / ".env").exists():
            self._reread({**self.settings.env, **adopt.host_variables(source, self.settings.env)})
        return plan

    def _reread(self, env: Mapping[str, str]) -> None:
        """Installing changes the very files that this engine was started with."""
        self.close()
        self.runtime.settings = Settings.load(self.settings.home, env)
        self.runtime.host_config = HostConfig.load(self.settings.env)
