"""What every command is given: the home's shared parts, and who is calling."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from engine.access import MAIN_SESSION, Access, Sender, SessionKey, Viewer
from engine.common.host_config import HostConfig
from engine.errors import InputError, NotAllowed, NotFound
from engine.models.embedding.embedder import Embedder
from engine.notes.folder import Workspace
from engine.runtime import Runtime
from engine.settings import Settings
from engine.store.audit import Cause
from engine.store.database import Store
from engine.store.models import Session

# A command may declare this as a parameter. `invoke` makes it the caller's, so read `Context.key`.
SessionKeyText = Annotated[str | None, "The host's key of the session, which decides the audience."]


@dataclass(frozen=True)
class Caller:
    """Any RPC call may carry these beside the command's own parameters."""

    agent: Annotated[str, "The agent whose memory this is. A session key's agent overrides it."] = "main"
    workspace: Annotated[Path | None, "The folder that holds MEMORY.md."] = None
    session_key: SessionKeyText = None
    sender_id: Annotated[str | None, "Who is speaking, as their channel knows them."] = None
    sender_channel: Annotated[str | None, "That channel, such as telegram."] = None
    sender_is_owner: Annotated[bool | None, "Whether the host takes them for the owner."] = None
    owner_named: Annotated[bool | None, "Whether the host's configuration names an owner."] = None
    place: Annotated[dict[str, Any] | None, "The caller's folder, as another process saw it."] = None
    allow_out_of_bounds: Annotated[bool, "It has no effect."] = False

    @property
    def sender(self) -> Sender:
        return Sender(self.sender_id, self.sender_channel, self.sender_is_owner)


@dataclass(frozen=True)
class Context:
    """One call. Its key, workspace and viewer are each worked out once, when first needed."""

    runtime: Runtime
    caller: Caller

    def as_caller(self, **fields: Any) -> "Context":
        """Makes a context for another caller. Takes `Caller`'s fields."""
        return Context(self.runtime, replace(self.caller, **fields))

    def in_session(self, session_id: str | None) -> "Context":
        """Takes on the recorded key of a session named by id alone, or a group could pass for the owner."""
        if self.caller.session_key or not session_id:
            return self
        rows = self.store.query("chats/key_of", agent=self.agent, name=session_id)
        return self.as_caller(session_key=rows[0][0]) if rows else self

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
        caller = self.caller
        return Access(
            self.key, caller.sender, self.settings, self.host_config, lambda: self.store, caller.owner_named
        )

    @cached_property
    def viewer(self) -> Viewer:
        return self.access.viewer(self.workspace)

    @cached_property
    def named_workspace(self) -> Path | None:
        """The flag, the environment, or the host's choice."""
        named = self.caller.workspace or self.settings.env.get("OPENCLAW_WORKSPACE")
        chosen = named or self.host_config.workspace(self.agent)
        return Path(chosen).expanduser().resolve() if chosen else None

    @cached_property
    def workspace(self) -> Path:
        """The one named, the one last used, or a folder of our own."""
        if self.named_workspace:
            return self.named_workspace
        if known := self.store.query("agent_workspace", agent=self.agent):
            return Path(known[0][0])
        if not self.agent.replace("-", "").replace("_", "").isalnum():
            raise InputError(f"the agent id {self.agent!r:.60} may hold only letters, digits, - and _")
        own = self.settings.home / "workspaces" / self.agent
        own.mkdir(mode=0o700, parents=True, exist_ok=True)
        return own.resolve()

    @property
    def notes(self) -> Workspace:
        """The caller's Markdown memory."""
        return Workspace(self.store, self.workspace)

    @property
    def sessions_folder(self) -> Path:
        """Where an older host keeps this agent's JSONL transcripts."""
        named = self.settings.env.get("OPENCLAW_SESSIONS_DIR")
        return Path(named or self.host_config.state_dir / "agents" / self.agent / "sessions").expanduser()

    @property
    def actor(self) -> str:
        """Who `history` names for a change: the session that asked for it, or the operator."""
        return str(self.key) if self.caller.session_key else "operator"

    def cause(self, action: str, reason: str = "") -> Cause:
        """Describes a change for `history`. Refuses an incognito session, of which nothing may be stored."""
        if self.key.is_incognito:
            raise NotAllowed("nothing is stored from an incognito session")
        return Cause(self.actor, action, reason)

    def session(self, session_id: str | None = None) -> Session:
        """Finds the session with this id, else the latest with the caller's key, else the agent's latest."""
        matching = Session.select().where(Session.agent == self.agent).order_by(Session.last_at.desc())
        if session_id:
            matching = matching.where(Session.name == session_id)
        elif self.caller.session_key:
            matching = matching.where(Session.key == str(self.key))
        with self.store.reading():
            found: Session | None = matching.first()
        if not found:
            raise NotFound(f"no session {session_id or 'at all'} is recorded for agent {self.agent}")
        return found
