from dataclasses import dataclass
from typing import Annotated

from engine.commands import DryRun, SessionId, SessionKeyText, Source
from engine.commands.record import record
from engine.context import Context
from engine.recall.packet import NO_PACKET, PacketRequest, last_prompt, packet_for
from engine.recall.ranking import HYBRID
from engine.recall.visible import Window
from engine.registry import command
from engine.report import Result


@dataclass
class Assembled(Result):
    packet: str
    ref: str
    method: str

    def show(self) -> list[str]:
        text = self.packet or NO_PACKET
        return [text] if self.method == HYBRID else [text, f"\n({self.method})"]


@command("Recall", 'assemble --query "When is the boiler check?"', guests=True, embeds=True)
def assemble(
    context: Context,
    query: Annotated[str | None, "The prompt. By default, the session's last."] = None,
    *,
    session_id: SessionId = None,
    session_key: SessionKeyText = None,
    source: Source = None,
    replay_has_compaction_summary: Annotated[bool, "No effect: a packet never repeats the summary."] = False,
    dry_run: DryRun = False,
) -> Assembled:
    """Print the packet that the model would be given before this prompt."""
    issues = []
    if source:
        recorded = record(context, source, session_id=session_id, dry_run=dry_run)
        session_id, issues = recorded.session_id, recorded.issues
    if query is None and not session_id:
        session_id = context.session().name
    context = context.in_session(session_id)
    prompt = last_prompt(context.store, context.viewer, session_id) if query is None else query
    packet = packet_for(context, PacketRequest(context.viewer, prompt, Window(session_id), log=not dry_run))
    details = [f"assemble.method={packet.method}", f"assemble.packet_chars={len(packet.text)}"]
    return Assembled(packet.text, packet.ref, packet.method, details=details, issues=issues)
