"""How much text a client takes, counted as that client counts it."""

from typing import NamedTuple


class SizeLimit(NamedTuple):
    bytes: int
    encoding: str
