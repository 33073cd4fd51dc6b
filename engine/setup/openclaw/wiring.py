"""Our plugin and its settings in the host: what is there, what should be, and the way back."""

import filecmp
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import msgspec

from engine.common.files import read_json
from engine.common.host_config import HostConfig, merged
from engine.common.resources import PLUGIN
from engine.setup.home import RECEIPT
from engine.setup.openclaw.program import PLUGIN_ID
from engine.setup.plan import SetupStep, set_file
from engine.setup.programs import ENGINE_COMMAND

MANIFEST = "openclaw.plugin.json"
PREDECESSOR = "memory-bridge"  # an earlier plugin that did part of this work
ENTRY = ("plugins", "entries", PLUGIN_ID)
PREDECESSOR_ENTRY = ("plugins", "entries", PREDECESSOR)
SLOTS = [("plugins", "slots", "contextEngine"), ("plugins", "slots", "memory")]
STOCK_MEMORY = ("plugins", "entries", "memory-core", "enabled")
CONVERSATION_ACCESS = (*ENTRY, "hooks", "allowConversationAccess")
AGENT_MODELS = (*ENTRY, "llm", "allowAgentIdOverride")


@dataclass(frozen=True)
class Change:
    """One value in the host's configuration. None stands for "not set"."""

    keys: list[str]
    before: Any
    after: Any

    def __str__(self) -> str:
        name = ".".join(self.keys)
        if self.after is None:
            return f"unset {name}"
        was = "unset" if self.before is None else json.dumps(self.before)
        return f"set {name} = {json.dumps(self.after)} (was {was})"

    def reversed(self) -> "Change":
        return Change(self.keys, self.after, self.before)


@dataclass(frozen=True)
class Receipt:
    """What `install` did and what it replaced, for `uninstall`, `repair` and `update`."""

    wired: bool = False  # false after --index-only
    autostart: bool = False
    shell_block: bool | None = None  # None: only where the home is not the default one
    changes: list[Change] = field(default_factory=list)

    @classmethod
    def load(cls, home: Path) -> Self:
        return read_json(home / RECEIPT, cls, "run `engine install`") or cls()

    def plan_save(self, home: Path) -> list[SetupStep]:
        content = msgspec.json.format(msgspec.json.encode(self)) + b"\n"
        return set_file(home / RECEIPT, content, f"remember the previous settings in {home / RECEIPT}")

    def remembering(self, changes: list[Change]) -> list[Change]:
        """Add changes to those on record. A key keeps the value it had before the first install."""
        known = {tuple(change.keys): change for change in self.changes}
        for change in changes:
            first = known.get(tuple(change.keys), change)
            known[tuple(change.keys)] = Change(change.keys, first.before, change.after)
        return list(known.values())


@dataclass(frozen=True)
class InstalledPlugin:
    """Whatever plugin the host has under our id: ours, or an earlier one of that name."""

    folder: Path
    version: str
    is_ours: bool

    @classmethod
    def find(cls, host: HostConfig) -> Self | None:
        linked = [Path(path).expanduser() for path in host.get("plugins", "load", "paths") or []]
        for folder in [*linked, host.state_dir / "extensions" / PLUGIN_ID]:
            if _json_file(folder / MANIFEST).get("id") == PLUGIN_ID:
                package = _json_file(folder / "package.json")
                is_ours = "moon-engine" in package.get("description", "")
                return cls(folder, package.get("version", "unknown"), is_ours)
        return None

    @property
    def is_current(self) -> bool:
        files = [str(path.relative_to(PLUGIN)) for path in PLUGIN.rglob("*") if path.is_file()]
        filecmp.clear_cache()
        return filecmp.cmpfiles(PLUGIN, self.folder, files, shallow=False)[0] == files


def manifest() -> dict[str, Any]:
    return _json_file(PLUGIN / MANIFEST)


def oldest_host() -> str:
    """The lowest version of OpenClaw that the plugin declares."""
    return str(_json_file(PLUGIN / "package.json")["openclaw"]["install"]["minHostVersion"]).lstrip(">=")


def engine_command(host: HostConfig) -> list[str]:
    return list(host.get(*ENTRY, "config", "command") or ["engine"])


def wired_home(host: HostConfig) -> Path | None:
    """The home that the plugin's settings name."""
    home = host.get(*ENTRY, "config", "home")
    return Path(home).expanduser().absolute() if home else None


def our_plugin(host: HostConfig, home: Path) -> InstalledPlugin | None:
    """The plugin, if the host has ours and it serves this home."""
    plugin = InstalledPlugin.find(host)
    return plugin if plugin and plugin.is_ours and wired_home(host) in (None, home) else None


def has_predecessor(host: HostConfig) -> bool:
    entry, has_folder = host.get(*PREDECESSOR_ENTRY), (host.state_dir / "extensions" / PREDECESSOR).is_dir()
    return has_folder if entry is None else host.get(*PREDECESSOR_ENTRY, "enabled") is not False


def changes_needed(host: HostConfig, home: Path) -> list[Change]:
    changes = [Change(list(keys), host.get(*keys), value) for keys, value in _wanted(host, home)]
    return [change for change in changes if change.before != change.after]


def changes_back(host: HostConfig, made: list[Change]) -> list[Change]:
    """Undo our changes, except where the user has since chosen something else.

    The host's own uninstall drops our entry, slots and list items. What those held for an earlier
    plugin of our name cannot come back, because ours replaced it.
    """
    return [
        change.reversed()
        for change in made
        if host.get(*change.keys) == change.after
        and tuple(change.keys[:3]) != ENTRY
        and change.before != PLUGIN_ID
        and not isinstance(change.before, list)
    ]


def as_patch(changes: list[Change]) -> dict[str, Any]:
    patch: dict[str, Any] = {}
    for change in changes:
        branch = change.after
        for key in reversed(change.keys):
            branch = {key: branch}
        patch = merged(patch, branch)
    return patch


def _wanted(host: HostConfig, home: Path) -> Iterator[tuple[tuple[str, ...], Any]]:
    yield (*ENTRY, "enabled"), True
    for slot in SLOTS:
        yield slot, PLUGIN_ID
    yield STOCK_MEMORY, False
    yield ("memory", "search", "enabled"), False
    yield CONVERSATION_ACCESS, True
    yield AGENT_MODELS, True
    for key, value in _plugin_settings(host, home).items():
        yield (*ENTRY, "config", key), value
    if has_predecessor(host):
        yield (*PREDECESSOR_ENTRY, "enabled"), False
    if (allowed := host.get("plugins", "allow")) and PLUGIN_ID not in allowed:
        yield ("plugins", "allow"), [*allowed, PLUGIN_ID]


def _plugin_settings(host: HostConfig, home: Path) -> dict[str, Any]:
    """The user's own choices stay, its predecessor's carry over, and keys that mean nothing here go."""
    known = manifest()["configSchema"]["properties"]
    current = host.get(*ENTRY, "config") or {}
    earlier = (host.get(*PREDECESSOR_ENTRY, "config") or {}) if has_predecessor(host) else {}
    timeout = {"contextEngineTimeoutMs": known["contextEngineTimeoutMs"]["default"]}
    chosen = timeout | {key: value for key, value in (earlier | current).items() if key in known}
    paths = {"command": ENGINE_COMMAND, "home": str(home)}
    return dict.fromkeys(current) | chosen | paths


def _json_file(path: Path) -> dict[str, Any]:
    """Empty for a missing or broken file, which the next install replaces."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
