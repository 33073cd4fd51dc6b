"""What all callers of one home share: its settings, its database, its workspaces and its models."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol
from zoneinfo import ZoneInfo

from engine.common.host_config import HostConfig
from engine.errors import EngineError, InputError
from engine.index.vectors import model_in_use
from engine.models.embedding.embedder import Embedder
from engine.models.llm import HostCall, Model, choose_model
from engine.settings import Settings
from engine.store.database import Clock, Store

WORKSPACES = "workspaces"  # in the home, for agents that have none of their own
OnOpening = Callable[[Store, Settings], None]


class Relay(Protocol):
    """The connection to the machine that has the memory."""

    def call(self, call: dict[str, Any], wait_secs: float, *, after_queue: bool) -> dict[str, Any]: ...

    def queue(self, call: dict[str, Any], wait_secs: float) -> None: ...


class Runtime:
    """The database is opened on first use, and again after `close`."""

    def __init__(self, settings: Settings, clock: Clock, on_opening: OnOpening = lambda *_: None) -> None:
        self.settings = settings
        self.clock = clock
        self.call_host: HostCall | None = None  # set while the plugin is at the other end of `serve`
        self.relay: Relay | None = None  # set in an engine that stays up
        self.serving = False  # the process outlives the call, so work may go on in the background
        self.catching_up: Future[int] | None = None  # the reading for plans that a turn last started
        self._host_config = HostConfig.load(settings.env)
        self._on_opening = on_opening
        self._opening = threading.Lock()
        self._store: Store | None = None
        self._embedder: Embedder | None = None

    @property
    def host_config(self) -> HostConfig:
        """Read again when its file changes, as the host does."""
        if self._host_config.is_stale:
            self._host_config = HostConfig.load(self.settings.env)
            if (store := self._store) and not self._host_config.problem:
                store.zone = self.zone
        return self._host_config

    @property
    def zone(self) -> ZoneInfo:
        """The time zone that decides what day it is."""
        chosen = self.settings.distill.residential_timezone
        return ZoneInfo(chosen) if chosen else self.host_config.zone

    @property
    def store(self) -> Store:
        with self._opening:
            if not self._store:
                self._store = Store(
                    self.settings.database,
                    clock=self.clock,
                    zone=self.zone,
                    on_opening=lambda store: self._on_opening(store, self.settings),
                )
            return self._store

    @property
    def embedder(self) -> Embedder:
        with self._opening:
            self._embedder = self._embedder or Embedder(self.settings, lambda: model_in_use(self.store))
            return self._embedder

    def named_workspace(self, agent: str, given: Path | None) -> Path | None:
        """The caller's choice, the environment's, or the host's."""
        chosen = given or self.settings.env.get("OPENCLAW_WORKSPACE") or self.host_config.workspace(agent)
        return Path(chosen).expanduser().resolve() if chosen else None

    def workspace_of(self, agent: str, given: Path | None = None) -> Path:
        """The one named, the one last used, or a folder of our own."""
        if named := self.named_workspace(agent, given):
            return named
        if known := self.store.query("agent_workspace", agent=agent):
            return Path(known[0][0])
        if not agent.replace("-", "").replace("_", "").isalnum():
            raise InputError(f"the agent id {agent!r:.60} may hold only letters, digits, - and _")
        (own := self.settings.home / WORKSPACES / agent).mkdir(mode=0o700, parents=True, exist_ok=True)
        return own.resolve()

    def language_model(
        self, role: str, agent: str, provider: str | None = None, model: str | None = None
    ) -> Model | None:
        """Chooses the model for a role. A provider or model given here replaces the role's variables."""
        env, role = dict(self.settings.env), self.settings.job_name(role)
        if provider or model:
            env |= {f"MOON_{role}_PROVIDER": provider or "", f"MOON_{role}_MODEL": model or ""}
        return choose_model(role, env, self.settings.home, self.call_host, agent)

    def with_variables(self, variables: Mapping[str, str]) -> "Runtime":
        """Gives the same home as a process with other variables has it. An empty one is not set."""
        environ = {name: value for name, value in {**self.settings.environ, **variables}.items() if value}
        other = Runtime(Settings.load(self.settings.home, environ), self.clock, self._on_opening)
        other.serving, other.relay = self.serving, self.relay
        if other.settings.embed == self.settings.embed:
            other._embedder = self.embedder
        return other

    def refresh(self) -> None:
        """Takes up settings whose files have changed.

        While they cannot be read, every call fails: the edit may have been meant to keep something out.
        """
        earlier = self.settings
        if not earlier.is_stale:
            return
        try:
            self.settings = Settings.load(earlier.home, earlier.environ)
        except InputError as error:
            raise EngineError(str(error)) from None  # no fault of the call, which is worth sending again
        self._host_config = HostConfig.load(self.settings.env)
        if store := self._store:
            store.zone = self.zone
        if (self.settings.embed, self.settings.env) != (earlier.embed, earlier.env):
            self._embedder = None  # calls under way keep theirs

    def close(self) -> None:
        with self._opening:
            store, self._store, self._embedder = self._store, None, None
        if store:
            store.close()
