"""Where a client keeps its settings, and the plans that add our hooks, server and skill or take them out."""

import difflib
import json
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from engine.clients.events import EVENTS, SESSION_END, TOOL_FAILED, TOOL_USED
from engine.clients.screening import OPENCLAW_VARIABLES
from engine.common import tool_names
from engine.common.host_config import user_home
from engine.errors import InputError
from engine.settings import Settings
from engine.setup.plan import SetupStep, set_file
from engine.text.redact import redact

SERVER = "moon"
# Both the `engine` script and `python -m` import modules that would add a sixth to a hook's time.
# -E and -P keep a project's own `engine` package from being taken for ours.
PROGRAM = (sys.executable, "-E", "-P", "-c", "from engine.cli import main; main()")
_HOOK_SECS = 20  # more than a hook allows itself
_SESSION_END_SECS = 3  # the most that Codex allows
_READING_TOOLS = [f"mcp__{SERVER}__{name}" for name in tool_names.READING]
_WORD_START = re.compile("(?<=.)(?=[A-Z])")
_Settings = MutableMapping[str, Any]


@dataclass(frozen=True)
class ClientFiles:
    client: str
    hooks: Path
    servers: Path
    servers_key: str
    sessions: Path

    @classmethod
    def of(cls, client: str, env: Mapping[str, str]) -> "ClientFiles":
        user = user_home(env)
        if client == "codex":
            own = Path(env.get("CODEX_HOME") or user / ".codex").expanduser()
            return cls(client, own / "hooks.json", own / "config.toml", "mcp_servers", own / "sessions")
        named = Path(env["CLAUDE_CONFIG_DIR"]).expanduser() if env.get("CLAUDE_CONFIG_DIR") else None
        hooks = (named or user / ".claude") / "settings.json"
        return cls(client, hooks, (named or user) / ".claude.json", "mcpServers", hooks.with_name("projects"))


def home_assignment(home: Path) -> str:
    """Gives the opening of our hooks' command."""
    return f"MOON_HOME={shlex.quote(str(home))}"


def connected_clients(settings: Settings) -> list[str]:
    """Finds those with this home's hooks, without parsing files that may be in any state."""
    opening = json.dumps(f"{home_assignment(settings.home)} ", ensure_ascii=False).strip('"').encode()
    clients = (ClientFiles.of(client, settings.env) for client in ("claude-code", "codex"))
    return [each.client for each in clients if each.hooks.is_file() and opening in each.hooks.read_bytes()]


def plan_connect(files: ClientFiles, home: Path, global_flags: Sequence[str]) -> list[SetupStep]:
    program, *words = [*PROGRAM, *global_flags]
    command = f"{home_assignment(home)} {shlex.join([program, *words, 'hook', files.client])}"
    arguments = [*words, "mcp", "--client", files.client]
    server = {"command": program, "args": arguments, "env": {"MOON_HOME": str(home)}}
    if files.client == "codex":  # it hands a server no other variable unasked
        server["env_vars"] = list(OPENCLAW_VARIABLES)
    return _plan(files, command, server)


def plan_disconnect(files: ClientFiles) -> list[SetupStep]:
    return _plan(files, None, None)


def plan_personal(config: Path) -> list[SetupStep]:
    return _edited(config, lambda settings: settings.setdefault("clients", {}).update(personal_memory=True))


def plan_codex_skill(env: Mapping[str, str], *, is_wanted: bool) -> list[SetupStep]:
    """The skill that is only Markdown. Removing it takes its folder too, unless someone has added to that."""
    folder = ClientFiles.of("codex", env).hooks.with_name("skills") / "moon-engine-for-codex"
    files = {folder / it.name: it for it in sorted(Path(__file__).with_name("codex_skill").glob("*.md"))}
    if is_wanted:
        return [step for to, it in files.items() for step in set_file(to, it.read_bytes(), f"write {to}")]
    plan = [step for file in files for step in set_file(file, None, f"remove {file}")]
    is_only_ours = folder.is_dir() and set(folder.iterdir()) <= files.keys()
    return [*plan, SetupStep(f"remove {folder}", folder.rmdir)] if is_only_ours else plan


def our_hooks(settings: _Settings, client: str) -> Iterator[tuple[str, str, _Settings]]:
    """Yields each of our handlers with its event, and its position as Codex names it."""
    for event, groups in settings.get("hooks", {}).items():
        for group_number, group in enumerate(groups if event in EVENTS[client] else []):
            for number, handler in enumerate(group.get("hooks", [])):
                if _is_our_hook(handler, client):
                    yield event, f"{_WORD_START.sub('_', event).lower()}:{group_number}:{number}", handler


