"""What every command is given: the home's shared parts, and who is calling."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from engine.access import MAIN_SESSION, Access, Sender, SessionKey, Viewer
from engine.common.host_config import HostConfig
from engine.errors import NotAllowed
from engine.models.embedding.embedder import Embedder
from engine.notes.folder import Workspace
from engine.runtime import Runtime
from engine.settings import Settings
from engine.store.audit import Cause
from engine.store.database import Store


@dataclass(frozen=True)
class Caller:
    """Any RPC call may carry these beside the command's own parameters."""

    agent: Annotated[str, "The agent whose memory this is. A session key's agent overrides it."] = "main"
    workspace: Annotated[Path | None, "The folder that holds MEMORY.md."] = None
    session_key: Annotated[str | None, "The host's key of the session, which decides the audience."] = None
    sender_id: Annotated[str | None, "Who is speaking, as their channel knows them."] = None
    sender_channel: Annotated[str | None, "That channel, such as telegram."] = None
    sender_is_owner: Annotated[bool | None, "Whether the host takes them for the owner."] = None
    owner_named: Annotated[bool | None, "Whether the host's configuration names an owner."] = None
    place: Annotated[dict[str, Any] | None, "The caller's folder, as another process saw it."] = None


@dataclass(frozen=True)
class Context:
    """A home as one caller has it. Each part is worked out elsewhere, once, when it is first needed."""

    runtime: Runtime
    caller: Caller

    def as_caller(self, **fields: Any) -> "Context":
        """Makes a context for another caller. Takes `Caller`'s fields."""
        return Context(self.runtime, replace(self.caller, **fields))

    @property
    def settings(self) -> Settings:
        return self.runtime.settings

    @property
    def host_config(self) -> HostConfig:
        return self.runtime.host_config

    @property
    def store(self) -> Store:
        return self.runtime.store

    @property
    def embedder(self) -> Embedder:
        return self.runtime.embedder

    @cached_property
    def key(self) -> SessionKey:
        return SessionKey.parse(self.caller.session_key or MAIN_SESSION, self.caller.agent.lower())

    @property
    def agent(self) -> str:
        return self.key.agent

    @cached_property
    def access(self) -> Access:
        caller, is_named = self.caller, self.caller.owner_named
        sender = Sender(caller.sender_id, caller.sender_channel, caller.sender_is_owner)
        return Access(self.key, sender, self.settings, self.host_config, lambda: self.store, is_named)

    @cached_property
    def viewer(self) -> Viewer:
        return self.access.viewer(self.workspace)

    @cached_property
    def workspace(self) -> Path:
        return self.runtime.workspace_of(self.agent, self.caller.workspace)

    @cached_property
    def notes(self) -> Workspace:
        """The caller's Markdown memory."""
        return Workspace(self.store, self.workspace)

    @property
    def actor(self) -> str:
        """Who `history` names for a change: the session that asked for it, or the operator."""
        return str(self.key) if self.caller.session_key else "operator"

    def cause(self, action: str, reason: str = "") -> Cause:
        """Describes a change for `history`. Refuses an incognito session, of which nothing may be stored."""
        if self.key.is_incognito:
            raise NotAllowed("nothing is stored from an incognito session")
        return Cause(self.actor, action, reason)
