"""Commands that read memory."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Annotated

from engine.api.base import DryRun, SessionId, SessionKeyText
from engine.api.command import command
from engine.api.recording import RecordingCommands, Source
from engine.declared import Positive
from engine.errors import InputError
from engine.index.collections import threads_in
from engine.recall.packet import Packet, PacketBuilder, PacketRequest, recent_prompts
from engine.recall.query import Query
from engine.recall.ranking import HYBRID, Filter, Ranker
from engine.recall.search import Recalled, search
from engine.recall.why import Explanation, explain
from engine.recall.window import Window
from engine.report import Result
from engine.store.audience import Viewer
from engine.store.shell import Rows, run_query, run_shell
from engine.workspace.folder import Workspace
from engine.workspace.sync import sync_before_turn


@dataclass
class Assembled(Result):
    packet: str
    ref: str
    method: str

    def show(self) -> list[str]:
        text = self.packet or "No packet: nothing in memory bears on this."
        return [text] if self.method == HYBRID else [text, f"\n({self.method})"]


class SearchCommands(RecordingCommands):
    @command("Recall", "recall --query dentist", 'recall --query "editor" --as-of 2026-03-04', guests=True)
    def recall(
        self,
        query: Annotated[str, "What to look for: a word, a name or a question."],
        *,
        limit: Annotated[Positive, "How many results."] = 5,
        name: Annotated[str | None, "Only this collection: history_lib or history_hot_ID."] = None,
        session_key: SessionKeyText = None,
        include_history: Annotated[bool, "Also expired and superseded facts."] = False,
        as_of: Annotated[date | None, "Memory as it stood at the end of this day."] = None,
        all_chats: Annotated[
            bool, "For the owner: also the agent's groups and other people's chats."
        ] = False,
    ) -> Recalled:
        """Search conversations, tool output and Markdown memory."""
        if not query.strip():
            raise InputError("the query is empty")
        viewer = self.viewer(session_key)
        if all_chats:
            self.require_owner(session_key)
            viewer = replace(viewer, every_chat=True)
        only = Filter(
            shelves=("notes", "chat", "tools"),
            threads=threads_in(self.store, viewer.agent, name),
            include_history=include_history,
            as_of=self.store.start_of(as_of + timedelta(days=1)) - 1 if as_of else None,
        )
        self._synced_workspace(viewer)
        return search(self.ranker, viewer, Query.parse(query, self.store), only, limit)

    @command("Recall", 'assemble --query "When is the boiler check?"', guests=True)
    def assemble(
        self,
        query: Annotated[str | None, "The prompt. By default, the session's last."] = None,
        *,
        session_id: SessionId = None,
        session_key: SessionKeyText = None,
        source: Source = None,
        replay_has_compaction_summary: Annotated[
            bool, "No effect: a packet never repeats the summary."
        ] = False,
        dry_run: DryRun = False,
    ) -> Assembled:
        """Print the packet that the model would be given before this prompt."""
        issues = []
        if source:
            recorded = self.record(source, session_id=session_id, session_key=session_key, dry_run=dry_run)
            session_id, issues = recorded.session_id, recorded.issues
        if query is None and not session_id:
            session_id = self.session(None, session_key).name
        session_key = self.key_of(session_id, session_key)
        if query is None:
            query = self.last_prompt(session_id, session_key)
        viewer = self.viewer(session_key)
        packet = self.packet_for(PacketRequest(viewer, query, Window(session_id), log=not dry_run))
        details = [f"assemble.method={packet.method}", f"assemble.packet_chars={len(packet.text)}"]
        return Assembled(packet.text, packet.ref, packet.method, details=details, issues=issues)

    @command("Recall", "why", "why p3fa9c41b07", arguments=("ref",), guests=True)
    def why(
        self,
        ref: Annotated[str | None, "A packet's ref. By default, the last packet."] = None,
        *,
        session_id: SessionId = None,
        session_key: SessionKeyText = None,
    ) -> Explanation:
        """Show a packet's query, each candidate's score by signal, and why it was kept or dropped."""
        viewer = self.viewer(session_key)
        is_operator = viewer.is_owner and not (session_key or self.caller.session_key)
        return explain(self.store, replace(viewer, every_chat=is_operator), ref, session_id)

    def last_prompt(self, session_id: str | None, session_key: str | None) -> str:
        return next(iter(recent_prompts(self.store, self.viewer(session_key), session_id)), "")

    def packet_for(self, request: PacketRequest) -> Packet:
        workspace = self._synced_workspace(request.viewer)
        return PacketBuilder(self.ranker, workspace, self.settings.context_packet, request).build()

    def _synced_workspace(self, viewer: Viewer) -> Workspace:
        """So that a hand edit is seen by the next turn."""
        workspace = Workspace(self.store, viewer.workspace, self.settings.logs)
        sync_before_turn(workspace)
        return workspace

    @property
    def ranker(self) -> Ranker:
        return Ranker(self.store, self.runtime.embedder)

    def sql(self, query: str) -> Rows:
        """The rows of a read-only query."""
        return run_query(self.store.path, query)

    def sql_shell(self) -> None:
        run_shell(self.store.path)
