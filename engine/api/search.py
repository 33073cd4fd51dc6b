"""Commands that read memory."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import TYPE_CHECKING, Annotated

from engine.api.base import DryRun, SessionId, SessionKeyText
from engine.api.command import command
from engine.api.markdown import MarkdownCommands
from engine.api.recording import RecordingCommands, Source
from engine.declared import Positive
from engine.errors import InputError
from engine.index.collections import threads_in
from engine.recall.query import Query
from engine.recall.ranking import HYBRID, Filter, Ranker
from engine.recall.search import Recalled, search
from engine.report import Result
from engine.store.shell import Rows, run_query, run_shell

if TYPE_CHECKING:
    from engine.recall.packet import Packet, PacketRequest
    from engine.recall.why import Explanation


@dataclass
class Assembled(Result):
    packet: str
    ref: str
    method: str

    def show(self) -> list[str]:
        text = self.packet or "No packet: nothing in memory bears on this."
        return [text] if self.method == HYBRID else [text, f"\n({self.method})"]


class SearchCommands(MarkdownCommands, RecordingCommands):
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
        self.synced_notes(viewer.workspace)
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
        from engine.recall.packet import PacketRequest
        from engine.recall.visible import Window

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
    ) -> "Explanation":
        """Show a packet's query, each candidate's score by signal, and why it was kept or dropped."""
        from engine.recall.why import explain

        viewer = self.viewer(session_key)
        is_operator = viewer.is_owner and not (session_key or self.caller.session_key)
        return explain(self.store, replace(viewer, every_chat=is_operator), ref, session_id)

    def last_prompt(self, session_id: str | None, session_key: str | None) -> str:
        from engine.recall.packet import recent_prompts

        return next(iter(recent_prompts(self.store, self.viewer(session_key), session_id)), "")

    def packet_for(self, request: "PacketRequest") -> "Packet":
        from engine.recall.packet import PacketBuilder

        workspace = self.synced_notes(request.viewer.workspace)
        return PacketBuilder(self.ranker, workspace, self.settings.context_packet, request).build()

    @property
    def ranker(self) -> Ranker:
        return Ranker(self.store, self.runtime.embedder)

    def sql(self, query: str) -> Rows:
        """The rows of a read-only query."""
        return run_query(self.store.path, query)

    def sql_shell(self) -> None:
        run_shell(self.store.path)
