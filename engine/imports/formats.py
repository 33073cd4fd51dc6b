"""Finds other assistants' chats in a file, a folder or a ZIP, by their content. Nothing is unpacked first."""

import codecs
import io
import re
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import zstandard

from engine.access import CLIENTS
from engine.clients.claude_code import is_claude_code_row
from engine.clients.codex import is_codex_header
from engine.clients.recording import past_session
from engine.common import limits
from engine.common.json_lines import decode
from engine.context import Context
from engine.errors import InputError, NotFound
from engine.imports.chatgpt import read_chatgpt
from engine.imports.claude_ai import read_claude_ai
from engine.imports.json_files import Advance, Element, line_objects, listed_objects
from engine.imports.lossless_claw import read_lossless_claw
from engine.imports.past_chat import PastChat

# What is looked into within a folder or a ZIP. Their other files hold logins and keys, and stay unread.
_MAY_HOLD_CHATS = re.compile(
    r"(?!\._|light_metadata)(?:.*conversation.*\.json|.*\.(?:jsonl|jsonl\.zst|zip|db|sqlite3?))",
    re.IGNORECASE,
)
_DEEPEST_ZIP = 2  # an export may come as a ZIP of ZIPs
_HEAD_BYTES = 4096
_ROWS_LOOKED_AT = 200
_SQLITE = b"SQLite format 3\0"
_EXPORTS = {"mapping": ("chatgpt", read_chatgpt), "chat_messages": ("claude-ai", read_claude_ai)}
_LOSSLESS_CLAW = "lossless-claw"

Found = Iterator[tuple[str, PastChat]]  # each with the name of the program that it is from


@dataclass(frozen=True)
class SourceFile:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    path: Path | None = None  # None inside a ZIP
    open_wal: Callable[[], IO[bytes]] | None = None  # of a database inside a ZIP


def source_files(path: Path, stack: ExitStack) -> list[SourceFile]:
    """List what may hold chats, in the order of the names. `stack` keeps each ZIP open."""
    if not path.exists():
        raise NotFound(f"there is no {path}")
    within = sorted(each for each in path.rglob("*") if _MAY_HOLD_CHATS.fullmatch(each.name))
    paths = filter(Path.is_file, [path, *within])
    files = [file for each in paths for file in _unzipped(_on_disk(each), stack, _DEEPEST_ZIP)]
    limits.require_within(sum(file.size for file in files), limits.IMPORT_BYTES, str(path), "bytes of chats")
    return files


def _on_disk(path: Path) -> SourceFile:
    return SourceFile(str(path), path.stat().st_size, lambda: path.open("rb"), path)


def _unzipped(file: SourceFile, stack: ExitStack, depth: int) -> Iterator[SourceFile]:
    try:
        with file.open() as content:
            is_zip = depth and content.read(2) == b"PK"
        if not is_zip:
            yield file
            return
        if not file.path:  # finding its listing means reading all of it
            limits.require_within(file.size, limits.IMPORT_BYTES, file.name, "bytes")
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(file.open())))
    except (OSError, zipfile.BadZipFile, RuntimeError) as error:  # RuntimeError: it has a password
        raise InputError(f"cannot read {file.name}: {getattr(error, 'strerror', None) or error}") from error
    members = {member.filename: member for member in archive.infolist()}
    for name in sorted(name for name in members if _MAY_HOLD_CHATS.fullmatch(re.split(r"[/\\]", name)[-1])):
        member, wal = members[name], members.get(f"{name}-wal")
        inner = SourceFile(
            f"{file.name}/{name}",
            member.file_size + (wal.file_size if wal else 0),
            partial(archive.open, member),
            open_wal=partial(archive.open, wal) if wal else None,
        )
        yield from _unzipped(inner, stack, depth - 1)


