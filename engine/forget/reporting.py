"""Turns a plan into what `forget` reports."""

from collections.abc import Iterator

from engine.forget.erase.pages import Replacements, replacements
from engine.forget.erase.tombstone import Tombstone
from engine.forget.erase.traces import Traces
from engine.forget.find.corpus import Corpus
from engine.forget.find.erasure import Erasure, Related
from engine.forget.find.items import MessageItem, NoteItem
from engine.forget.find.plan import ForgetPlan
from engine.forget.outcome import Forgotten, PreviewLine
from engine.text.edits import text_digest
from engine.text.redact import redact
from engine.text.unicode import storable

_EXCERPT_CHARS = 300
_LEAD_CHARS = 80  # shown before a match that would otherwise be out of sight
_REDACTED_CHARS = 20_000


def previewed_outcome(corpus: Corpus, plan: ForgetPlan) -> Forgotten:
    related = [_listed(each, each.item.ref, each.item.place, _clipped(each.text)) for each in plan.related]
    outcome = _counted(corpus, plan, plan.traces(corpus), related, erased=False)
    outcome.excerpts = [
        _excerpt(erasure) for erasure in plan.erasures if erasure.erased_text.strip() or erasure.match
    ]
    return outcome


def erased_outcome(corpus: Corpus, plan: ForgetPlan, traces: Traces, tombstone: Tombstone) -> Forgotten:
    """It quotes nothing, since it may be stored, and gives each line the number that it has afterwards."""
    cuts = {
        path: replacements(file.lines, tombstone.files[text_digest(path)].cuts)
        for path, file in corpus.files.items()
        if text_digest(path) in tombstone.files
    }
    changed = {fact.ref for fact in traces.facts}
    related = []
    for each in plan.related:
        item = each.item
        ref, place = item.ref, item.place
        if isinstance(item, NoteItem) and item.path in cuts:
            line = _line_after(item.start, cuts[item.path]) + 1
            place = f"{item.path}:{line}"
            document_id = corpus.files[item.path].document_id
            if ref in changed or not (item.fact and ref == item.fact.ref):
                ref = f"d{document_id}:{line}" if document_id else place
        related.append(_listed(each, ref, place, ""))
    return _counted(corpus, plan, traces, related, erased=True)


def _line_after(line: int, cuts: Replacements) -> int:
    return line - sum(len(lines) - len(left) for lines, left in cuts.items() if lines.stop <= line)


def _counted(
    corpus: Corpus, plan: ForgetPlan, traces: Traces, related: list[PreviewLine], *, erased: bool
) -> Forgotten:
    items = [erasure.item for erasure in plan.erasures]
    related = [*related, *_named_files(corpus, plan)]
    return Forgotten(
        erased,
        facts=len(traces.facts),
        lines=sum(item.end - item.start for item in items if isinstance(item, NoteItem)),
        messages=sum(isinstance(item, MessageItem) for item in items),
        summaries=len(traces.summaries),
        tool_results=len(traces.trimmed),
        packets=len(traces.packets),
        changes=len(traces.changes),
        kept=[each.place for each in related],
        related=related,
        token=plan.token,
        issues=[f"not searched: {why}" for why in corpus.unreadable],
    )


def _excerpt(erasure: Erasure) -> PreviewLine:
    item, is_whole = erasure.item, erasure.spans is None
    if item.is_foreign:
        return PreviewLine(item.place, "(another agent's words)", item.ref, erasure.reason, is_whole=is_whole)
    text = erasure.erased_text.strip() or erasure.match
    return PreviewLine(
        item.place, _clipped(text, erasure.match), item.ref, erasure.reason, _clipped(erasure.match), is_whole
    )


def _listed(related: Related, ref: str, place: str, text: str) -> PreviewLine:
    return PreviewLine(place, text, ref, related.reason)


def _clipped(text: str, match: str = "") -> str:
    line, match = (" ".join(redact(storable(each[:_REDACTED_CHARS])).split()) for each in (text, match))
    is_out_of_sight = line.find(match) + min(len(match), _LEAD_CHARS) > _EXCERPT_CHARS
    start = line.find(match) - _LEAD_CHARS if is_out_of_sight else 0
    return (
        "…" * bool(start) + line[start : start + _EXCERPT_CHARS] + "…" * (len(line) > start + _EXCERPT_CHARS)
    )


def _named_files(corpus: Corpus, plan: ForgetPlan) -> Iterator[PreviewLine]:
    phrase = plan.target.phrase
    for path in corpus.files if phrase else ():
        if phrase and phrase.is_in(path.removesuffix(".md")) and path not in plan.target.files:
            yield PreviewLine(
                path, "", path, "its name holds the words: rename it, or add it to delete the file"
            )
