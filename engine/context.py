"""What every command is given: the home's shared parts, and who is calling."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from engine.access import MAIN_SESSION, OWNER, Sender, SessionKey, Viewer, audience_of, forum_of
from engine.common.host_config import HostConfig
from engine.errors import InputError, NotAllowed, NotFound
from engine.index.vectors import model_in_use
from engine.models.embedding.embedder import Embedder
from engine.models.llm import HostCall, Model, choose_model
from engine.notes.folder import Workspace
from engine.settings import Settings
from engine.store.audit import Cause
from engine.store.database import Clock, Store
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
    allow_out_of_bounds: Annotated[bool, "Accepted for Moon's scripts. It has no effect."] = False

    @property
    def sender(self) -> Sender:
        return Sender(self.sender_id, self.sender_channel, self.sender_is_owner)


class Runtime:
    """What all callers of one home share. The file is opened on first use, and again after `close`."""

    def __init__(
        self, settings: Settings, clock: Clock, on_opening: Callable[[Store, Settings], None] | None = None
    ) -> None:
        self.settings = settings
        self.clock = clock
        self._host_config = HostConfig.load(settings.env)
        self.call_host: HostCall | None = None  # set while the plugin is at the other end of `serve`
        self.serving = False  # the process outlives the call, so work may go on in the background
        self._on_opening = on_opening
        self._opening = threading.Lock()
        self._store: Store | None = None
        self._embedder: Embedder | None = None

    @property
    def host_config(self) -> HostConfig:
        """Read again when its file changes, as the host does."""
        if self._host_config.is_stale:
            self._host_config = self._host_config.reloaded()
            if (store := self._store) and not self._host_config.problem:
                store.zone = self.zone
        return self._host_config

    @property
    def zone(self) -> ZoneInfo:
        """The time zone that decides what day it is."""
        return self.settings.zone if self.settings.distill.residential_timezone else self.host_config.zone

    @property
    def store(self) -> Store:
        with self._opening:
            if not self._store:
                self._store = Store(self.settings.database, clock=self.clock, zone=self.zone)
                if self._on_opening:
                    self._on_opening(self._store, self.settings)
            return self._store

    @property
    def embedder(self) -> Embedder:
        with self._opening:
            self._embedder = self._embedder or Embedder(self.settings, lambda: model_in_use(self.store))
            return self._embedder

    def reload(self, env: Mapping[str, str]) -> None:
        """Reads the settings again, for a command that has just changed their files."""
        self.close()
        self.settings = Settings.load(self.settings.home, env)
        self._host_config = HostConfig.load(self.settings.env)

    def close(self) -> None:
        with self._opening:
            parts, self._store, self._embedder = (self._store, self._embedder), None, None
        for part in parts:
            if part:
                part.close()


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

    @property
    def owner_named(self) -> bool:
        if self.caller.owner_named is not None:
            return self.caller.owner_named
        host = self.host_config
        return host.names_owner or not host.exists  # with no host to ask, keep guests apart

    @cached_property
    def viewer(self) -> Viewer:
        with self.store.reading():
            audience = audience_of(self.key, self.caller.sender, owner_named=self.owner_named)
        return Viewer(
            self.agent, self.workspace, audience, self._also_sees(audience), incognito=self.is_off_record
        )

    def _also_sees(self, audience: str) -> tuple[str, ...]:
        if project := self.key.project:  # a project's facts are filed in the guild of its name
            return (f"guild:{project}", *([OWNER] if self.settings.clients.personal_memory else []))
        if self.key.is_group:
            return tuple(chat for chat in self._chats() if forum_of(chat) == forum_of(audience))
        # Not in a cron job, whose result may be posted to a group.
        if audience == OWNER and self.settings.privacy.recall_groups and not self.key.is_cron:
            return tuple(self._chats())
        return ()

    def _chats(self) -> list[str]:
        return [audience for (audience,) in self.store.query("chats/chat_audiences", agent=self.agent)]

    def leaves_out(self, key: SessionKey) -> bool:
        """Whether our settings or the host's say that this chat is neither recorded nor given packets."""
        privacy = self.settings.privacy
        return (
            not self.host_config.remembers(key.agent)
            or key.agent in map(str.lower, privacy.excluded_agents)
            or any(map(key.matches, privacy.excluded_chats))
        )

    @property
    def is_paused(self) -> bool:
        return bool(self.store.query("chats/is_paused", key=str(self.key)))

    @property
    def is_off_record(self) -> bool:
        """Whether nothing of the caller's chat may be stored now, not even a query."""
        return self.key.is_incognito or self.leaves_out(self.key) or self.is_paused

    def require_owner(self) -> None:
        # The operator is let in without opening the database, which may be what is to be repaired.
        is_operator = self.key.is_main and self.caller.sender == Sender()
        if is_operator or OWNER in self.viewer.audiences:
            return
        if self.key.project:
            raise NotAllowed("a coding client may only read while [clients] personal_memory is false")
        raise NotAllowed("only the owner may do this, and not from a group chat")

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
        return Workspace(self.store, self.workspace, self.settings.logs)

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

    def language_model(
        self, role: str, provider: str | None = None, model: str | None = None
    ) -> Model | None:
        """Chooses the model for a role. A provider or model given here replaces the role's variables."""
        env = dict(self.settings.env)
        if provider or model:
            env |= {f"MOON_{role}_PROVIDER": provider or "", f"MOON_{role}_MODEL": model or ""}
        return choose_model(role, env, self.settings.home, self.runtime.call_host, self.agent)
