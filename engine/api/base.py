"""What every command stands on: the home's shared parts, and who is calling."""

import copy
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

from engine.access import MAIN_SESSION, Sender, SessionKey, Viewer, audience_of
from engine.api.command import COMMANDS
from engine.declared import unknown_name
from engine.errors import InputError, NotAllowed
from engine.host_config import HostConfig
from engine.index.embedder import Embedder
from engine.providers import HostCall
from engine.report import Result
from engine.settings import Settings
from engine.store.database import Clock, Store

SessionId = Annotated[str | None, "The host's id of the session."]
SessionKeyText = Annotated[str | None, "The host's key of the session, which decides the audience."]
DryRun = Annotated[bool, "Show what would be done, and change nothing."]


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
    allow_out_of_bounds: Annotated[bool, "Allow writing outside the home and the workspace."] = False


class Runtime:
    """What all callers of one home share. The file is opened on first use, and again after `close`."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.settings = settings
        self.clock = clock
        self.host_config = HostConfig.load(settings.env)
        self.call_host: HostCall | None = None  # set while the plugin is at the other end of `serve`
        self.serving = False  # the process outlives the call, so work may go on in the background
        self._opening = threading.Lock()
        self._store: Store | None = None
        self._embedder: Embedder | None = None

    @property
    def store(self) -> Store:
        with self._opening:
            self._store = self._store or Store(
                self.settings.database, clock=self.clock, zone=self.settings.zone
            )
            return self._store

    @property
    def embedder(self) -> Embedder:
        with self._opening:
            self._embedder = self._embedder or Embedder(self.settings.embed)
            return self._embedder

    def close(self) -> None:
        with self._opening:
            parts, self._store, self._embedder = (self._store, self._embedder), None, None
        for part in parts:
            if part:
                part.close()


class EngineBase:
    def __init__(
        self,
        home: Path | str | None = None,
        *,
        workspace: Path | str | None = None,
        agent: str = "main",
        environ: Mapping[str, str] | None = None,
        clock: Clock = time.time,
    ) -> None:
        self.runtime = Runtime(Settings.load(home, environ), clock)
        self.caller = Caller(agent, Path(workspace) if workspace else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self.runtime.close()

    def as_caller(self, **fields: Any) -> Self:
        """The same memory as someone else sees it. Takes `Caller`'s fields."""
        engine = copy.copy(self)
        engine.caller = replace(self.caller, **fields)
        return engine

    def run(self, name: str, arguments: Mapping[str, object]) -> Result:
        """Runs a command on arguments from outside the program."""
        if name not in COMMANDS:
            raise InputError(unknown_name("command", name, list(COMMANDS)))
        return COMMANDS[name].method(self, **COMMANDS[name].checked(arguments))

    @property
    def settings(self) -> Settings:
        return self.runtime.settings

    @property
    def store(self) -> Store:
        return self.runtime.store

    @property
    def agent(self) -> str:
        return self.key().agent

    @property
    def workspace(self) -> Path:
        return self.workspace_of(self.agent)

    @property
    def owner_named(self) -> bool:
        if self.caller.owner_named is not None:
            return self.caller.owner_named
        host = self.runtime.host_config
        return host.names_owner or not host.exists  # with no host to ask, keep guests apart

    def key(self, session_key: str | None = None) -> SessionKey:
        """The given key, else the caller's, else the main session's."""
        return SessionKey.parse(
            session_key or self.caller.session_key or MAIN_SESSION, self.caller.agent.lower()
        )

    def workspace_of(self, agent: str) -> Path:
        """The flag, the environment, the host's choice, the one last used, or a folder of our own."""
        named = self.caller.workspace or self.settings.env.get("OPENCLAW_WORKSPACE")
        if chosen := named or self.runtime.host_config.workspace(agent):
            return Path(chosen).expanduser().resolve()
        if known := self.store.query("agent_workspace", agent=agent):
            return Path(known[0][0])
        if not agent.replace("-", "").replace("_", "").isalnum():
            raise InputError(f"the agent id {agent!r:.60} may hold only letters, digits, - and _")
        own = self.settings.home / "workspaces" / agent
        own.mkdir(mode=0o700, parents=True, exist_ok=True)
        return own.resolve()

    def viewer(self, session_key: str | None = None) -> Viewer:
        key, caller = self.key(session_key), self.caller
        sender = Sender(caller.sender_id, caller.sender_channel, caller.sender_is_owner)
        with self.store.reading():
            audience = audience_of(key, sender, owner_named=self.owner_named)
        return Viewer(key.agent, self.workspace_of(key.agent), audience, incognito=key.is_incognito)

    def require_in_bounds(self, target: Path) -> None:
        """Guards a write that the caller did not aim at a folder by name."""
        allowed = self.caller.allow_out_of_bounds or self.settings.env.get("MOON_ALLOW_OUT_OF_BOUNDS") == "1"
        roots = (self.settings.home.resolve(), self.workspace)
        if not allowed and not any(target.resolve().is_relative_to(root) for root in roots):
            raise NotAllowed(
                f"E004: {target} is outside the home and the workspace; see --allow-out-of-bounds"
            )

    def require_owner(self, session_key: str | None = None) -> None:
        is_operator = self.key(session_key).is_main and self.caller.sender_id is None
        if not is_operator and not self.viewer(session_key).is_owner:
            raise NotAllowed("only the owner may do this, and not from a group chat")
