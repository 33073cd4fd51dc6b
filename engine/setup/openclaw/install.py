"""The plan that wires the engine into OpenClaw and the operating system."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyjson5

from engine.common.files import write_atomically
from engine.common.host_config import HostConfig, user_home
from engine.common.resources import IS_CHECKOUT, PLUGIN
from engine.errors import InputError
from engine.maintenance.daemon import require_installed
from engine.settings import Settings
from engine.setup import shell
from engine.setup.backup.database import damage, move_aside
from engine.setup.home import plan_home
from engine.setup.openclaw.program import PLUGIN_ID, OpenClaw
from engine.setup.openclaw.wiring import InstalledPlugin, as_patch, changes_needed, our_plugin
from engine.setup.plan import SetupStep, set_aside, set_file
from engine.setup.receipt import Change, Receipt
from engine.setup.service import watcher_service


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


def plan_fresh_database(database: Path) -> list[SetupStep]:
    if not database.exists() or not damage(database, "integrity_check"):
        return []
    return [SetupStep(f"set the damaged {database} aside and start a new one", partial(move_aside, database))]


def _plan_wiring(
    settings: Settings, host: HostConfig, wanted: Receipt, scratch: Path, *, force: bool
) -> list[SetupStep]:
    openclaw = OpenClaw.find(settings.env)
    _refuse_unusable(host)
    changes = changes_needed(host, settings.home)
    receipt = replace(wanted, wired=True, changes=wanted.remembering(changes))
    plugin = _plan_plugin(openclaw, host, scratch, force=force)
    wiring = plugin + plan_changes(openclaw, changes)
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


def plan_changes(openclaw: OpenClaw, changes: list[Change]) -> list[SetupStep]:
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
        *_plan_rejected_key(host),
        SetupStep("check OpenClaw's configuration", openclaw.validate, restore),
    ]


def _plan_rejected_key(host: HostConfig) -> list[SetupStep]:
    """An earlier Moon wrote a key that today's host rejects, and then cannot be asked to remove."""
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

    whose = "the" if present.is_ours else "the earlier Moon's"
    description = f"replace {whose} plugin {present.version} and its skills"
    return [SetupStep(description, swap, partial(openclaw.install_plugin, kept))]


def _plan_old_skills(host: HostConfig) -> list[SetupStep]:
    """A skill in the state folder would hide the plugin's skill of the same name."""
    names = [skill.name for skill in sorted((PLUGIN / "skills").iterdir())]
    skills = [host.state_dir / "skills" / name / "SKILL.md" for name in names]
    return [step for skill in skills for step in set_aside(skill, "an earlier Moon's skill")]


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
