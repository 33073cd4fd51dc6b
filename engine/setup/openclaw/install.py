"""The plans that wire the engine into OpenClaw and the operating system, and take it out again."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyjson5

from engine.common.files import write_atomically
from engine.common.host_config import HostConfig, user_home
from engine.common.resources import IS_CHECKOUT, PLUGIN
from engine.errors import InputError
from engine.maintenance.resident import dismiss, require_installed, resident
from engine.settings import Settings
from engine.setup import shell
from engine.setup.home import kept_files, own_folders, own_markdown, plan_home, runtime_files
from engine.setup.openclaw.program import PLUGIN_ID, OpenClaw
from engine.setup.openclaw.wiring import (
    ENTRY,
    InstalledPlugin,
    as_patch,
    changes_back,
    changes_needed,
    our_plugin,
    wired_home,
)
from engine.setup.plan import SetupStep, as_one, set_aside, set_file
from engine.setup.programs import run
from engine.setup.receipt import FILE_NAME, Change, Receipt
from engine.setup.service import watcher_service
from engine.setup.update import Installation


@dataclass(frozen=True)
class Choices:
    """None leaves a choice as the last install made it."""

    index_only: bool
    force: bool
    autostart: bool | None
    shell_block: bool | None


@contextmanager
def planned_install(settings: Settings, host: HostConfig, choices: Choices) -> Iterator[list[SetupStep]]:
    """Carry the plan out inside the block, which keeps a replaced plugin for rolling back."""
    last = Receipt.load(settings.home)
    if choices.index_only:
        yield plan_home(settings) + last.plan_save(settings.home)
        return
    inherited = watcher_service(settings.home, settings.env).is_earlier_moons and not IS_CHECKOUT
    wanted = replace(
        last,
        autostart=(last.autostart or inherited) if choices.autostart is None else choices.autostart,
        shell_block=last.shell_block if choices.shell_block is None else choices.shell_block,
    )
    with TemporaryDirectory() as scratch:
        yield _plan_wiring(settings, host, wanted, Path(scratch), force=choices.force)


def is_index_only(settings: Settings, host: HostConfig) -> bool:
    """Whether this home was never wired into a host, by `install` or by hand."""
    return not Receipt.load(settings.home).wired and our_plugin(host, settings.home) is None


def _plan_wiring(
    settings: Settings, host: HostConfig, wanted: Receipt, scratch: Path, *, force: bool
) -> list[SetupStep]:
    openclaw = OpenClaw.find(settings.env)
    _refuse_unusable(host)
    changes = changes_needed(host, settings.home)
    receipt = replace(wanted, wired=True, changes=wanted.remembering(changes))
    plugin = _plan_plugin(openclaw, host, scratch, force=force)
    wiring = plugin + _plan_changes(openclaw, changes)
    if wiring:
        wiring = [
            *_plan_valid_start(openclaw, host),
            *wiring,
            SetupStep("validate the result", openclaw.validate),
        ]
    return [
        *plan_home(settings),
        *receipt.plan_save(settings.home),  # before the host changes, in case we are killed half-way
        *wiring,
        *_plan_old_skills(host),
        *_plan_shell(settings, receipt),
        *_plan_service(settings, receipt, restart=bool(plugin)),
    ]


def _plan_changes(openclaw: OpenClaw, changes: list[Change]) -> list[SetupStep]:
    if not changes:
        return []
    description = "\n  ".join(["change OpenClaw's configuration", *map(str, changes)])
    back = as_patch([change.reversed() for change in changes])
    return [SetupStep(description, partial(openclaw.patch, as_patch(changes)), partial(openclaw.patch, back))]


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
    restore = partial(write_atomically, host.path, host.path.read_bytes())
    return [
        *_plan_commented_copy(host),
        *_plan_rejected_key(host),
        SetupStep("check OpenClaw's configuration", openclaw.validate, restore),
    ]


def _plan_commented_copy(host: HostConfig) -> list[SetupStep]:
    content = host.path.read_bytes()
    with suppress(ValueError):
        json.loads(content)
        return []
    copy = host.path.with_name(f"{host.path.name}.with-comments")
    return set_file(copy, content, f"keep a copy as {copy}, since OpenClaw drops comments when it writes")


def _plan_rejected_key(host: HostConfig) -> list[SetupStep]:
    """An earlier plugin wrote a key that today's host rejects, and then cannot be asked to remove."""
    written = pyjson5.decode(host.path.read_text("utf-8-sig").strip() or "{}")
    defaults = written.get("agents", {}).get("defaults", {})
    if defaults.pop("memorySearch", None) != {"enabled": False}:
        return []
    content = json.dumps(written, indent=2, ensure_ascii=False).encode()
    return set_file(
        host.path, content, "unset agents.defaults.memorySearch, which OpenClaw no longer accepts"
    )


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


def _plan_old_skills(host: HostConfig) -> list[SetupStep]:
    """A skill in the state folder would hide the plugin's skill of the same name."""
    names = [skill.name for skill in sorted((PLUGIN / "skills").iterdir())]
    skills = [host.state_dir / "skills" / name / "SKILL.md" for name in names]
    return [step for skill in skills for step in set_aside(skill, "an earlier plugin's skill")]


def _plan_shell(settings: Settings, receipt: Receipt) -> list[SetupStep]:
    if receipt.shell_block is False:
        return shell.plan_block_removal(settings.home, settings.env)
    if receipt.shell_block or settings.home != user_home(settings.env) / ".moon":
        return shell.plan_block(settings.home, settings.env)
    return []


def _plan_service(settings: Settings, receipt: Receipt, *, restart: bool) -> list[SetupStep]:
    if receipt.autostart:
        require_installed()
    service = watcher_service(settings.home, settings.env)
    wanted = service.plan_start(restart=restart) if receipt.autostart else service.plan_removal()
    return service.plan_takeover() + wanted


def plan_uninstall(
    settings: Settings, host: HostConfig, *, purge: bool, remove_binary: bool
) -> list[SetupStep]:
    """Files in the user's workspaces stay. A failure undoes nothing: running it again finishes the job."""
    installed = Receipt.load(settings.home)
    plan = watcher_service(settings.home, settings.env).plan_removal() if installed.autostart else []
    if (running := resident(settings.home)) and running.kind != "gateway":
        plan.append(SetupStep(f"stop the engine (pid {running.pid})", partial(dismiss, settings.home)))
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
    return [*removal, *_plan_changes(openclaw, changes), SetupStep("validate the result", openclaw.validate)]


def _plan_files(settings: Settings, *, purge: bool) -> list[SetupStep]:
    generated = [*runtime_files(settings), *settings.home.glob(FILE_NAME)]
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
