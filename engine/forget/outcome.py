"""What `forget` tells its caller: what goes, and what may belong with it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.common.report import Result
from engine.forget.erase.tombstone import Tombstone, replacements
from engine.forget.erase.traces import summaries_of
from engine.forget.find.items import Erasure, Item, NoteItem
from engine.forget.find.plan import ForgetPlan
from engine.text.edits import text_digest
from engine.text.redact import redact
from engine.text.unicode import storable

_LISTED_CHARS = 300  # of what stays
_REDACTED_CHARS = 20_000


@dataclass(frozen=True)
class PreviewLine:
    place: str  # a message's ref, or a file and line
    text: str  # the words that would go, or that may belong with them
    ref: str = ""  # what `also` takes
    reason: str = ""
    match: str = ""  # the words by which it was found, if any
    is_whole: bool = True  # False if the rest of the message or paragraph stays


class Forgotten(Result):
    erased: bool  # False for a preview
    facts: int
    lines: int
    messages: int
    summaries: int
    tool_results: int
    packets: int
    changes: int  # audit rows that lose their hunks, and so can no longer be undone
    excerpts: list[PreviewLine]  # all that would go; only in a preview
    related: list[PreviewLine]  # not erased; their text is only in a preview
    kept: list[str]  # the places of those
    token: str
    out_of_reach: list[str] = field(default_factory=list)
    audit: str | None = None

    @classmethod
    def of(cls, plan: ForgetPlan, tombstone: Tombstone, *, erased: bool) -> "Forgotten":
        """Once it is erased it quotes nothing, since the answer may be stored."""
        corpus, phrase = plan.corpus, plan.target.phrase
        related = [
            _as_it_will_be(plan, tombstone, item, reason)
            if erased
            else PreviewLine(item.place, _opening(text), item.ref, reason)
            for item, reason, text in plan.related
        ]
        related += [
            PreviewLine(path, "", path, "its name holds the words: rename it, or add it to delete the file")
            for path in (corpus.files if corpus.viewer.sees_personal else ())
            if phrase and phrase.is_in(path.removesuffix(".md")) and path not in plan.target.files
        ]
        shown = (each for each in plan.erased.values() if each.erased_text.strip() or each.match)
        return cls(
            erased,
            facts=len(tombstone.facts),
            lines=sum(note.end - note.start for note in plan.erased.notes),
            messages=len(tombstone.messages),
            summaries=len(list(summaries_of(tombstone))),
            tool_results=len(tombstone.trimmed),
            packets=len(tombstone.packets),
            changes=len(tombstone.changes),
            excerpts=[] if erased else list(map(_excerpt, shown)),
            related=related,
            kept=[each.place for each in related],
            token=plan.token,
            issues=[f"not searched: {why}" for why in corpus.unreadable],
        )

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
        verb = "Erased for good," if self.erased else "Would erase"
        self.details.append(f"{verb} {found}." if found else "Nothing in memory holds that.")
        self.details += [f"Out of reach: {place}" for place in self.out_of_reach]
        if self.erased:
            self.details.append(f"Carried out plan {self.token}.")
        elif found:
            self.details.append(f"Nothing was changed. Add --plan {self.token} --yes to erase exactly this.")

    def show(self) -> Iterator[str]:
        for each in self.excerpts:
            yield f"> {each.place}: {each.text}  ({each.reason}{'' if each.is_whole else '; the rest stays'})"
        if self.related:
            how = "forget one by its ref" if self.erased else "add one with --also REF"
            yield f"These stay, but may belong with it; {how}:"
        for each in self.related:
            name = each.ref if each.ref == each.place else f"{each.ref} ({each.place})"
            yield f"? {name}: {each.text}  ({each.reason})" if each.text else f"? {name}: {each.reason}"
        yield from self.details


def _as_it_will_be(plan: ForgetPlan, tombstone: Tombstone, item: Item, reason: str) -> PreviewLine:
    """A line moves up when those above it go, and a fact that loses words loses its ref."""
    if not isinstance(item, NoteItem) or not (cuts := tombstone.files.get(text_digest(item.path))):
        return PreviewLine(item.place, "", item.ref, reason)
    file = plan.corpus.files[item.path]
    above = replacements(file.lines, [cut for cut in cuts.cuts if cut.line < item.start])
    line = item.start + 1 - sum(len(lines) - len(left) for lines, left in above.items())
    place = f"{item.path}:{line}"
    if item.fact and item.ref == item.fact.ref and item.fact.fingerprint not in tombstone.facts:
        return PreviewLine(place, "", item.ref, reason)
    return PreviewLine(place, "", f"d{file.document_id}:{line}" if file.document_id else place, reason)


def _excerpt(erasure: Erasure) -> PreviewLine:
    """It has every word that would go, however many."""
    item, text, match = erasure.item, erasure.erased_text.strip() or erasure.match, erasure.match
    if item.is_foreign:
        text, match = "(a copy that is not yours to see)", ""
    return PreviewLine(item.place, _shown(text), item.ref, erasure.reason, _shown(match), not erasure.spans)


def _shown(text: str) -> str:
    return " ".join(redact(storable(text)).split())


def _opening(text: str) -> str:
    line = _shown(text[:_REDACTED_CHARS])
    return line[:_LISTED_CHARS] + "…" * (len(line) > _LISTED_CHARS)
