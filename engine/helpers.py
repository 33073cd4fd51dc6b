"""Members of `Engine` that are not commands, kept for the programs that use them."""

import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from engine.access import SessionKey, Viewer
from engine.commands.distill import Normed, Synthesised, norm, syns
from engine.commands.embed import Embedded, described
from engine.context import Context
from engine.distill.utterances import Utterance
from engine.errors import NotAllowed
from engine.host.first_import import FirstImport, import_everything, import_plan
from engine.index.backlog import embed_pending
from engine.providers import Model
from engine.recall.packet import Packet, PacketRequest, last_prompt, packet_for
from engine.recall.ranking import Ranker
from engine.registry import command_named, invoke
from engine.sessions.compaction import Compactor
from engine.sessions.record import Recorder
from engine.store.audit import Cause
from engine.store.models import Session
from engine.turn.prepare import compactor_for
from engine.watcher.cycle import run_lane
from engine.watcher.status import RunnerKind
from engine.workspace.folder import Workspace
from engine.workspace.sync import sync_before_turn


class Helpers:
    @property
    def context(self) -> Context:
        raise NotImplementedError  # `Engine` has it

    @property
    def actor(self) -> str:
        return self.context.actor

    @property
    def compactor(self) -> Compactor:
        return compactor_for(self.context)

    @property
    def notes(self) -> Workspace:
        return self.context.notes

    @property
    def owner_named(self) -> bool:
        return self.context.owner_named

    @property
    def ranker(self) -> Ranker:
        return Ranker(self.context.store, self.context.embedder)

    @property
    def sessions_folder(self) -> Path:
        return self.context.sessions_folder

    def cause(self, action: str, reason: str = "") -> Cause:
        return self.context.cause(action, reason)

    def embed_until(
        self,
        should_stop: Callable[[], bool],
        *,
        threads: list[int] | None = None,
        max_docs: int | None = None,
    ) -> Embedded:
        context = self.context
        return described(embed_pending(context.store, context.embedder, should_stop, threads, max_docs))

    def import_everything(self, source: Path | None) -> FirstImport:
        return import_everything(self.context, source)

    def import_plan(self, source: Path | None) -> Iterator[str]:
        return import_plan(self.context, source)

    def key(self, session_key: str | None = None) -> SessionKey:
        return _keyed(self.context, session_key).key

    def key_of(self, session_id: str | None, session_key: str | None) -> str | None:
        return _keyed(self.context, session_key).in_session(session_id).caller.session_key

    def language_model(
        self, role: str, provider: str | None = None, model: str | None = None
    ) -> Model | None:
        return self.context.language_model(role, provider, model)

    def last_prompt(self, session_id: str | None, session_key: str | None) -> str:
        return last_prompt(self.context.store, self.viewer(session_key), session_id)

    def maintain(self, stop: threading.Event, wake: threading.Event, kind: RunnerKind = "gateway") -> None:
        run_lane(self.context, stop, wake, kind)

    def norm(self, sessions: Sequence[Session], dry_run: bool, *, whole: bool = False) -> Normed:
        return norm(self.context, sessions, dry_run, whole=whole)

    def packet_for(self, request: PacketRequest) -> Packet:
        return packet_for(self.context.as_caller(workspace=request.viewer.workspace), request)

    def recorder(self, session_id: str | None, session_key: str | None, **options: Any) -> Recorder:
        key = self.key(self.key_of(session_id, session_key))
        return Recorder(self.context.store, key, session_id or key.rest, self.owner_named, **options)

    def require_in_bounds(self, target: Path) -> None:
        context = self.context
        allowed = context.caller.allow_out_of_bounds or context.settings.env.get("MOON_ALLOW_OUT_OF_BOUNDS")
        roots = (context.settings.home.resolve(), context.workspace)
        if allowed not in (True, "1") and not any(map(target.resolve().is_relative_to, roots)):
            raise NotAllowed(f"E004: {target} is outside the home and the workspace")

    def require_owner(self, session_key: str | None = None) -> None:
        _keyed(self.context, session_key).require_owner()

    def session(self, session_id: str | None, session_key: str | None = None) -> Session:
        return _keyed(self.context, session_key).session(session_id)

    def sql_shell(self) -> None:
        invoke(self.context, command_named("sql"), {})

    def synced_notes(self, folder: Path) -> Workspace:
        notes = self.context.as_caller(workspace=folder).notes
        sync_before_turn(notes)
        return notes

    def synthesise(self, utterances: Sequence[Utterance], dry_run: bool) -> Synthesised:
        return syns(self.context, utterances, dry_run)

    def viewer(self, session_key: str | None = None) -> Viewer:
        return _keyed(self.context, session_key).viewer

    def workspace_of(self, agent: str) -> Path:
        return self.context.as_caller(agent=agent, session_key=None).workspace


def _keyed(context: Context, session_key: str | None) -> Context:
    return context.as_caller(session_key=session_key or context.caller.session_key)
