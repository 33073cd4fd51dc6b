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
from engine.store.models import Transcript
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
        progress = session and Transcript.get_or_none(path=str(path.resolve()), session_id=session.id)
    with _open(path) as file:
        reader = _Reader(file, recorder)
        if progress and _checksum(file, progress.bytes) == progress.checksum:
            reader.bytes, reader.lines = progress.bytes, progress.lines
        start = reader.bytes
        result = recorder.record(reader.events())
        if reader.lines and not start and not reader.has_met_openclaw and not result.malformed:
            raise InputError(
                f"{path} holds no message of OpenClaw's; for other assistants, use `engine import`"
            )
        if reader.bytes > start and not recorder.dry_run:
            with store.writing():
                if session := find_session(recorder.key.agent, recorder.session_name):
                    Transcript.insert(
                        path=str(path.resolve()),
                        session_id=session.id,
                        bytes=reader.bytes,
                        lines=reader.lines,
                        checksum=_checksum(file, reader.bytes),
                    ).on_conflict_replace().execute()
    return result


class _Reader:
    """`bytes` and `lines` count what has been read for good: whole lines only."""

    def __init__(self, file: IO[bytes], recorder: Recorder) -> None:
        self._file = file
        self._recorder = recorder
        self.bytes = self.lines = 0
        self.has_met_openclaw = False  # a message, or the header of a session

    def events(self) -> Iterator[tuple[str, object]]:
        self._file.seek(self.bytes)
        for line, end in _lines(self._file):
            label = f"line {self.lines + 1}"
            is_whole = line.endswith((b"\n", b"\r")) or len(line) > limits.JSON_LINE_BYTES
            if is_whole:
                self.bytes, self.lines = end, self.lines + 1
            if not line.removeprefix(codecs.BOM_UTF8).strip():
                continue
            try:
                event = decode(line)
            except InputError as error:
                if is_whole or not line.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
                    self._recorder.report_malformed(label, error)
                else:
                    self._recorder.result.details.append(f"Unfinished, and left for next time: {label}")
                continue
            match event:
                case {"role": _} | {"message": _} | {"type": "session" | "reset"}:
                    self.has_met_openclaw = True
            yield label, event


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
    head = file.peek()
    if b"\0" in head[:4] or head.startswith(_IMPORTED):
        file.close()
        cause = (
            "a ZIP or a database; use `engine import`"
            if head.startswith(_IMPORTED)
            else "UTF-16 or binary; save it as UTF-8"
        )
        raise InputError(f"{path} is {cause}")
    return file


def _checksum(file: IO[bytes], size: int) -> int:
    """Hash both ends of the first `size` bytes: enough to notice a file that was replaced or cut."""
    checksum = 0
    for start in (0, max(0, size - _CHECKED_BYTES)):
        file.seek(start)
        checksum = zlib.crc32(file.read(min(size, _CHECKED_BYTES)), checksum)
    return checksum
