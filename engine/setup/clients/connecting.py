"""The plan that puts our hooks and MCP server into a client's settings, or takes them out."""

import difflib
import json
import re
import shlex
import sys
from collections.abc import Callable, MutableMapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from engine.clients.events import EVENTS
from engine.errors import InputError
from engine.setup.clients.client_files import ClientFiles, home_assignment
from engine.setup.plan import SetupStep, set_file
from engine.text.redact import redact

SERVER = "moon"
# Both the `engine` script and `python -m` import modules that would add a sixth to a hook's time.
PROGRAM = (sys.executable, "-P", "-c", "from engine.cli import main; main()")
_HOOK_SECS = 20  # more than a hook allows itself
_Settings = MutableMapping[str, Any]


def plan_connect(files: ClientFiles, home: Path, global_flags: Sequence[str]) -> list[SetupStep]:
    program, *words = [*PROGRAM, *global_flags]
    command = f"{home_assignment(home)} {shlex.join([program, *words, 'hook', files.client])}"
    handler = {"type": "command", "command": command, "timeout": _HOOK_SECS}
    server = {
        "command": program,
        "args": [*words, "mcp", "--client", files.client],
        "env": {"MOON_HOME": str(home)},
    }
    return _plan(files, handler, server)


def plan_disconnect(files: ClientFiles) -> list[SetupStep]:
    return _plan(files, None, None)


def _plan(files: ClientFiles, handler: _Settings | None, server: _Settings | None) -> list[SetupStep]:
    return [
        *_edited(files.hooks, lambda settings: _set_hooks(settings, files.client, handler)),
        *_edited(files.servers, lambda settings: _set_server(settings, files.servers_key, server)),
    ]


def _set_hooks(settings: _Settings, client: str, handler: _Settings | None) -> None:
    """Changes ours where they stand: Codex keeps its approval of a hook by position."""
    hooks = settings.setdefault("hooks", {})
    for event in EVENTS:
        groups = hooks.setdefault(event, [])
        ours = [(g, h) for g in groups for h in g.get("hooks", []) if _is_our_hook(h, client)]
        if handler and ours:
            ours.pop(0)[1].update(handler)
        elif handler:
            groups.append({"hooks": [handler]})
        for group, stale in ours:
            group["hooks"].remove(stale)
            if not group["hooks"]:
                groups.remove(group)
        if not groups:
            del hooks[event]
    if not hooks:
        del settings["hooks"]


def _is_our_hook(handler: _Settings, client: str) -> bool:
    return bool(re.search(rf"\b(?:engine|moon)\b.* hook {client}$", handler.get("command", "")))


def _set_server(settings: _Settings, key: str, server: _Settings | None) -> None:
    """Leaves alone a server of our name that the person added themselves."""
    known = settings.get(key, {}).get(SERVER)
    if known == server or (known and "--client" not in known.get("args", [])):
        return
    if server:
        settings[key] = settings.get(key) or {}
        settings[key][SERVER] = server
    elif len(settings[key]) > 1:
        del settings[key][SERVER]
    else:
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
        after = (
            json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) if settings else ""
        )
    after += "\n" if after and (before.endswith("\n") or not before) else ""
    # No lines of context: these files also hold keys.
    changed = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))[2:]
    shown = [f"  {line}" for line in changed if not line.startswith("@@")]
    return set_file(path, after.encode() or None, "\n".join([f"change {path}:", *map(redact, shown)]))
