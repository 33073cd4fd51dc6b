"""Moon's operator folders, written from rows for people to read. Nothing reads them back but `record`."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from pathlib import Path

from engine.access import SessionKey
from engine.chats.message import as_host_message
from engine.chats.projection import spoken_text, tool_calls
from engine.common.refs import RefKind, id_in, mentioned_in
from engine.context import Context
from engine.notes.folder import Exported
from engine.notes.format.dating import stamp
from engine.seeds.names import hot_collection
from engine.store.database import Store
from engine.store.models import Message, Reset, ServedPacket, Session, Summary

FOLDERS = ("raw", "mds", "mlib", "cleanse", "mce", "mcp")

# Moon keeps its own files under these names, so only one that says this is ours to replace.
_SIGNATURE = "moon-engine export"
_SIGNED_WITHIN_BYTES = 100
_NAME_CHARS = 100
_EXCERPT_MESSAGES = 12
_TOOL_CHARS = 240


def export_layout(context: Context, folder: Path, done: Exported) -> None:
    """Leaves out deleted and excluded chats and rewound turns, and takes them out of an earlier export."""
    with context.store.reading():
        for session in Session.select().filter(agent=context.agent).order_by(Session.id):
            files = _SessionFiles(context.store, session)
            is_left_out = not files.messages or context.access.leaves_out(SessionKey.parse(session.key))
            for path, text in files.texts().items():
                file = folder / path
                if file.exists() and not _is_ours(file):
                    done.kept.append(path)
                elif text and not is_left_out:
                    done.write(file, text.encode())
                else:
                    file.unlink(missing_ok=True)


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
        held = Message.select().filter(session_id=session.id).order_by(Message.at, Message.id)
        self.messages = list(held.filter(noise=0))
        self.noise = held.count() - len(self.messages)
        summaries = Summary.select().filter(session_id=session.id).order_by(Summary.id.desc())
        self.summary: Summary | None = summaries.filter(audience=session.audience).first()

    def texts(self) -> dict[str, str | None]:
        projection = self._projection()
        return {
            f"raw/{self.name}.jsonl": "".join(json.dumps(event) + "\n" for event in self._events()),
            f"mds/{hot_collection(self.name)}/session.md": projection,
            f"mlib/{self.name}.md": projection,
            f"mce/{self.name}.md": self._assembly(),
            f"cleanse/{self.name}.md": self._cleanse(self.summary) if self.summary else None,
            f"mcp/{self.name}.md": self._last_packet(),
        }

    def _last_packet(self) -> str | None:
        """Unless it quotes a message that has since been withdrawn."""
        served = ServedPacket.select().filter(agent=self.session.agent, session=self.session.name)
        packet = served.where(ServedPacket.text != "").order_by(ServedPacket.id.desc()).first()
        quoted = [id_in(ref, RefKind.MESSAGE) for ref in mentioned_in(packet.text)] if packet else []
        if not packet or Message.select().where(Message.id.in_(quoted), Message.noise != 0).exists():
            return None
        return f"<!-- {_SIGNATURE} -->\n{packet.text.rstrip()}\n"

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
        header = self._front_matter(
            "moon_projection",
            message_count=len(self.messages),
            filtered_noise_count=self.noise,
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
        for message in (message for message in self.messages if not message.forgotten):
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