def approval_of(config: _Settings, files: ClientFiles, position: str) -> Any:
    return config.get("hooks", {}).get("state", {}).get(f"{files.hooks}:{position}", {})


def _plan(files: ClientFiles, command: str | None, server: _Settings | None) -> list[SetupStep]:
    changed: list[str] = []

    def edit_hooks(settings: _Settings) -> None:
        changed.extend(at for _, at, hook in our_hooks(settings, files.client) if hook["command"] != command)
        _set_hooks(settings, files.client, command)
        if files.client == "claude-code":  # Codex goes by the tools' own hints
            _allow_reading(settings, is_allowed=bool(command))

    def edit_servers(settings: _Settings) -> None:
        _set_server(settings, files.servers_key, server)
        for position in changed:  # Codex's approval was of the old command, and would hide that it has lapsed
            approval_of(settings, files, position).pop("trusted_hash", None)

    return [*_edited(files.hooks, edit_hooks), *_edited(files.servers, edit_servers)]


def _set_hooks(settings: _Settings, client: str, command: str | None) -> None:
    """Changes ours where they stand: Codex keeps its approval of a hook by position."""
    hooks = settings.setdefault("hooks", {})
    for event in EVENTS[client]:
        groups = hooks.setdefault(event, [])
        ours = [(g, h) for g in groups for h in g.get("hooks", []) if _is_our_hook(h, client)]
        if command and ours:
            ours.pop(0)[1]["command"] = command
        elif command:
            timeout = _SESSION_END_SECS if event == SESSION_END else _HOOK_SECS
            matcher = {"matcher": "Bash"} if event in (TOOL_USED, TOOL_FAILED) else {}
            groups.append({**matcher, "hooks": [{"type": "command", "command": command, "timeout": timeout}]})
        for group, stale in ours:
            group["hooks"].remove(stale)
            if not group["hooks"]:
                groups.remove(group)
        _drop_if_empty(hooks, event)
    _drop_if_empty(settings, "hooks")


def _is_our_hook(handler: _Settings, client: str) -> bool:
    return bool(re.search(rf"\b(?:engine|moon)\b.* hook {client}$", handler.get("command", "")))


def _allow_reading(settings: _Settings, *, is_allowed: bool) -> None:
    permissions = settings.setdefault("permissions", {})
    allowed = permissions.setdefault("allow", [])
    if is_allowed:
        allowed += [tool for tool in _READING_TOOLS if tool not in allowed]
    else:
        allowed[:] = [rule for rule in allowed if rule not in _READING_TOOLS]
    _drop_if_empty(permissions, "allow")
    _drop_if_empty(settings, "permissions")


def _set_server(settings: _Settings, key: str, server: _Settings | None) -> None:
    """Leaves alone a server of our name that the person added, and whatever they added to ours."""
    known = settings.get(key, {}).get(SERVER)
    if known == server or (known and "--client" not in known.get("args", [])):
        return
    if server and known:
        merged = {**server, "env": {**known.get("env", {}), **server["env"]}}
        if "env_vars" in server:
            merged["env_vars"] = list(dict.fromkeys([*known.get("env_vars", []), *server["env_vars"]]))
        known.update({name: value for name, value in merged.items() if known.get(name) != value})
    elif server:
        settings[key] = settings.get(key) or {}
        settings[key][SERVER] = server
    elif len(settings[key]) > 1:
        del settings[key][SERVER]
    else:
        del settings[key]


def _drop_if_empty(settings: _Settings, key: str) -> None:
    if not settings[key]:
        del settings[key]


def _edited(path: Path, edit: Callable[[_Settings], None]) -> list[SetupStep]:
    """Plans the edit of a JSON or TOML file in its own layout. A file left with nothing in it is removed."""
    is_toml = path.suffix == ".toml"
    load: Callable[[str], Any] = tomlkit.parse if is_toml else lambda text: json.loads(text.strip() or "{}")
    try:
        before = path.read_text("utf-8-sig") if path.exists() else ""
        settings = load(before)
        edit(settings)
    except (ValueError, AttributeError, TypeError) as error:
        raise InputError(f"{path} is not as its client writes it, and was left alone: {error}") from None
    if settings == load(before):
        return []
    if is_toml:
        after = tomlkit.dumps(settings).strip("\n")
    else:
        indent = re.search(r"\n([ \t]+)", before)
        after = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
        after = after if settings else ""
    after += "\n" if after and (before.endswith("\n") or not before) else ""
    # No lines of context: these files also hold keys.
    changed = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))[2:]
    shown = [f"  {line}" for line in changed if not line.startswith("@@")]
    return set_file(path, after.encode() or None, "\n".join([f"change {path}:", *map(redact, shown)]))
