"""Moon's operator folders, written from rows for people to read. Nothing reads them back but `record`."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path

from engine.chats.exported import as_host_message
from engine.chats.projection import spoken_text, tool_calls
from engine.common.files import write_atomically
from engine.errors import EngineError
from engine.index.collections import hot_collection
from engine.notes.format.dating import stamp
from engine.store.database import Store
from engine.store.models import Message, Reset, ServedPacket, Session, Summary

FOLDERS = ("raw", "mds", "mlib", "cleanse", "mce", "mcp")

# Moon keeps its own files under these names, so only one that says this is ours to replace.
_SIGNATURE = "moon-engine export"
_SIGNED_WITHIN_BYTES = 100
_NAME_CHARS = 100
_EXCERPT_MESSAGES = 12
_TOOL_CHARS = 240


@dataclass
class LayoutExport:
    written: int = 0
    kept: list[str] = field(default_factory=list)  # already there, and not from an earlier export


def export_layout(store: Store, agent: str, folder: Path) -> LayoutExport:
    done = LayoutExport()
    with store.reading():
        for session in Session.select().filter(agent=agent).order_by(Session.id):
            for path, text in _SessionFiles(store, session).files():
                file = folder / path
                try:
                    if file.exists() and not _is_ours(file):
                        done.kept.append(path)
                        continue
                    write_atomically(file, text.encode())
                except OSError as error:
                    raise EngineError(f"cannot write {file}: {error.strerror}") from error
                done.written += 1
    return done


def remove_layout(folder: Path) -> int:
    """Deletes an earlier export's files, and tells how many other files its folders hold."""
    others = 0
    for file in [file for name in FOLDERS for file in (folder / name).rglob("*") if file.is_file()]:
        if _is_ours(file):
            file.unlink()
        else:
            others += 1
    return others


def _is_ours(file: Path) -> bool:
    with file.open("rb") as opened:
        return _SIGNATURE.encode() in opened.read(_SIGNED_WITHIN_BYTES)


class _SessionFiles:
    def __init__(self, store: Store, session: Session) -> None:
        self.store = store
        self.session = session
        self.name = _file_name(session.name)
        self.messages = list(Message.select().filter(session_id=session.id).order_by(Message.at, Message.id))
        summaries = Summary.select().filter(session_id=session.id).order_by(Summary.id.desc())
        self.summary: Summary | None = summaries.filter(audience=session.audience).first()
        served = (
            ServedPacket.select()
            .filter(agent=session.agent, session=session.name)
            .where(ServedPacket.text != "")
        )
        self.packet: ServedPacket | None = served.order_by(ServedPacket.id.desc()).first()

    def files(self) -> Iterator[tuple[str, str]]:
        yield f"raw/{self.name}.jsonl", "".join(json.dumps(event) + "\n" for event in self._events())
        projection = self._projection()
        yield f"mds/{hot_collection(self.name)}/session.md", projection
        yield f"mlib/{self.name}.md", projection
        yield f"mce/{self.name}.md", self._assembly()
        if self.summary:
            yield f"cleanse/{self.name}.md", self._cleanse(self.summary)
        if self.packet:
            yield f"mcp/{self.name}.md", f"<!-- {_SIGNATURE} -->\n{self.packet.text.rstrip()}\n"

    def _events(self) -> Iterator[dict[str, object]]:
        yield {"type": "session", "source": _SIGNATURE, "id": self.session.name, "key": self.session.key}
        resets = sorted(reset.at for reset in Reset.select().filter(session_id=self.session.id))
        for message in self.messages:
            while resets and resets[0] <= message.at:
                yield {"type": "reset", "timestamp": resets.pop(0)}
            yield {"type": "message", "id": f"m{message.id}", "message": as_host_message(message)}
        yield from ({"type": "reset", "timestamp": at} for at in resets)

    def _front_matter(self, kind: str, **fields: object) -> str:
        named = {kind: 1, "session_id": self.session.name, "source_path": f"raw/{self.name}.jsonl", **fields}
        lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in named.items()]
        return "\n".join(["---", f"generator: {_SIGNATURE}", *lines, "---"])

    def _projection(self) -> str:
        noise = sum(1 for message in self.messages if message.noise)
        header = self._front_matter(
            "moon_projection",
            message_count=len(self.messages) - noise,
            filtered_noise_count=noise,
            truncated=False,
        )
        return _document(
            header,
            "## Conversations",
            "### User Queries",
            self._spoken(lambda message: message.role == "user", self.messages),
            "### Assistant Responses",
            self._spoken(lambda message: message.role == "assistant", self.messages),
            "## Tool Activity",
            *(list(self._tool_activity()) or ["- none"]),
        )

    def _spoken(self, wanted: Callable[[Message], bool], messages: list[Message]) -> str:
        texts = ((message, spoken_text(self.session, message)) for message in filter(wanted, messages))
        return _bullets((message.at, text) for message, text in texts if text)

    def _tool_activity(self) -> Iterator[str]:
        """Shortened, since a result may be megabytes. raw/ has the whole."""
        by_tool: dict[str, list[tuple[int, str]]] = {}
        for message in (message for message in self.messages if not (message.noise or message.forgotten)):
            for tool, arguments in tool_calls(message):
                by_tool.setdefault(tool, []).append((message.at, f"target={arguments[:_TOOL_CHARS]}"))
            if message.role == "toolResult":
                result = f"result={message.text[:_TOOL_CHARS]}"
                by_tool.setdefault(message.speaker or "tool", []).append((message.at, result))
        for tool, entries in by_tool.items():
            yield from (f"### {' '.join(tool.split())}", _bullets(entries))

    def _cleanse(self, summary: Summary) -> str:
        provider, _, model = summary.method.partition(":")
        header = self._front_matter(
            "moon_cleanse", provider=provider, model=model, created_at_epoch_secs=summary.at // 1000
        )
        return _document(header, summary.text.strip())

    def _assembly(self) -> str:
        [(passages,)] = self.store.query("chats/passage_count", session_id=self.session.id)
        return _document(
            self._front_matter("moon_assembly"),
            "# MOON Assembly Context",
            "## Control Summary",
            f"- session_key: {self.session.key}\n- messages: {len(self.messages)}",
            "## Cleanse Summary",
            re.sub(r"(?m)^(?=#)", "##", self.summary.text.strip()) if self.summary else "- none",
            "## Embedding Index Anchor",
            f"- collection: {hot_collection(self.session.name)}\n- passages: {passages}",
            "## Raw Context Excerpt",
            self._spoken(lambda _: True, self.messages[-_EXCERPT_MESSAGES:]),
        )


def _file_name(session_name: str) -> str:
    """A session's id is the host's to choose, and must neither lead out of the folder nor clash."""
    safe = re.sub(r"[^a-z0-9_-]", "-", session_name.lower())[:_NAME_CHARS]
    return (
        safe
        if safe == session_name
        else f"{safe}-{blake2b(session_name.encode(), digest_size=4).hexdigest()}"
    )


def _bullets(entries: Iterable[tuple[int, str]]) -> str:
    return "\n".join(f"- [{stamp(at)}] {' '.join(text.split())}" for at, text in entries) or "- none"


def _document(*parts: str) -> str:
    return "\n\n".join(parts) + "\n"
