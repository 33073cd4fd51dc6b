"""Reads large JSON a piece at a time, so that memory does not grow with the file."""

import codecs
import io
from collections.abc import Callable, Iterator
from typing import IO, Any

import ijson

from engine.common import limits
from engine.common.json_lines import decode
from engine.errors import InputError

Advance = Callable[[int], None]  # told of each further number of bytes read


def array_items(stream: IO[bytes], advance: Advance) -> Iterator[Any]:
    """Yield each element of the array that a file holds."""
    meter = _Meter(stream, advance)
    try:
        for item in ijson.items(meter, "item"):
            meter.since_last_item = 0
            yield item
    except (ijson.JSONError, UnicodeDecodeError) as error:
        raise InputError(f"it is cut short or is not JSON, within its first {meter.total:,} bytes") from error


def line_objects(stream: IO[bytes], advance: Advance, damaged: list[int]) -> Iterator[dict[str, Any]]:
    """Yield the object on each line, and add the numbers of unreadable lines to `damaged`.

    A last line without its end is still being written, and is passed over.
    """
    with io.TextIOWrapper(stream, "utf-8-sig", "replace") as text:
        lines = iter(lambda: text.readline(limits.JSON_LINE_BYTES + 1), "")
        for number, line in enumerate(lines, 1):
            encoded = line.encode()
            advance(len(encoded))
            try:
                row = decode(encoded) if line.strip() else None
            except InputError:
                damaged += [number] if line.endswith("\n") else []
                continue
            if isinstance(row, dict):
                yield row


class _Meter:
    """Refuses an element past the limit while it is being read, before it fills memory."""

    def __init__(self, stream: IO[bytes], advance: Advance) -> None:
        self._stream, self._advance = stream, advance
        self.total = self.since_last_item = 0

    def read(self, size: int) -> bytes:
        chunk = self._stream.read(size)
        chunk = chunk if self.total else chunk.removeprefix(codecs.BOM_UTF8)
        self.total += len(chunk)
        self.since_last_item += len(chunk)
        self._advance(len(chunk))
        limits.require_within(
            self.since_last_item, limits.JSON_LINE_BYTES, "one conversation", "bytes or more"
        )
        return chunk
