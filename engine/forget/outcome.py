"""What `forget` tells its caller."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.common.report import Result


@dataclass(frozen=True)
class PreviewLine:
    place: str  # a message's ref, or a file and line
    text: str  # the words that would go, or that may belong with them
    ref: str = ""  # what `also` takes
    reason: str = ""
    match: str = ""  # the words by which it was found, if any
    is_whole: bool = True  # False if the rest of the message or paragraph stays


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
    kept: list[str]  # the places of `related`
    excerpts: list[PreviewLine] = field(default_factory=list)  # all that would go; only in a preview
    out_of_reach: list[str] = field(default_factory=list)
    audit: str | None = None
    related: list[PreviewLine] = field(default_factory=list)  # not erased; their text is only in a preview
    token: str = ""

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
            self.details.append(f"Would erase {found}.")
        if self.related:
            self.details.append(f"Similar, and kept: {', '.join(self.kept)}")
        self.details += [f"Out of reach: {place}" for place in self.out_of_reach]
        if self.erased:
            self.details.append(f"Carried out plan {self.token}.")
        elif found:
            self.details.append(f"Nothing was changed. Add --plan {self.token} --yes to erase exactly this.")

    def show(self) -> Iterator[str]:
        yield from (f"> {each.place}: {each.text}  ({_why(each)})" for each in self.excerpts)
        if self.related:
            how = "forget one by its ref" if self.erased else "add one with --also REF"
            yield f"These stay, but may belong with it; {how}:"
        for each in self.related:
            name = each.ref if each.ref == each.place else f"{each.ref} ({each.place})"
            yield f"? {name}: {each.text}  ({each.reason})" if each.text else f"? {name}: {each.reason}"
        yield from (line for line in self.details if not line.startswith("Similar"))


def _why(excerpt: PreviewLine) -> str:
    return excerpt.reason if excerpt.is_whole else f"{excerpt.reason}; the rest stays"