@dataclass
class HistoryReader:
    """`problems` gathers what was damaged within a file, the rest of which is still read."""

    context: Context
    dry_run: bool
    advance: Advance
    problems: list[str] = field(default_factory=list)

    def chats(self, file: SourceFile) -> Found:
        """Yield nothing for a file of no known format."""
        head = _head_of(file)
        # The name counts too, since the first line may be the damaged one.
        may_be_lines = head.startswith(b"{") or file.name.endswith((".jsonl", ".zst"))
        if head.startswith(_SQLITE):
            yield from self._in_database(file)
        elif head.startswith(b"["):
            yield from self._in_export(file)
        elif may_be_lines and (client := _client_of(file)):
            yield from self._in_transcript(file, client)
        elif head.startswith(b"{") and not file.name.endswith(".jsonl"):
            yield from self._in_export(file)

    def _in_export(self, file: SourceFile) -> Found:
        """Reads a list of conversations, bare or wrapped in an object, or a file of just one."""
        is_export = False
        with file.open() as stream:
            for number, element in enumerate(listed_objects(stream, self.advance), 1):
                for found in self._in_element(element, f"{file.name}, conversation {number}", is_export):
                    is_export = True
                    yield found
        if not is_export and file.size <= limits.JSON_LINE_BYTES:
            with file.open() as stream, suppress(ValueError, TypeError):
                yield from self._in_conversation(decode(stream.read()))

    def _in_element(self, element: Element, place: str, is_expected: bool) -> Found:
        with self._noting(place):
            item = element.parse()
            with self._noting(f"{place} ({str(item.get('title') or item.get('name') or 'untitled')!r:.60})"):
                if is_expected and _EXPORTS.keys().isdisjoint(item):
                    raise InputError("it has no messages")
                yield from self._in_conversation(item)

    def _in_conversation(self, item: dict[str, Any]) -> Found:
        for mark, (client, read) in _EXPORTS.items():
            if mark in item:
                yield CLIENTS[client], read(self.context.agent, item)

    def _in_transcript(self, file: SourceFile, client: str) -> Found:
        damaged: list[int] = []
        with self._noting(file.name), _decompressed(file) as stream:
            rows = line_objects(stream, self.advance, damaged.append)
            yield CLIENTS[client], past_session(self.context, client, rows, file.path, dry_run=self.dry_run)
        if damaged:
            self.problems.append(f"{file.name}: line {damaged[0]} is not JSON ({len(damaged)} such lines)")

    def _in_database(self, file: SourceFile) -> Found:
        with TemporaryDirectory() as folder:
            database = file.path or _unpacked(file.open, Path(folder, "lcm.db"))
            if file.open_wal:
                _unpacked(file.open_wal, Path(folder, "lcm.db-wal"))
            for chat in read_lossless_claw(self.context.store, self.context.agent, database):
                yield _LOSSLESS_CLAW, chat
        self.advance(file.size)

    @contextmanager
    def _noting(self, place: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, OverflowError) as error:  # a field that is missing, or of another type
            self.problems.append(f"{place}: {error}")


def _head_of(file: SourceFile) -> bytes:
    with file.open() as stream:
        return stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()


def _client_of(transcript: SourceFile) -> str | None:
    with _decompressed(transcript) as stream:
        for row in islice(line_objects(stream), _ROWS_LOOKED_AT):
            if is_codex_header(row) or is_claude_code_row(row):
                return "codex" if is_codex_header(row) else "claude-code"
    return None


def why_unknown(path: Path, files: list[SourceFile]) -> InputError:
    head = _head_of(files[0]) if path.is_file() and files and files[0].path else b""
    if b'"data_files"' in head:
        return InputError(f"{path} only lists the parts of an export; import its conversations-*.zip")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return InputError(f"{path} is UTF-16; save it as UTF-8")
    if b'"type":"session"' in head.replace(b" ", b""):
        return InputError(f"{path} is OpenClaw's own transcript; use `engine record --source`")
    return InputError(f"{path} holds no chats from any of: {', '.join([*CLIENTS.values(), _LOSSLESS_CLAW])}")


def _decompressed(file: SourceFile) -> IO[bytes]:
    if file.name.endswith(".zst"):
        reader = zstandard.ZstdDecompressor().stream_reader(file.open(), read_across_frames=True)
        return io.BufferedReader(reader)
    return file.open()


def _unpacked(open: Callable[[], IO[bytes]], target: Path) -> Path:
    with open() as source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return target
