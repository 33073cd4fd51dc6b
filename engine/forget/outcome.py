"""What `forget` tells its caller."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.report import Result


@dataclass(frozen=True)
class Excerpt:
    place: str  # a message's ref, or a file and line
    text: str


@dataclass
class Forgotten(Result):
    erased: bool  # False for a preview
    facts: int
    lines: int
    messages: int
    summaries: int
    tool_results: int
    packets: int
    changes: int  # audit rows that lose their hunks, and so can no longer be undone
    kept: list[str]  # places that are like it but may say something else
    excerpts: list[Excerpt] = field(default_factory=list)  # only in a preview: a reply may be stored
    out_of_reach: list[str] = field(default_factory=list)
    audit: str | None = None

    def describe(self) -> None:
        counts = {
            "facts": self.facts,
            "lines of Markdown": self.lines,
            "messages": self.messages,
            "summaries": self.summaries,
            "tool results": self.tool_results,
            "packets": self.packets,
            "undoable changes": self.changes,
        }
        found = ", ".join(f"{what}: {count}" for what, count in counts.items() if count)
        if not found:
            self.details.append("Nothing in memory holds that.")
        elif self.erased:
            self.details.append(f"Erased for good, {found}.")
        else:
            self.details += [f"Would erase {found}.", "Nothing was changed. Add --yes to erase it for good."]
        if self.kept:
            self.details.append(f"Similar, and kept: {', '.join(self.kept)}")
        self.details += [f"Out of reach: {place}" for place in self.out_of_reach]

    def show(self) -> Iterator[str]:
        yield from (f"> {each.place}: {each.text}" for each in self.excerpts)
        yield from self.details
