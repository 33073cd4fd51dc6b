"""The plans that wire the engine into OpenClaw and the operating system, and take it out again."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyjson5

from engine.common.files import write_atomically
from engine.common.host_config import HostConfig, user_home
from engine.common.resources import PLUGIN
from engine.errors import InputError
from engine.maintenance.resident import dismiss, require_installed, resident
from engine.settings import Settings
from engine.setup.autostart import plan_shell_block, plan_shell_block_removal, watcher_service
from engine.setup.home import plan_home, plan_home_removal
from engine.setup.openclaw import wiring
from engine.setup.openclaw.program import PLUGIN_ID, OpenClaw
from engine.setup.openclaw.wiring import ENTRY, Change, InstalledPlugin, Receipt, as_patch
from engine.setup.plan import SetupStep, set_aside, set_file
from engine.version import IS_CHECKOUT


def plan_install(
    settings: Settings, host: HostConfig, choices: Mapping[str, Any], scratch: Path, *, force: bool
) -> list[SetupStep]:
    """`choices` replace those of the last install. A plugin that is replaced is kept in `scratch`."""
    home, env, openclaw = settings.home, settings.env, OpenClaw.find(settings.env)
    _refuse_unusable(host)
    last, service, changes = Receipt.load(home), watcher_service(home, env), wiring.changes_needed(host, home)
    choices = {"autostart": last.autostart or (service.is_foreign and not IS_CHECKOUT), **choices}
    receipt = replace(last, wired=True, changes=last.remembering(changes), **choices)
    if receipt.autostart:
        require_installed()
    plugin = _plan_plugin(openclaw, host, scratch, force=force)
    plan = plan_home(settings) + receipt.plan_save(home)  # before the host changes, in case we are killed
    if plugin or changes:
        plan += _plan_valid_start(openclaw, host) + plugin + _plan_changes(openclaw, changes)
    for skill in sorted((PLUGIN / "skills").iterdir()):  # one in the state folder would hide the plugin's
        plan += set_aside(host.state_dir / "skills" / skill.name / "SKILL.md", "an earlier plugin's skill")
    if receipt.shell_block is False:
        plan += plan_shell_block_removal(home, env)
    elif receipt.shell_block or home != user_home(env) / ".moon":
        plan += plan_shell_block(home, env)
    return plan + service.plan(is_wanted=receipt.autostart, restart=bool(plugin))


def _plan_changes(openclaw: OpenClaw, changes: list[Change]) -> list[SetupStep]:
    description = "\n  ".join(["change OpenClaw's configuration", *map(str, changes)])
    back = as_patch([change.reversed() for change in changes])
    patch = SetupStep(description, partial(openclaw.patch, as_patch(changes)), partial(openclaw.patch, back))
    # The host validates a patch before it writes it.
    return [patch if changes else SetupStep("validate the result", openclaw.validate)]


def _refuse_unusable(host: HostConfig) -> None:
    if host.problem:
        raise InputError(f"{host.problem}. Correct it, or run `openclaw doctor --fix`")
    if host.get("plugins", "enabled") is False:
        raise InputError("OpenClaw's plugins are off. Run `openclaw config set plugins.enabled true`")
    if PLUGIN_ID in (host.get("plugins", "deny") or []):
        raise InputError(f'plugins.deny in {host.path} lists "{PLUGIN_ID}". Remove it from that list')


def _plan_valid_start(openclaw: OpenClaw, host: HostConfig) -> list[SetupStep]:
    """The host changes nothing in an invalid file. It also drops comments, so undoing restores the bytes."""
    if not host.exists:
        return []
    plan, content = [], host.path.read_bytes()
    try:
        json.loads(content)
    except ValueError:
        copy = host.path.with_name(f"{host.path.name}.with-comments")
        plan += set_file(copy, content, f"keep a copy as {copy}, since OpenClaw drops comments")
    # An earlier plugin wrote a key that today's host rejects, and then cannot be asked to remove.
    written = pyjson5.decode(content.decode("utf-8-sig").strip() or "{}")
    if written.get("agents", {}).get("defaults", {}).pop("memorySearch", None) == {"enabled": False}:
        mended = json.dumps(written, indent=2, ensure_ascii=False).encode()
        plan += set_file(host.path, mended, "unset agents.defaults.memorySearch, which OpenClaw rejects")
    restore = partial(write_atomically, host.path, content)
    return [*plan, SetupStep("check OpenClaw's configuration", openclaw.validate, restore)]


def _plan_plugin(openclaw: OpenClaw, host: HostConfig, scratch: Path, *, force: bool) -> list[SetupStep]:
    present = InstalledPlugin.find(host)
    if present is None:
        install = partial(openclaw.install_plugin, PLUGIN)
        return [SetupStep("install the plugin and its skills", install, openclaw.uninstall_plugin)]
    if present.is_current and not force:
        return []
    kept = scratch / PLUGIN_ID

    def swap() -> None:
        shutil.copytree(present.folder, kept)
        openclaw.install_plugin(PLUGIN)

    whose = "the" if present.is_ours else "the earlier"
    description = f"replace {whose} plugin {present.version} and its skills"
    return [SetupStep(description, swap, partial(openclaw.install_plugin, kept))]


def plan_uninstall(settings: Settings, host: HostConfig, *, purge: bool) -> list[SetupStep]:
    """Files in the user's workspaces stay. A failure undoes nothing: running it again finishes the job."""
    home, installed = settings.home, Receipt.load(settings.home)
    plan = watcher_service(home, settings.env).plan(is_wanted=False) if installed.autostart else []
    if (running := resident(home)) and running.kind != "gateway":
        plan.append(SetupStep(f"stop the engine (pid {running.pid})", partial(dismiss, home)))
    plan += _plan_unwiring(settings, host, installed) + plan_shell_block_removal(home, settings.env)
    return [replace(step, undo=None) for step in plan + plan_home_removal(settings, purge=purge)]


def _plan_unwiring(settings: Settings, host: HostConfig, installed: Receipt) -> list[SetupStep]:
    if host.problem and installed.wired:
        raise InputError(f"{host.problem}. Correct it, so that the previous settings can be restored")
    if wiring.wired_home(host) not in (None, settings.home):  # the host belongs to another home
        return []
    plugin = InstalledPlugin.find(host)
    has_plugin = plugin is not None and plugin.is_ours
    changes = wiring.changes_back(host, installed.changes)
    if has_plugin or (installed.wired and host.get(*ENTRY) is not None):
        # The host leaves `enabled: false` behind, which would keep a later `plugins install` off.
        changes.append(Change(list(ENTRY), host.get(*ENTRY), None))
    if not changes:
        return []
    openclaw = OpenClaw.find(settings.env)
    removal = [SetupStep("remove the plugin and its skills", openclaw.uninstall_plugin)] if has_plugin else []
    return removal + _plan_changes(openclaw, changes)
