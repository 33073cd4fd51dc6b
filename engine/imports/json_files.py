"""Reads large JSON a piece at a time, so that memory does not grow with the file."""

import io
import re
from collections.abc import Callable, Iterator
from typing import IO, Any

from engine.common import limits
from engine.common.json_lines import decode
from engine.errors import InputError

Advance = Callable[[int], None]  # told of each further number of bytes read

_CHUNK_BYTES = 1 << 20
_WITHIN_STRING = rb'(?:[^"\\]++|\\.)*+'
_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"%s")*+' % _WITHIN_STRING, re.DOTALL)
_TO_QUOTE = re.compile(_WITHIN_STRING, re.DOTALL)


class Element:
    """One object of a file, gathered until it passes a limit."""

    def __init__(self) -> None:
        self._json, self._size, self.depth = bytearray(), 0, 0

    def add(self, piece: bytes) -> None:
        self._size += len(piece)
        if self._size <= limits.JSON_LINE_BYTES:
            self._json += piece

    def parse(self) -> dict[str, Any]:
        limits.require_within(self._size, limits.JSON_LINE_BYTES, "it", "bytes")
        limits.require_within(self.depth, limits.JSON_DEPTH, "its nesting", "levels")
        return dict(decode(bytes(self._json)))


def listed_objects(stream: IO[bytes], advance: Advance) -> Iterator[Element]:
    """Yields the objects of a file's outermost arrays, even if those are wrapped in an object.

    Only brackets are followed here. A streaming parser could not go on past one bad or huge element.
    """
    element: Element | None = None
    depth = arrays = 0
    for piece, bracket in _pieces(stream, advance):
        if element:
            element.add(piece + bracket)
            depth += (bracket in (b"{", b"[")) - (bracket in (b"}", b"]"))
            element.depth = max(element.depth, depth)
            if not depth:
                yield element
                element = None
        elif bracket == b"{" and arrays:
            element, depth = Element(), 1
            element.add(bracket)
        else:
            arrays += (bracket == b"[") - (bracket == b"]")
    if element or arrays:
        raise InputError("it is cut short, or is not JSON")


def _pieces(stream: IO[bytes], advance: Advance) -> Iterator[tuple[bytes, bytes]]:
    """Cuts JSON at each bracket outside a string: what precedes it, and the bracket or b""."""
    in_string, rest = False, b""
    while chunk := stream.read(_CHUNK_BYTES):
        advance(len(chunk))
        text, start, rest = rest + chunk, 0, b""
        while start < len(text):
            skipped = (_TO_QUOTE if in_string else _TO_BRACKET).match(text, start)
            end = skipped.end() if skipped else start
            mark = text[end : end + 1]
            if mark == b'"':  # a string that runs from one chunk into another
                in_string = not in_string
                yield text[start : end + 1], b""
            elif mark == b"\\":  # what it escapes is in the next chunk
                rest = mark
                yield text[start:end], b""
            else:
                yield text[start:end], mark
            start = end + 1


def line_objects(
    stream: IO[bytes], advance: Advance = lambda _: None, on_damage: Callable[[int], None] = lambda _: None
) -> Iterator[dict[str, Any]]:
    """Yields the object on each line, and tells `on_damage` the number of each that is unreadable.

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
                if line.endswith("\n"):
                    on_damage(number)
                continue
            if isinstance(row, dict):
                yield row
