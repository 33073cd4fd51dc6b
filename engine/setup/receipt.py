"""What `install` did and what it replaced, kept in the home for `uninstall`, `repair` and `update`."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import msgspec

from engine.errors import EngineError
from engine.setup.plan import SetupStep, set_file

FILE_NAME = "install.json"


@dataclass(frozen=True)
class Change:
    """One value in the host's configuration. None stands for "not set"."""

    keys: list[str]
    before: Any
    after: Any

    def __str__(self) -> str:
        name = ".".join(self.keys)
        if self.after is None:
            return f"unset {name}"
        was = "unset" if self.before is None else json.dumps(self.before)
        return f"set {name} = {json.dumps(self.after)} (was {was})"

    def reversed(self) -> "Change":
        return Change(self.keys, self.after, self.before)


@dataclass(frozen=True)
class Receipt:
    wired: bool = False  # false after --index-only
    autostart: bool = False
    shell_block: bool | None = None  # None: only where the home is not the default one
    changes: list[Change] = field(default_factory=list)

    @classmethod
    def load(cls, home: Path) -> Self:
        path = home / FILE_NAME
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls) if path.is_file() else cls()
        except ValueError as error:
            raise EngineError(f"{path} is damaged ({error}). Delete it and run `engine install`") from error

    def plan_save(self, home: Path) -> list[SetupStep]:
        path = home / FILE_NAME
        content = json.dumps(asdict(self), indent=2) + "\n"
        return set_file(path, content.encode(), f"remember the previous settings in {path}")

    def remembering(self, changes: list[Change]) -> list[Change]:
        """Add changes to those on record. A key keeps the value it had before the first install."""
        known = {tuple(change.keys): change for change in self.changes}
        for change in changes:
            first = known.get(tuple(change.keys), change)
            known[tuple(change.keys)] = Change(change.keys, first.before, change.after)
        return list(known.values())
