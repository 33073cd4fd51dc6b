"""What `forget` tells its caller: what goes, what may belong with it, and what is out of its reach."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from engine.access import SessionKey
from engine.common.files import is_draft
from engine.common.limits import MARKDOWN_FILE_BYTES
from engine.common.report import Result
from engine.forget.erase.tombstone import Replacements, Tombstone, replacements
from engine.forget.find.corpus import Corpus
from engine.forget.find.items import Erasure, MessageItem, NoteItem
from engine.forget.find.notes import nearby_paths
from engine.forget.find.plan import ForgetPlan, Traces
from engine.notes.format.page import read_lines
from engine.notes.sync.identity import known_workspaces
from engine.store.models import Folder, Session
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


def previewed_outcome(corpus: Corpus, plan: ForgetPlan) -> Forgotten:
    related = [
        PreviewLine(each.item.place, _opening(each.text), each.item.ref, each.reason) for each in plan.related
    ]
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
        related.append(PreviewLine(place, "", ref, each.reason))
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
    """It has every word that would go, however many."""
    item, is_whole = erasure.item, erasure.spans is None
    if item.is_foreign:
        return PreviewLine(
            item.place, "(a copy that is not yours to see)", item.ref, erasure.reason, "", is_whole
        )
    text = erasure.erased_text.strip() or erasure.match
    return PreviewLine(item.place, _shown(text), item.ref, erasure.reason, _shown(erasure.match), is_whole)


def _shown(text: str) -> str:
    return " ".join(redact(storable(text)).split())


def _opening(text: str) -> str:
    line = _shown(text[:_REDACTED_CHARS])
    return line[:_LISTED_CHARS] + "…" * (len(line) > _LISTED_CHARS)


def _named_files(corpus: Corpus, plan: ForgetPlan) -> Iterator[PreviewLine]:
    phrase = plan.target.phrase
    for path in corpus.files if corpus.viewer.sees_personal else ():
        if phrase and phrase.is_in(path.removesuffix(".md")) and path not in plan.target.files:
            yield PreviewLine(
                path, "", path, "its name holds the words: rename it, or add it to delete the file"
            )


def held_out_of_reach(corpus: Corpus, plan: ForgetPlan) -> list[str]:
    """Needs an open transaction."""
    if not corpus.viewer.sees_personal:
        return ["all memory outside this project, which was not searched; `engine forget` in a terminal does"]
    finders = (_other_files, _attached_folders, _other_workspaces, _beyond_the_query)
    return [place for find in finders for place in find(corpus, plan)]


def _other_files(corpus: Corpus, plan: ForgetPlan) -> Iterator[str]:
    root = corpus.workspace.root
    seen = {(root / path).resolve() for path in corpus.files}
    for file in [*(root / path for path in nearby_paths(corpus.workspace)), *_markdown_under(root)]:
        with suppress(OSError):
            if file.resolve() in seen or file.stat().st_size > MARKDOWN_FILE_BYTES or is_draft(file):
                continue
            seen.add(file.resolve())
            if plan.holds("\n".join([str(file.relative_to(root)), *read_lines(file.read_bytes())])):
                yield f"{file}, which holds it but is not a file that the engine edits"


def _markdown_under(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name != "node_modules")
        files = (Path(folder, name) for name in sorted(names) if name.lower().endswith(".md"))
        yield from (file for file in files if str(file).isprintable() and file.is_file())


def _attached_folders(corpus: Corpus, plan: ForgetPlan) -> Iterator[str]:
    for folder in list(Folder.select().where(Folder.agent.in_(corpus.agents))):
        for place in _stored_matches(corpus, plan, folder.workspace, folder.path):
            yield f"{place}, in an attached folder; edit it there, or hide it with `engine remove`"


def _other_workspaces(corpus: Corpus, plan: ForgetPlan) -> Iterator[str]:
    """Such as the folder that this one was copied from."""
    for other in known_workspaces(corpus.store):
        for place in _stored_matches(corpus, plan, other.id) if other.id != corpus.workspace.name else ():
            yield f"{other.root / place}, in another workspace; forget it with that --workspace too"


def _stored_matches(corpus: Corpus, plan: ForgetPlan, workspace: str, folder: str = "") -> Iterator[str]:
    """Name each file with its matching lines. `folder` is a start of the paths that does not count."""
    for path, content in corpus.store.query("notes/stored_files", workspace=workspace):
        lines = read_lines(content)
        if plan.holds("\n".join([path.removeprefix(folder), *lines])):
            numbers = ",".join(str(number) for number, line in enumerate(lines, 1) if plan.holds(line))
            yield f"{path}:{numbers}" if numbers else path


def _beyond_the_query(corpus: Corpus, plan: ForgetPlan) -> Iterator[str]:
    if not (phrase := plan.target.phrase):
        return
    if any(item.is_foreign and phrase.is_in(item.prose) for item in corpus.items):
        others = ", ".join(agent for agent in corpus.agents if agent != corpus.agent) or "another agent"
        yield f"what is private to {others}, which holds the words; forget them with --agent too"
    sessions = Session.select().filter(agent=corpus.agent)
    if any(phrase.is_in(f"{SessionKey.parse(each.key).rest} {each.name}") for each in sessions):
        yield "the host's name for a chat, which holds the words; `engine chats` lists them"
    for path, file in corpus.files.items() if not phrase.text.isascii() else ():
        if not file.is_valid_text:
            yield f"{path}, which is not UTF-8, so these letters cannot be found in it; save it as UTF-8"
