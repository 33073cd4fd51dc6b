"""A project's stored messages and records of work, read back to be offered to a packet."""

from datetime import date
from typing import NamedTuple

from engine.access import PROJECT
from engine.context import Context
from engine.recall.offer import Offer

ASSISTANT, USER = "assistant", "user"


class Record(NamedTuple):
    id: int
    session: str
    at: int
    day: date
    kind: str  # USER, ASSISTANT or a `Work`
    text: str
    branch: str | None  # given where a turn begins, and after a switch

    def offer(self, section: str, label: str, text: str) -> Offer:
        return Offer(section, f"m{self.id}", f"{self.day} {label}".strip(), text, 0.9)


def read(context: Context, query: str, **parameters: object) -> list[Record]:
    store, viewer = context.store, context.viewer
    audiences = [PROJECT + project for project in viewer.projects]
    rows = store.query(f"clients/{query}", agent=viewer.agent, audiences=audiences, **parameters)
    return [Record(id, name, at, store.day_of(at), *rest) for id, name, at, *rest in rows]
