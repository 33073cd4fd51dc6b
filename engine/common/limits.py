"""The largest input the engine takes. Each is well above what people really bring."""

from engine.errors import TooLarge

MESSAGE_CHARS = 16_000_000
MARKDOWN_FILE_BYTES = 16_000_000
FOLDER_FILES = 100_000  # the notes in one attached folder
QUERY_CHARS = 2_000_000
JSON_LINE_BYTES = 64_000_000  # one RPC request, one line of a transcript, or one imported conversation
IMPORT_BYTES = 10_000_000_000  # the chats in one import, unzipped
JSON_DEPTH = 100


def require_within(size: int, limit: int, what: str, unit: str = "characters") -> None:
    if size > limit:
        raise TooLarge(f"{what} is too large: {size:,} {unit}, and the limit is {limit:,}")


def require_shallow(value: object, what: str) -> None:
    level = [value]
    for _ in range(JSON_DEPTH):
        containers = (item for item in level if isinstance(item, dict | list))
        level = [child for it in containers for child in (it.values() if isinstance(it, dict) else it)]
        if not level:
            return
    raise TooLarge(f"{what} is nested more than {JSON_DEPTH} levels deep")
