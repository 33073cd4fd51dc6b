"""The original text behind a ref. What a caller may not see is, for them, not there."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path, PurePosixPath

from engine.access import Viewer
from engine.chats.compaction.chat import Chat
from engine.chats.projection import tool_calls
from engine.common.refs import Ref, RefKind
from engine.context import Context
from engine.errors import InputError, NotFound
from engine.notes.folder import workspace_id
from engine.notes.format import layout
from engine.notes.format.front_matter import aliases_in, front_matter_end, read_fields
from engine.notes.format.page import read_lines
from engine.notes.listing import lines_seen_by, readers_of
from engine.notes.replaced import Replacements
from engine.notes.sync.syncing import sync_briefly
from engine.store.citations import CITATION, cited_message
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
from engine.text.attribution import plain_name

PAGE_CHARS = 12_000  # under the limit at which a tool result is trimmed, in any script

_LIKE_A_LABEL = re.compile(r"(?=\[m\d++ )")
_WIKI_LINK = re.compile(r"!?\[\[(?P<name>[^\[\]|#]+)[^\[\]]*\]\]")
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
            raise NotFound(_why_missing(self.store, self.viewer, ref))
        return text

    def file(self, path: str, lines: LineRange) -> str:
        if not (ref := self.at_path(path)):
            raise NotFound(f"{path} is not a memory file that can be seen from here")
        return self.behind(str(ref), lines)

    def at_path(self, path: str) -> Ref | None:
        """`path` is relative in the workspace, and absolute in an attached folder."""
        folders = Folder.select().where(Folder.agent == self.viewer.agent)
        places = [workspace_id(self.store, self.viewer.workspace), *(folder.workspace for folder in folders)]
        return self._first_readable(
            Document.select(Document.id).filter(workspace__in=places, path=path).scalars()
        )

    def linked(self, name: str) -> Ref | None:
        """Follows a wiki link to the note with this name, in any folder, or else with this alias."""
        name, own = name.strip().removesuffix(".md"), workspace_id(self.store, self.viewer.workspace)
        notes = self.store.query("folders/notes_named", agent=self.viewer.agent, workspace=own, name=name)
        named = [id for id, path, _ in notes if _has_name(path, name)]
        return self._first_readable([*named, *(id for id, _, opening in notes if _has_alias(opening, name))])

    def _first_readable(self, document_ids: Iterable[int]) -> Ref | None:
        documents = map(Document.get_by_id, document_ids)
        seen = (each for each in documents if self._may_read(each.workspace, each.agent, each.audience))
        return next((Ref(RefKind.DOCUMENT, each.id) for each in seen), None)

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
        """A packet quotes all that its own caller may see, so it is for them and the owner alone."""
        packet, viewer = ServedPacket.get_or_none(ServedPacket.ref == ref), self.viewer
        if not packet or not viewer.may_see(packet.agent, packet.audience):
            return None
        return str(packet.text) if viewer.is_owner or packet.audience == viewer.audience else None

    def _fact(self, fact_id: int) -> str | None:
        fact = Fact.get_or_none(id=fact_id, removed_at=None)
        if not fact or not self._may_read(fact.workspace, *readers_of(fact)):
            return None
        if fact.current_id and fact.current_id != fact.id:
            return f"[superseded by f{fact.current_id}]\n{fact.text}"
        is_past = fact.archived or (fact.expires_at and fact.expires_at <= self.store.now())
        return f"[no longer current]\n{fact.text}" if is_past else str(fact.text)

    def _document(self, document: Document | None, wanted: LineRange, line: int) -> str | None:
        """From a cited line, the rest of its section, unless the caller asks for other lines."""
        if document is None or not self._may_read(document.workspace, document.agent, document.audience):
            return None
        chosen = LineRange(wanted.first or line, wanted.count).of(lines_seen_by(self.viewer, document))
        if line and wanted == LineRange():
            chosen[1:] = takewhile(lambda row: not _HEADING.match(row), chosen[1:])
        return "\n".join(chosen).rstrip("\n")

    def _may_read(self, workspace: str, agent: str, audience: str) -> bool:
        own = workspace_id(self.store, self.viewer.workspace)
        return (workspace == own or workspace.startswith(FOLDER_PREFIX)) and self.viewer.may_see(
            agent, audience
        )


def original_of(context: Context, viewer: Viewer, given: str, lines: LineRange) -> tuple[str, str]:
    """Gives the usual spelling of a ref, a citation, a path or a wiki link, and the text behind it."""
    store, name, originals = context.store, given.strip().strip("[]`"), Originals(context.store, viewer)
    if name.lower().endswith(".md"):
        sync_briefly(context.notes)
    with store.reading():
        if link := _WIKI_LINK.fullmatch(given.strip()):
            ref = originals.linked(link["name"])
        elif (citation := CITATION.fullmatch(name)) and citation["identity"]:
            if not (message_id := cited_message(store, name)):
                raise NotFound(f"{name} names nothing that can be seen from here; it may be another home's")
            ref = Ref(RefKind.MESSAGE, message_id)
        elif name.lower().endswith(".md") or Path(name).is_absolute():
            name = name if _is_attached(name) else context.notes.relative(name)
            ref = originals.at_path(layout.in_project(viewer.project, name)) or originals.at_path(name)
        elif not (ref := Ref.parse(name)):
            raise InputError(f"{name!r:.60} is neither a ref, such as m12 or s2, nor a Markdown file's path")
        if ref is None:
            raise NotFound(f"{given:.200} names nothing that can be seen from here")
        text = originals.behind(str(ref), lines)
        message = Message.get_by_id(ref.key) if ref.kind is RefKind.MESSAGE else None
        said = (message.at, message.audience) if message else (None, viewer.audience)
        footnotes = [] if ref.kind is RefKind.FACT else Replacements(store, viewer).footnotes(text, *said)
        is_path = not link and ref.kind is RefKind.DOCUMENT and not Ref.parse(name)
        return name if is_path else str(ref), "\n".join([text, *footnotes])


def _why_missing(store: Store, viewer: Viewer, ref: Ref) -> str:
    """Only the owner is told: to anyone else, what they may not see is not there."""
    if not viewer.is_owner:
        return f"{ref} names nothing that can be seen from here"
    if ref.kind is RefKind.MESSAGE and (message := Message.get_or_none(id=ref.key)):
        agent = Session.get_by_id(message.session_id).agent
        if viewer.may_see(agent, message.audience):
            return f"{ref} was forgotten" if message.forgotten else f"{ref} is not part of any conversation"
        if agent == viewer.agent:
            return f"{ref} is in another chat; add --all-chats"
    if ref.kind is RefKind.FACT:
        fact = Fact.get_or_none(id=ref.key)
        if fact and fact.removed_at:
            return f"{ref} was deleted from its file"
        if not fact and store.query("notes/fact_id_was_given", id=ref.key):
            return f"{ref} was forgotten"
    return f"there is no {ref} in this memory; `engine recall` prints refs"


def _is_attached(path: str) -> bool:
    places = [folder.workspace for folder in Folder.select()]
    return bool(Document.select().filter(workspace__in=places, path=path).exists())


def _has_name(path: str, name: str) -> bool:
    return f"/{PurePosixPath(path).with_suffix('')}".casefold().endswith(f"/{name.casefold()}")


def _has_alias(opening: bytes, name: str) -> bool:
    lines = read_lines(opening)
    end = front_matter_end(lines)
    return bool(end) and name.casefold() in map(str.casefold, aliases_in(read_fields(lines[1 : end - 1])))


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
