"""Turns in a daily file whose messages this database does not have: another home's, or a lost database's."""

import re
from collections.abc import Iterator, Sequence

from engine.notes.format.dating import moment_of_file
from engine.notes.format.host_formats import blank_copies
from engine.notes.format.pieces import Piece, context_of
from engine.store.citations import CITATION, cited_message
from engine.store.database import Store
from engine.text.redact import redact

_TURN = re.compile(rf"\*\*(?P<speaker>User|Assistant):\*\* (?P<text>.*) \((?P<citation>{CITATION.pattern})\)")


def foreign_turns(store: Store, path: str, lines: Sequence[str]) -> Iterator[Piece]:
    """A session block is left out of the index as a copy, but these lines are the only record here."""
    turns = {number: turn for number, line in enumerate(lines) if (turn := _TURN.fullmatch(line))}
    outside_blocks = blank_copies(lines) if turns else []
    for number, turn in turns.items():
        if not outside_blocks[number] and cited_message(store, turn["citation"], turn["text"]) is None:
            text = redact(f"{turn['speaker']}: {turn['text']}")
            yield Piece(number, text, context_of(path), moment_of_file(path))
