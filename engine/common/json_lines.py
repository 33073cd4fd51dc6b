"""JSON, one value a line, as transcripts and RPC requests come."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from engine.common import limits
from engine.errors import InputError, TooLarge


def bounded_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """A line past the limit is cut just beyond it: it costs bounded memory, and `decode` refuses it."""
    while line := stream.readline(limits.JSON_LINE_BYTES + 1):
        rest = line
        while len(line) > limits.JSON_LINE_BYTES and rest and not rest.endswith(b"\n"):
            rest = stream.readline(1 << 20)
        yield line


def decode(line: bytes) -> Any:
    if len(line) > limits.JSON_LINE_BYTES:
        raise TooLarge(f"the line is longer than the limit of {limits.JSON_LINE_BYTES:,} bytes")
    try:
        return json.loads(line.decode("utf-8-sig"), strict=False)
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text") from None
    except ValueError as error:
        raise InputError(f"not JSON: {getattr(error, 'msg', error)}") from None
    except RecursionError:
        raise TooLarge(f"the line is nested more than {limits.JSON_DEPTH} levels deep") from None


def if_json(text: str) -> Any:
    """Gives what a text says as JSON, or None if it is something else."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    return None
