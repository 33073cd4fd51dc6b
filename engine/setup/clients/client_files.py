"""Where Claude Code and Codex keep their settings."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from engine.common.host_config import user_home
from engine.settings import Settings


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
