"""Installing, importing, updating and removing."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from engine.commands.registry import DryRun, command
from engine.common.report import Result
from engine.context import Context
from engine.errors import InputError
from engine.imports.importing import HistoryImported, import_history
from engine.learn.jobs import describe_writes
from engine.models.llm.codex_auth import CodexAuth
from engine.models.llm.login import log_in
from engine.setup import first_import
from engine.setup.backup.bundle import is_bundle
from engine.setup.backup.merge import Merged, merge_bundle
from engine.setup.connecting import ClientFiles, connected_clients, plan_codex_skill, plan_disconnect
from engine.setup.home import plan_home
from engine.setup.openclaw.install import plan_install, plan_uninstall
from engine.setup.openclaw.wiring import Receipt
from engine.setup.plan import SetupChanges, run_program
from engine.setup.update import Installation, plan_upgrade

Target = Annotated[Literal["openclaw", "codex"], "`codex` means only the Markdown skill for Codex."]


class Installed(SetupChanges):
    imported: first_import.FirstImport | None = None


@command("install --dry-run", "install", "install --from ~/old-moon", only="cli")
def install(
    context: Context,
    *,
    dry_run: DryRun = False,
    apply: Annotated[bool, "`false` is the same as --dry-run."] = True,
    force: Annotated[bool, "Install the plugin afresh even if it is current."] = False,
    index_only: Annotated[bool, "Only import; leave OpenClaw as it is."] = False,
    from_: Annotated[Path | None, "Also bring over the home or workspace of an earlier system."] = None,
    autostart: Annotated[bool, "Run the watcher at login, with launchd or systemd."] = False,
    no_autostart: Annotated[bool, "Stop doing so."] = False,
    shell_block: Annotated[bool | None, "Export MOON_HOME at login. Default: unless it is ~/.moon."] = None,
    target: Target = "openclaw",
) -> Installed:
    """Wire the engine into OpenClaw, and import every workspace and past conversation."""
    result = Installed(dry_run or not apply)
    if target == "codex":
        result.follow(plan := plan_codex_skill(context.settings.env, is_wanted=True))
        result.details += [] if plan else ["the skill is up to date"]
        return result
    if autostart and (no_autostart or index_only):
        raise InputError("--autostart cannot go with --no-autostart or --index-only")
    source = from_.resolve() if from_ else None
    copies, clashes = first_import.plan_settings(source, context.settings.home) if source else ([], [])
    result.details += clashes
    ahead = first_import.with_host_variables(context, source) if source else context
    settings, asked = ahead.settings, {"autostart": autostart} if autostart or no_autostart else {}
    asked |= {} if shell_block is None else {"shell_block": shell_block}
    with TemporaryDirectory() as scratch:
        if index_only:
            plan = plan_home(settings) + Receipt.load(settings.home).plan_save(settings.home)
        else:
            plan = plan_install(settings, ahead.host_config, asked, Path(scratch), force=force)
        result.follow(plan + copies)
    if not result.changes:
        result.details.append("the installation is already as it should be")
    if result.dry_run:
        result.details += [f"would import {what}" for what in first_import.import_plan(ahead, source)]
    else:
        context.runtime.refresh()
        result.imported = first_import.import_everything(context.as_caller(), source)
        result.details += result.imported.lines()
    result.details += describe_writes(context.settings)
    if result.changes and not (index_only or result.dry_run):
        result.details.append("if a gateway is running, finish with `openclaw gateway restart`")
    return result


@command("uninstall --dry-run", "uninstall --purge --remove-binary", only="cli")
def uninstall(
    context: Context,
    *,
    dry_run: DryRun = False,
    purge: Annotated[bool, "Also remove memory.db, its backups, the settings and the login."] = False,
    remove_binary: Annotated[bool, "Also uninstall this Python package."] = False,
    target: Target = "openclaw",
) -> SetupChanges:
    """Give OpenClaw its previous settings back. Memory, Markdown and settings are kept."""
    result = SetupChanges(dry_run)
    if target == "codex":
        return result.follow(plan_codex_skill(context.settings.env, is_wanted=False))
    context.runtime.close()
    for client in connected_clients(context.settings):
        result.follow(plan_disconnect(ClientFiles.of(client, context.settings.env)))
    result.follow(plan_uninstall(context.settings, context.host_config, purge=purge))
    if remove_binary:
        result.follow([run_program(Installation.current().removal_command(), context.settings.env)])
    if not result.changes:
        result.details.append("nothing is installed")
    if context.settings.database.exists() and not purge:
        result.details.append(f"kept {context.settings.database}, the settings and all Markdown")
    return result


class Updated(SetupChanges, kw_only=True):
    installed: str
    latest: str
    available: bool


@command("update --check", "update --channel main", only="cli")
def update(
    context: Context,
    *,
    check: Annotated[bool, "Only say whether there is an update."] = False,
    dry_run: DryRun = False,
    channel: Annotated[Literal["stable", "main"], "The highest release, or the main branch."] = "stable",
) -> Updated:
    """Back up, upgrade from where the package came from, then install and verify again."""
    current = Installation.current()
    release = current.latest(channel, context.settings.env)
    result = Updated(dry_run, installed=current.version, latest=release.name, available=release.is_newer)
    verdict = "an update is available" if release.is_newer else "up to date"
    result.details.append(f"{verdict}: installed {current.version}, latest {release.name}")
    if release.is_newer and not check:
        context.runtime.close()
        result.follow(plan_upgrade(context.settings, current, release))
    return result


class LoggedIn(Result):
    provider: str
    path: Path


@command("login --provider openai-codex --headless", only="cli")
def login(
    context: Context,
    *,
    provider: Annotated[Literal["openai-codex", "codex"], "The service to log in to."] = "openai-codex",
    headless: Annotated[bool, "Print the address and read the answer, with no browser here."] = False,
) -> LoggedIn:
    """Log in to OpenAI Codex, so that summaries and synthesis can use a ChatGPT plan."""
    auth = CodexAuth(context.settings.env, context.settings.home)
    log_in(auth, headless)
    return LoggedIn("openai-codex", auth.path, details=[f"Logged in. The login is kept in {auth.path}."])


@command(
    "import ~/Downloads/chatgpt-export.zip --dry-run",
    "import ~/.claude/projects",
    "import ~/laptop.zip",
    only="cli",
)
def import_(
    context: Context,
    path: Annotated[Path, "An export, a folder of sessions, a database, or what `backup --all` wrote."],
    *,
    dry_run: DryRun = False,
) -> HistoryImported | Merged:
    """Bring in chats from ChatGPT, Claude.ai, Claude Code, Codex or lossless-claw, or merge another home."""
    bring_in = merge_bundle if is_bundle(path) else import_history
    return bring_in(context, path.resolve(), dry_run=dry_run)
