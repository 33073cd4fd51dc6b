"""How Markdown cites a message, so that no other database can take it for one of its own.

In `m12-9f3a1c2b7d4e`, the ref is for people. Eight digits of the message's identity find it, under whatever
number a database has given it, and four of a checksum vouch for its text. A bare `m12` proves nothing, and is
trusted only if that message says what is quoted.
"""

import re
import zlib

from engine.store.database import Store
from engine.store.models import Message
from engine.text.terms import terms

CITATION = re.compile(r"\bm(?P<id>\d{1,17})(?:-(?P<identity>[0-9a-f]{8})(?P<checksum>[0-9a-f]{4}))?\b")

_LABEL = re.compile(r"^(?:\*\*\w+:\*\*|- (?:Goal|Outcome):)")
_CUT_WORD = re.compile(r"\w*…")
_IDENTITY_TAIL = b"\xff" * 12


def cite(message: Message) -> str:
    return f"m{message.id}-{bytes(message.identity)[:4].hex()}{_checksum(message.text)}"


def cited_message(store: Store, citation: str, text: str = "") -> int | None:
    """The id here of the message cited, if that is certain. `text` is what was drawn from it."""
    parts = CITATION.fullmatch(citation)
    if not parts:
        return None
    first = bytes.fromhex(parts["identity"]) if parts["identity"] else None
    last, id = (first + _IDENTITY_TAIL, None) if first else (None, parts["id"])
    for message_id, said, is_forgotten in store.query("chats/cited", first=first, last=last, id=id):
        if (first and is_forgotten) or _checksum(said) == parts["checksum"] or _says(said, text):
            return int(message_id)
    return None


def _says(said: str, quoted: str) -> bool:
    words = _CUT_WORD.sub("", CITATION.sub("", _LABEL.sub("", quoted.strip())))
    wanted = set(terms(words, keep_stop_words=True))
    return bool(wanted) and wanted <= set(terms(said, keep_stop_words=True))


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()) & 0xFFFF:04x}"
