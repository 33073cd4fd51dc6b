"""The plan that takes the engine out again. Files in the user's workspaces are never removed."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.common.host_config import HostConfig
from engine.errors import InputError
from engine.maintenance.daemon import ON_DEMAND, daemon_pid, stop_daemon
from engine.settings import Settings
from engine.setup import receipt, shell
from engine.setup.home import kept_files, own_folders, own_markdown, runtime_files
from engine.setup.openclaw.install import plan_changes
from engine.setup.openclaw.program import OpenClaw
from engine.setup.openclaw.wiring import ENTRY, InstalledPlugin, changes_back, wired_home
from engine.setup.plan import SetupStep, as_one
from engine.setup.programs import run
from engine.setup.receipt import Change, Receipt
from engine.setup.service import watcher_service
from engine.setup.source import Installation


def plan_uninstall(
    settings: Settings, host: HostConfig, *, purge: bool, remove_binary: bool
) -> list[SetupStep]:
    """No step is undone when a later one fails: running it again finishes the job."""
    installed = Receipt.load(settings.home)
    plan = watcher_service(settings.home, settings.env).plan_removal() if installed.autostart else []
    if pid := daemon_pid(settings):
        plan.append(SetupStep(f"stop the watcher (pid {pid})", partial(stop_daemon, settings)))
    if pid := daemon_pid(settings, ON_DEMAND):
        stop = partial(stop_daemon, settings, ON_DEMAND)
        plan.append(SetupStep(f"stop the coding clients' engine (pid {pid})", stop))
    plan += _plan_unwiring(settings, host, installed)
    plan += shell.plan_block_removal(settings.home, settings.env)
    plan += _plan_files(settings, purge=purge)
    if remove_binary:
        command = Installation.current().removal_command()
        plan.append(SetupStep(f"run `{' '.join(command)}`", partial(run, command, settings.env)))
    return [replace(step, undo=None) for step in plan]


def _plan_unwiring(settings: Settings, host: HostConfig, installed: Receipt) -> list[SetupStep]:
    if host.problem and installed.wired:
        raise InputError(f"{host.problem}. Correct it, so that the previous settings can be restored")
    if wired_home(host) not in (None, settings.home):  # the host belongs to another home
        return []
    plugin = InstalledPlugin.find(host)
    has_plugin = plugin is not None and plugin.is_ours
    changes = changes_back(host, installed.changes)
    if has_plugin or (installed.wired and host.get(*ENTRY) is not None):
        # The host leaves `enabled: false` behind, which would keep a later `plugins install` off.
        changes.append(Change(list(ENTRY), host.get(*ENTRY), None))
    if not changes:
        return []
    openclaw = OpenClaw.find(settings.env)
    removal = [SetupStep("remove the plugin and its skills", openclaw.uninstall_plugin)] if has_plugin else []
    return [*removal, *plan_changes(openclaw, changes), SetupStep("validate the result", openclaw.validate)]


def _plan_files(settings: Settings, *, purge: bool) -> list[SetupStep]:
    generated = [*runtime_files(settings), *settings.home.glob(receipt.FILE_NAME)]
    plan = as_one(
        list(map(_removal, generated)), f"remove the manual, locks and watcher log from {settings.home}"
    )
    if purge:
        plan += map(_removal, kept_files(settings) + own_markdown(settings))
    if plan:
        plan.append(
            SetupStep("remove our folders that are left empty", partial(_remove_empty_folders, settings))
        )
    return plan


def _removal(path: Path) -> SetupStep:
    return SetupStep(f"remove {path}", partial(path.unlink, missing_ok=True))


def _remove_empty_folders(settings: Settings) -> None:
    for folder in own_folders(settings):
        if not folder.is_symlink() and not any(folder.iterdir()):
            folder.rmdir()
