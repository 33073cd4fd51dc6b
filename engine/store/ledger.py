"""The ledger of what is kept out. It holds no words, and outlives memory.db, whose tables follow it.

Entries are only added, and taking one in twice does no more than once. So a database that was restored,
made anew or merged catches up by reading them all.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from engine.common.files import named_in_failure, version_of
from engine.store.database import Store, read_state, write_state

FILE = Path("tombstones", "kept-out.jsonl")

_STAMP = "kept_out"


class Paused(msgspec.Struct, frozen=True, tag="paused"):
    key: str
    since: int
    until: int | None = None


class Withheld(msgspec.Struct, frozen=True, tag="withheld"):
    """See the table withheld_messages."""

    identity: bytes
    key: str
    at: int
    session: str | None
    stored_as: bytes | None


class Deleted(msgspec.Struct, frozen=True, tag="deleted"):
    agent: str
    session: str
    at: int


class Rewound(msgspec.Struct, frozen=True, tag="rewound"):
    identity: bytes
    at: int
    stands: bool = False  # the chat has gone back to it


Entry = Paused | Withheld | Deleted | Rewound

_decoder = msgspec.json.Decoder(Entry)


def entries_in(content: bytes) -> list[Entry]:
    entries = []
    for line in content.splitlines():
        with suppress(msgspec.DecodeError):  # a write that a full disk cut short
            entries.append(_decoder.decode(line))
    return entries


def read(home: Path) -> list[Entry]:
    with named_in_failure("read", home / FILE), suppress(FileNotFoundError):
        return entries_in((home / FILE).read_bytes())
    return []


def append(home: Path, entries: Iterable[Entry]) -> None:
    if not (lines := b"".join(b"\n" + msgspec.json.encode(entry) for entry in entries)):
        return
    with named_in_failure("write", home / FILE):
        (home / FILE).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(home / FILE, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(lines)
            file.flush()
            os.fsync(file.fileno())


def enter_missing(home: Path, entries: Iterable[Entry]) -> list[Entry]:
    """Adds those that the ledger lacks, and returns all that it holds."""
    known = set(held := read(home))
    append(home, missing := [entry for entry in entries if entry not in known])
    return [*held, *missing]


def may_be_paused(home: Path, session: str) -> bool:
    """Tells, with no database, whether a coding client's session is paused, or some project is."""
    pauses = [each for each in read(home) if isinstance(each, Paused)]
    ended = {(each.key, each.since) for each in pauses if each.until is not None}
    keys = (each.key for each in pauses if (each.key, each.since) not in ended)
    return any(":client:" in key or key.endswith(f":session:{session}") for key in keys)


def is_ahead_of(store: Store) -> bool:
    """Tells whether the ledger has changed since this database last took it in."""
    return bool(read_state(store, _STAMP, "") != version_of(store.path.parent / FILE))


def mark_taken_in(store: Store) -> None:
    write_state(store, _STAMP, version_of(store.path.parent / FILE))
