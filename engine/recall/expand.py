"""The original text behind a ref. What a caller may not see is, for them, not there."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile

from engine.access import Viewer
from engine.chats.compaction.chat import Chat
from engine.chats.projection import tool_calls
from engine.common.refs import Ref, RefKind
from engine.errors import InputError, NotFound
from engine.notes.format.page import read_lines
from engine.notes.other_agents import as_seen_by
from engine.notes.sync.identity import workspace_id
from engine.recall.missing import why_missing
from engine.store.database import Store
from engine.store.models import (
    FOLDER_PREFIX,
    Document,
    Fact,
    Folder,
    Message,
    ServedPacket,
    Session,
    Summary,
    TrimmedResult,
)
from engine.text.names import plain_name
from engine.text.redact import redact

PAGE_CHARS = 12_000  # under the limit at which a tool result is trimmed, in any script

_LIKE_A_LABEL = re.compile(r"(?=\[m\d++ )")
_HEADING = re.compile(r"#{1,6} ")


@dataclass(frozen=True)
class LineRange:
    first: int | None = None  # from 1
    count: int | None = None

    def of(self, lines: list[str]) -> list[str]:
        first = self.first or 1
        if first > max(len(lines), 1):
            raise InputError(f"there is no line {first}: the text has {len(lines)}")
        return lines[first - 1 :][: self.count]


@dataclass(frozen=True)
class Originals:
    """Its methods need an open transaction."""

    store: Store
    viewer: Viewer

    def behind(self, given: str, lines: LineRange) -> str:
        ref = Ref.parse(given)
        if ref is None or ref.kind in (RefKind.CHANGE, RefKind.CONFLICT):
            raise InputError(f"{given!r:.60} is neither a ref, such as m12 or s2, nor a Markdown file's path")
        if ref.kind is RefKind.DOCUMENT:
            text = self._document(Document.get_or_none(Document.id == ref.key), lines, ref.line or 0)
        else:
            text = self._whole(ref)
            text = text and "\n".join(lines.of(text.split("\n")))
        if text is None:
            raise NotFound(why_missing(self.store, self.viewer, ref))
        return text

    def file(self, path: str, lines: LineRange) -> str:
        """`path` is relative in the workspace, and absolute in an attached folder."""
        folders = Folder.select().where(Folder.agent == self.viewer.agent)
        places = [workspace_id(self.store, self.viewer.workspace), *(folder.workspace for folder in folders)]
        document = Document.get_or_none(Document.workspace.in_(places), Document.path == path)
        text = self._document(document, lines, 0)
        if text is None:
            raise NotFound(f"{path} is not a memory file that can be seen from here")
        return text

    def _whole(self, ref: Ref) -> str | None:
        match ref.kind:
            case RefKind.MESSAGE:
                return self._message(int(ref.key))
            case RefKind.SUMMARY:
                return self._summarised(int(ref.key))
            case RefKind.FACT:
                return self._fact(int(ref.key))
            case RefKind.PACKET:
                return self._packet(str(ref))
        return self._trimmed(str(ref))

    def _message(self, message_id: int) -> str | None:
        message = Message.get_or_none(Message.id == message_id, Message.forgotten == 0, Message.noise == 0)
        if message and self.viewer.may_see(Session.get_by_id(message.session_id).agent, message.audience):
            return _labelled(message) if message.origin == "person" else _content(message)
        return None

    def _summarised(self, summary_id: int) -> str | None:
        summary = Summary.get_or_none(Summary.id == summary_id)
        if summary is None:
            return None
        chat = Chat.of(summary)
        if not self.viewer.may_see(chat.session.agent, summary.audience):
            return None
        messages = chat.messages(summary.audience).where(
            Message.id <= summary.last_message_id, Message.noise == 0, Message.forgotten == 0
        )
        return "\n\n".join(filter(None, map(_labelled, messages)))

    def _trimmed(self, ref: str) -> str | None:
        result = TrimmedResult.get_or_none(TrimmedResult.ref == ref)
        if result is None or not self.viewer.may_see(result.agent, result.audience):
            return None
        return self._message(result.message_id) if result.message_id else str(result.text)

    def _packet(self, ref: str) -> str | None:
        packet = ServedPacket.get_or_none(ServedPacket.ref == ref)
        return str(packet.text) if packet and self.viewer.may_see(packet.agent, packet.audience) else None

    def _fact(self, fact_id: int) -> str | None:
        readers = self.store.query("summaries/fact_readers", fact_id=fact_id)
        if not readers or not self._may_read(*readers[0]):
            return None
        fact = Fact.get_by_id(fact_id)
        if fact.current_id and fact.current_id != fact.id:
            return f"[superseded by f{fact.current_id}]\n{fact.text}"
        is_past = fact.archived or (fact.expires_at and fact.expires_at <= self.store.now())
        return f"[no longer current]\n{fact.text}" if is_past else str(fact.text)

    def _document(self, document: Document | None, wanted: LineRange, line: int) -> str | None:
        """From a cited line, the rest of its section, unless the caller asks for other lines."""
        if document is None or not self._may_read(document.workspace, document.agent, document.audience):
            return None
        visible = as_seen_by(self.viewer.agent, document.path, read_lines(bytes(document.content)))
        lines = redact("\n".join(visible)).split("\n")
        chosen = LineRange(wanted.first or line, wanted.count).of(lines)
        if line and wanted == LineRange():
            chosen[1:] = takewhile(lambda row: not _HEADING.match(row), chosen[1:])
        return "\n".join(chosen).rstrip("\n")

    def _may_read(self, workspace: str, agent: str, audience: str) -> bool:
        own = workspace_id(self.store, self.viewer.workspace)
        return (workspace == own or workspace.startswith(FOLDER_PREFIX)) and self.viewer.may_see(
            agent, audience
        )


def _content(message: Message) -> str:
    calls = (f"[calls {tool} {arguments}]" for tool, arguments in tool_calls(message))
    return "\n".join(filter(None, [message.text, *calls]))


def _labelled(message: Message) -> str:
    """A line of the text that looks like a label is escaped, so that it cannot start another's message."""
    text = _LIKE_A_LABEL.sub(r"\\", _content(message))
    return text and f"{_label(message)}\n{text}"


def _label(message: Message) -> str:
    when = datetime.fromtimestamp(message.at / 1000, UTC)
    if message.origin == "person":
        speaker = f"guest {plain_name(message.speaker or '')}"
    else:
        speaker = " ".join([message.role, *(message.speaker or "").split()])
    return f"[m{message.id} {when:%Y-%m-%d %H:%M} UTC {speaker.rstrip()}]"
