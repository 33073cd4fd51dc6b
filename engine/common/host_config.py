"""OpenClaw's configuration, read straight from its file: asking `openclaw` would cost seconds."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo

import pyjson5
from tzlocal import get_localzone_name

from engine.common.files import version_of
from engine.errors import EngineError

MAX_INCLUDE_DEPTH = 10  # the host's own limit
VARIABLE = re.compile(r"\$\{([A-Z_][A-Z0-9_]*)\}")


@dataclass(frozen=True)
class HostConfig:
    """A file that cannot be read counts as empty and sets `problem`: memory must outlive a typo there."""

    env: Mapping[str, str]
    state_dir: Path
    path: Path
    values: Mapping[str, Any]
    problem: str | None = None
    version: str = ""  # of the file, when it was read

    @classmethod
    def load(cls, env: Mapping[str, str]) -> Self:
        profile = env.get("OPENCLAW_PROFILE", "").strip()
        usual = "~/.openclaw" if profile.lower() in ("", "default") else f"~/.openclaw-{profile}"
        state_dir = _expand(env.get("OPENCLAW_STATE_DIR", "").strip() or usual, env)
        named = env.get("OPENCLAW_CONFIG_PATH", "").strip()
        path = _expand(named, env) if named else state_dir / "openclaw.json"
        version = version_of(path)
        try:
            return cls(env, state_dir, path, _read(path) if path.is_file() else {}, None, version)
        except EngineError as error:
            return cls(env, state_dir, path, {}, str(error), version)

    @property
    def is_stale(self) -> bool:
        return version_of(self.path) != self.version

    @cached_property
    def zone(self) -> ZoneInfo:
        """The user's time zone, found as the host finds it: its setting, else `TZ`, else the machine's."""
        for name in (self.get("agents", "defaults", "userTimezone"), self.env.get("TZ")):
            with suppress(KeyError, ValueError, OSError):
                return ZoneInfo(str(name or "").strip().removeprefix(":"))
        try:
            return ZoneInfo(get_localzone_name() or "UTC")
        except (KeyError, ValueError, OSError):  # the machine's zone has no IANA name
            return ZoneInfo("UTC")

    @property
    def exists(self) -> bool:
        return self.path.is_file()

    def get(self, *keys: str) -> Any:
        """The value at a path of keys, or None."""
        return _at(self.values, *keys)

    @property
    def agents(self) -> list[str]:
        return list(self._roster()) or ["main"]

    def agent_entry(self, agent: str) -> Mapping[str, Any]:
        """The agent's own settings, without the defaults that it inherits."""
        return self._roster().get(agent.lower(), {})

    def remembers(self, agent: str) -> bool:
        """False for an agent whose own `memory.search.enabled` is off.

        The top-level switch says nothing about us: `install` turns it off to stop the stock memory.
        """
        return _at(self.agent_entry(agent), "memory", "search", "enabled") is not False

    def extra_paths(self, agent: str) -> list[tuple[Path, str]]:
        """`memory.search.extraPaths`, shared and the agent's own, each with its glob or "".

        A relative path is the workspace's.
        """
        lists = (_at(it, "memory", "search", "extraPaths") for it in (self.values, self.agent_entry(agent)))
        entries = [entry for listed in lists if isinstance(listed, list) for entry in listed]
        pairs = ((_at(entry, "path") or entry, _at(entry, "pattern") or "") for entry in entries)
        return [
            (_substituted(path, self.env), str(pattern).strip())
            for path, pattern in pairs
            if isinstance(path, str) and path.strip()
        ]

    def agent_dir(self, agent: str) -> Path:
        return self.state_dir / "agents" / agent

    def sessions_dir(self, agent: str, callers: str) -> Path:
        """Where an older host keeps an agent's JSONL transcripts. The variable names the caller's alone."""
        named = self.env.get("OPENCLAW_SESSIONS_DIR") if agent == callers else None
        return Path(named or self.agent_dir(agent) / "sessions").expanduser()

    def workspace(self, agent: str) -> Path | None:
        """The folder the host gives this agent; None when there is no host to say."""
        if not self.exists or self.problem:
            return None
        agent = agent.lower()
        if one_for_all := self.get("plugins", "entries", "moon", "config", "workspace"):
            return _expand(one_for_all, self.env)
        if own := self.agent_entry(agent).get("workspace"):
            return _expand(own, self.env)
        shared = self.get("agents", "defaults", "workspace")
        if agent != self._first_agent():
            return _expand(shared, self.env) / agent if shared else self.state_dir / f"workspace-{agent}"
        folder = shared or self.env.get("OPENCLAW_WORKSPACE_DIR")
        return _expand(folder, self.env) if folder else self.state_dir / "workspace"

    @property
    def names_owner(self) -> bool:
        """Without a named owner the host marks every chat sender, the owner too, as not the owner."""
        if self.problem:
            return True  # unknown, so keep guests apart
        owners = self.get("commands", "ownerAllowFrom") or []
        return any(str(owner).strip() not in ("", "*") for owner in owners)

    def _roster(self) -> dict[str, Mapping[str, Any]]:
        entries = self.get("agents", "entries")
        if not isinstance(entries, Mapping):
            listed = self.get("agents", "list") or []
            entries = {entry["id"]: entry for entry in listed if isinstance(entry, Mapping) and "id" in entry}
        return {str(name).lower(): entry for name, entry in entries.items() if isinstance(entry, Mapping)}

    def _first_agent(self) -> str | None:
        """The agent that has the default workspace itself, not a folder inside it."""
        marked = [name for name, entry in self._roster().items() if entry.get("default")]
        candidates = marked or self.agents
        return candidates[0] if len(candidates) == 1 else None


def user_home(env: Mapping[str, str]) -> Path:
    return Path(env["HOME"]) if env.get("HOME") else Path.home()


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        if not isinstance(value, Mapping):
            return None
        value = value.get(key)
    return value


def _expand(text: str, env: Mapping[str, str]) -> Path:
    return _substituted(text, env).absolute()


def _substituted(text: str, env: Mapping[str, str]) -> Path:
    path = Path(VARIABLE.sub(lambda match: env.get(match[1], match[0]), str(text).strip()))
    if path.parts[:1] == ("~",):
        return Path(env.get("OPENCLAW_HOME") or user_home(env), *path.parts[1:])
    return path


def _read(path: Path, depth: int = 0) -> Any:
    if depth > MAX_INCLUDE_DEPTH:
        raise EngineError(f"{path} is included in a circle")
    try:
        value = pyjson5.decode(path.read_text(encoding="utf-8-sig").strip() or "{}")
    except (OSError, UnicodeDecodeError, pyjson5.Json5Exception) as error:
        reason = error.message if isinstance(error, pyjson5.Json5Exception) else error
        raise EngineError(f"cannot read OpenClaw's configuration {path}: {reason}") from error
    return _with_includes(value, path.parent, depth)


def _with_includes(value: Any, folder: Path, depth: int) -> Any:
    """Replace each `$include` by the files it names; keys beside it win."""
    if not isinstance(value, dict):
        return value
    own = {key: _with_includes(item, folder, depth) for key, item in value.items()}
    names = own.pop("$include", [])
    included: Any = {}
    for name in names if isinstance(names, list) else [names]:
        included = merged(included, _read(folder / str(name), depth + 1))
    return merged(included, own) if own else included


def merged(base: Any, over: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {key: merged(base.get(key), item) for key, item in over.items()}
