from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.commands import DryRun, Target
from engine.context import Context
from engine.errors import InputError
from engine.host import adopt, codex
from engine.host.changes import SetupChanges
from engine.host.first_import import FirstImport, import_everything, import_plan
from engine.host.install import Choices, planned_install
from engine.host.plan import SetupStep
from engine.registry import command
from engine.settings import Settings
from engine.workspace.unasked import describe_writes, is_moon_home, keeps_transcripts

Force = Annotated[bool, "Install the plugin afresh even if it is current."]


@dataclass
class Installed(SetupChanges):
    imported: FirstImport | None = None


@command("Set-up", "install --dry-run", "install", "install --from ~/old-moon", only="cli")
def install(
    context: Context,
    *,
    dry_run: DryRun = False,
    apply: Annotated[bool, "`false` is the same as --dry-run."] = True,
    force: Force = False,
    index_only: Annotated[bool, "Only import; leave OpenClaw as it is."] = False,
    from_: Annotated[Path | None, "Also bring over this Moon home, or bridge or Mars workspace."] = None,
    autostart: Annotated[bool, "Run the watcher at login, with launchd or systemd."] = False,
    no_autostart: Annotated[bool, "Stop doing so."] = False,
    shell_block: Annotated[bool | None, "Export MOON_HOME at login. Default: unless it is ~/.moon."] = None,
    target: Target = "openclaw",
) -> Installed:
    """Wire the engine into OpenClaw, and import every workspace and past conversation."""
    result = Installed(dry_run or not apply)
    if target == "codex":
        result.details += codex.install_codex_skill(context.settings.env, dry_run=result.dry_run)
        return result
    if autostart and (no_autostart or index_only):
        raise InputError("--autostart cannot go with --no-autostart or --index-only")
    source = Path(from_).resolve() if from_ else None
    copies = _plan_adoption(context, source, result) if source else []
    choices = Choices(index_only, force, autostart or (False if no_autostart else None), shell_block)
    with planned_install(context.settings, context.host_config.reloaded(), choices) as plan:
        result.follow(plan + copies)
    if not result.changes:
        result.details.append("the installation is already as it should be")
    if result.dry_run:
        result.details += [f"would import {what}" for what in import_plan(context, source)]
        result.details += describe_writes(context.settings, _expected_transcripts(context.settings, source))
        return result
    context.runtime.reload(context.settings.env)
    result.imported = import_everything(context.as_caller(), source)
    result.details += result.imported.lines()
    result.details += describe_writes(context.settings, keeps_transcripts(context.store, context.settings))
    if result.changes and not index_only:
        result.details.append("if a gateway is running, finish with `openclaw gateway restart`")
    return result


def _plan_adoption(context: Context, source: Path, result: Installed) -> list[SetupStep]:
    plan, clashes = adopt.plan_settings(source, context.settings.home)
    result.details += clashes
    if not (context.settings.home / ".env").exists():
        context.runtime.reload({**context.settings.env, **adopt.host_variables(source, context.settings.env)})
    return plan


def _expected_transcripts(settings: Settings, source: Path | None) -> bool | None:
    """A dry run does not open the database, so for a home in use the answer may be unknown."""
    if settings.workspace.daily_transcripts is not None:
        return settings.workspace.daily_transcripts
    if is_moon_home(settings.home) or (source and is_moon_home(source)):
        return True
    return None if settings.database.exists() else False
