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
from engine.recall.packet import Packet, PacketRequest, Window, build_packet
from engine.recall.query import Query
from engine.recall.ranking import Filter, Ranker
from engine.recall.search import Recalled, search
from engine.report import Result
from engine.store.shell import Rows, run_query, run_shell


@dataclass
class Assembled(Result):
    packet: str
    ref: str
    method: str

    def show(self) -> list[str]:
        text = self.packet or "No packet: nothing in memory bears on this."
        return [text] if self.method == "hybrid" else [text, f"\n({self.method})"]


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
        return search(self.ranker, viewer, Query.parse(query), only, limit)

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
        packet = self.packet_for(
            PacketRequest(self.viewer(session_key), query or "", Window(session_id), log=not dry_run)
        )
        return Assembled(packet.text, packet.ref, packet.method, details=[f"assemble.method={packet.method}"])

    def packet_for(self, request: PacketRequest) -> Packet:
        return build_packet(self.ranker, self.settings.context_packet, request)

    @property
    def ranker(self) -> Ranker:
        return Ranker(self.store, self.runtime.embedder)

    def sql(self, query: str) -> Rows:
        """The rows of a read-only query."""
        return run_query(self.store.path, query)

    def sql_shell(self) -> None:
        run_shell(self.store.path)
