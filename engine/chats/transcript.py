"""Records a JSONL transcript, reading only what was added since the last time."""

import codecs
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from engine.chats.record import Recorded, Recorder, find_session
from engine.common import limits
from engine.common.json_lines import bounded_lines, decode
from engine.errors import InputError, NotFound
from engine.store.models import TranscriptRow
from engine.text.unicode import storable

_CHECKED_BYTES = 4096
_IMPORTED = (b"PK", b"SQLite format 3")


def session_name_in(path: Path) -> str:
    """Read the session's id from the transcript's header, or else take the file's name."""
    return _header_field(path, "id") or path.stem


def session_key_in(path: Path) -> str | None:
    """Read the session's key, which only our own exports give."""
    return _header_field(path, "key")


def _header_field(path: Path, name: str) -> str | None:
    with _open(path) as file, suppress(InputError):
        match decode(next((line for line in bounded_lines(file) if line.strip()), b"")):
            case {"type": "session", **fields} if isinstance(value := fields.get(name), str):
                return storable(value)
    return None


def find_transcript(folder: Path, session_name: str | None) -> Path:
    """Find the session's file in the host's sessions folder, or the newest there."""
    found = [path for path in folder.glob("*.jsonl") if session_name in (None, path.stem)]
    if not found:
        raise NotFound(f"no transcript to read in {folder}; name one with --source")
    return max(found, key=lambda path: path.stat().st_mtime)


def record_transcript(recorder: Recorder, path: Path) -> Recorded:
    store = recorder.store
    with store.reading():
        session = find_session(recorder.key.agent, recorder.session_name)
        progress = session and TranscriptRow.get_or_none(path=str(path.resolve()), session_id=session.id)
    with _open(path) as file:
        is_same = progress and _checksum(file, progress.bytes) == progress.checksum
        read = progress if progress and is_same else TranscriptRow(path=str(path.resolve()), bytes=0, lines=0)
        start, result = read.bytes, recorder.record(_events(file, read, recorder))
        if read.bytes > start and not recorder.dry_run:
            with store.writing():
                if session := find_session(recorder.key.agent, recorder.session_name):
                    read.session_id, read.checksum = session.id, _checksum(file, read.bytes)
                    TranscriptRow.insert(**read.__data__).on_conflict_replace().execute()
    return result


def _events(file: IO[bytes], read: TranscriptRow, recorder: Recorder) -> Iterator[tuple[str, object]]:
    """Moves `read` on past each line that is whole."""
    is_openclaws = file.seek(read.bytes) > 0
    for line, end in _lines(file):
        label, bare = f"line {read.lines + 1}", line.removeprefix(codecs.BOM_UTF8).strip()
        if is_whole := line.endswith((b"\n", b"\r")) or len(line) > limits.JSON_LINE_BYTES:
            read.bytes, read.lines = end, read.lines + 1
        if not bare:
            continue
        try:
            match event := decode(line):
                case {"role": _} | {"message": _} | {"type": "session" | "reset"}:
                    is_openclaws = True
            yield label, event
        except InputError as error:
            if is_whole or not bare.startswith(b"{"):
                recorder.report_malformed(label, error)
            else:
                recorder.result.details.append(f"Unfinished, and left for next time: {label}")
    if read.lines and not (is_openclaws or recorder.result.malformed):
        raise InputError(
            f"{read.path} holds no message of OpenClaw's; for other assistants, use `engine import`"
        )


def _lines(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Yield each line and the offset after it. With no line feed in sight, lines end in carriage returns."""
    for line in bounded_lines(file):
        if line.endswith(b"\n") or len(line) > limits.JSON_LINE_BYTES:
            yield line, file.tell()
            continue
        end = file.tell() - len(line)
        for part in line.splitlines(keepends=True):
            end += len(part)
            yield part, end


def _open(path: Path) -> IO[bytes]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise NotFound(f"cannot read {path}: {error.strerror}") from None
    if (head := file.peek()).startswith(_IMPORTED) or b"\0" in head[:4]:
        file.close()
        if head.startswith(_IMPORTED):
            raise InputError(f"{path} is a ZIP or a database; use `engine import`")
        raise InputError(f"{path} is UTF-16 or binary; save it as UTF-8")
    return file


def _checksum(file: IO[bytes], size: int) -> int:
    """Hash both ends of the first `size` bytes: enough to notice a file that was replaced or cut."""
    checksum = 0
    for start in (0, max(0, size - _CHECKED_BYTES)):
        file.seek(start)
        checksum = zlib.crc32(file.read(min(size, _CHECKED_BYTES)), checksum)
    return checksum
