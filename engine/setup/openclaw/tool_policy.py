"""Which of the memory tools OpenClaw's tool policy keeps from an agent."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from engine.common.host_config import HostConfig
from engine.setup.openclaw.program import PLUGIN_ID
from engine.setup.openclaw.wiring import manifest

STOCK_TOOLS = ("memory_search", "memory_get")  # the host's `group:memory`


def hidden_tools(host: HostConfig, agent: str) -> dict[str, list[str]]:
    """The hidden tools, under the setting that hides them. Rules by provider or sender are not read."""
    common, own = host.get("tools") or {}, host.agent_entry(agent).get("tools") or {}
    hidden: dict[str, list[str]] = {}
    for tool, metadata in manifest()["toolMetadata"].items():
        cause = (
            _profile_hiding(tool, metadata["profiles"], common | own)
            or _list_hiding(tool, common, "tools")
            or _list_hiding(tool, own, f"agents.entries.{agent}.tools")
        )
        if cause:
            hidden.setdefault(cause, []).append(tool)
    return hidden


def _profile_hiding(tool: str, its_profiles: list[str], policy: Mapping[str, Any]) -> str | None:
    profile = policy.get("profile", "full")
    is_offered = profile in ("full", *its_profiles) or _lists(policy.get("alsoAllow"), tool)
    return None if is_offered else f"the tool profile {profile}"


def _list_hiding(tool: str, policy: Mapping[str, Any], path: str) -> str | None:
    if _lists(policy.get("deny"), tool):
        return f"{path}.deny"
    return f"{path}.allow" if policy.get("allow") and not _lists(policy["allow"], tool) else None


def _lists(patterns: list[str] | None, tool: str) -> bool:
    groups = {PLUGIN_ID, "group:plugins", *(["group:memory"] if tool in STOCK_TOOLS else [])}
    entries = (str(pattern).strip().lower() for pattern in patterns or [])
    return any(entry in groups or fnmatchcase(tool, entry) for entry in entries)
