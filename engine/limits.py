"""The largest input the engine takes. Each is well above what people really bring."""

from engine.errors import TooLarge

MESSAGE_CHARS = 16_000_000
MARKDOWN_FILE_BYTES = 16_000_000
QUERY_CHARS = 2_000_000
JSON_LINE_BYTES = 64_000_000  # one RPC request, or one line of a transcript
JSON_DEPTH = 100


def require_within(size: int, limit: int, what: str, unit: str = "characters") -> None:
    if size > limit:
        raise TooLarge(f"{what} is too large: {size:,} {unit}, and the limit is {limit:,}")
