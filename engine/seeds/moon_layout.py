"""Moon's operator folders, written from rows for people to read. Nothing reads them back but `record`."""

import json
import re
from collections.abc import Iterable, Iterator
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
            standing = Message.select().filter(session_id=session.id, noise=0)
            messages = list(standing.order_by(Message.at, Message.id))
            is_left_out = not messages or context.access.leaves_out(SessionKey.parse(session.key))
            for path, text in _files_of(session, messages).items():
                if (file := folder / path).exists() and not _is_ours(file):
                    done.kept.append(path)
                elif text and not is_left_out:
                    done.write(file, text.encode())
                else:
                    file.unlink(missing_ok=True)


def remove_layout(folder: Path) -> int:
    """Deletes an earlier export's files, and tells how many other files its folders hold."""
    files = [file for name in FOLDERS for file in (folder / name).rglob("*") if file.is_file()]
    for file in (ours := list(filter(_is_ours, files))):
        file.unlink()
    return len(files) - len(ours)


def _is_ours(file: Path) -> bool:
    with file.open("rb") as opened:
        return _SIGNATURE.encode() in opened.read(_SIGNED_WITHIN_BYTES)


def _files_of(session: Session, messages: list[Message]) -> dict[str, str | None]:
    name = _file_name(session.name)
    summaries = Summary.select().filter(session_id=session.id, audience=session.audience)
    summary = summaries.order_by(Summary.id.desc()).first()
    said = [(each, text) for each in messages if (text := spoken_text(session, each))]

    def document(kind: str, *parts: str, **fields: object) -> str:
        named = {kind: 1, "session_id": session.name, "source_path": f"raw/{name}.jsonl", **fields}
        lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in named.items())
        return "\n\n".join(["\n".join(["---", f"generator: {_SIGNATURE}", *lines, "---"]), *parts]) + "\n"

    projection = document(
        "moon_projection",
        "## Conversations",
        _section("### User Queries", (each for each in said if each[0].role == "user")),
        _section("### Assistant Responses", (each for each in said if each[0].role == "assistant")),
        _section("## Tool Activity", _tool_activity(messages)),
        message_count=len(messages),
    )
    assembly = document(
        "moon_assembly",
        "# MOON Assembly Context",
        f"## Control Summary\n\n- session_key: {session.key}\n- messages: {len(messages)}",
        "## Cleanse Summary\n\n" + (re.sub(r"(?m)^(?=#)", "##", summary.text) if summary else "- none"),
        _section("## Raw Context Excerpt", said[-_EXCERPT_MESSAGES:]),
    )
    return {
        f"raw/{name}.jsonl": "".join(json.dumps(event) + "\n" for event in _events(session, messages)),
        f"mds/{hot_collection(name)}/session.md": projection,
        f"mlib/{name}.md": projection,
        f"mce/{name}.md": assembly,
        f"cleanse/{name}.md": summary and document("moon_cleanse", summary.text, provider=summary.method),
        f"mcp/{name}.md": _last_packet(session),
    }


def _events(session: Session, messages: list[Message]) -> Iterator[dict[str, object]]:
    yield {"type": "session", "source": _SIGNATURE, "id": session.name, "key": session.key}
    resets = sorted(reset.at for reset in Reset.select().filter(session_id=session.id))
    for message in messages:
        while resets and resets[0] <= message.at:
            yield {"type": "reset", "timestamp": resets.pop(0)}
        yield {"type": "message", "id": f"m{message.id}", "message": as_host_message(message)}
    yield from ({"type": "reset", "timestamp": at} for at in resets)


def _last_packet(session: Session) -> str | None:
    """Unless it quotes a message that has since been withdrawn."""
    served = ServedPacket.select().filter(agent=session.agent, session=session.name, text__ne="")
    packet = served.order_by(ServedPacket.id.desc()).first()
    quoted = [id_in(ref, RefKind.MESSAGE) for ref in mentioned_in(packet.text)] if packet else []
    if not packet or Message.select().filter(id__in=quoted, noise__ne=0).exists():
        return None
    return f"<!-- {_SIGNATURE} -->\n{packet.text.rstrip()}\n"


def _tool_activity(messages: list[Message]) -> Iterator[tuple[Message, str]]:
    """Shortened, since a result may be megabytes. raw/ has the whole."""
    for message in (message for message in messages if not message.forgotten):
        yield from ((message, f"{tool} target={given[:_TOOL_CHARS]}") for tool, given in tool_calls(message))
        if message.role == "toolResult":
            yield message, f"{message.speaker or 'tool'} result={message.text[:_TOOL_CHARS]}"


def _section(heading: str, entries: Iterable[tuple[Message, str]]) -> str:
    bullets = "\n".join(f"- [{stamp(message.at)}] {' '.join(text.split())}" for message, text in entries)
    return f"{heading}\n\n{bullets or '- none'}"


def _file_name(session_name: str) -> str:
    """A session's id is the host's to choose, and must neither lead out of the folder nor clash."""
    safe = re.sub(r"[^a-z0-9_-]", "-", session_name.lower())[:_NAME_CHARS]
    digest = blake2b(session_name.encode(), digest_size=4).hexdigest()
    return safe if safe == session_name else f"{safe}-{digest}"
