"""What `forget` tells its caller: what goes, what may belong with it, and what is out of its reach.

What a preview was asked is kept for a day, so that its token alone can confirm it. Any forget deletes that.
"""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from engine.access import SessionKey
from engine.common.files import is_draft, write_atomically
from engine.common.limits import MARKDOWN_FILE_BYTES
from engine.common.report import Result
from engine.context import Context
from engine.forget.erase.tombstone import Tombstone, replacements, summaries_of
from engine.forget.find.corpus import nearby_paths
from engine.forget.find.items import Erasure, NoteItem
from engine.forget.find.plan import ForgetPlan, Related
from engine.forget.find.target import ForgetRequest
from engine.notes.folder import known_workspaces
from engine.notes.format.page import read_lines
from engine.notes.sync.scan import Listing
from engine.store.models import Folder, Session
from engine.text.edits import text_digest
from engine.text.redact import redact
from engine.text.split import on_one_line
from engine.text.unicode import storable

_LISTED_CHARS = 300  # of what stays
_REDACTED_CHARS = 20_000
_FOLDER = "previews"
_LIFETIME_SECS = 24 * 3600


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
        related = [_listed(plan, tombstone, each, erased=erased) for each in plan.related]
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


def _listed(plan: ForgetPlan, tombstone: Tombstone, related: Related, *, erased: bool) -> PreviewLine:
    """Afterwards, a line has moved up as those above it went, and a fact that lost words has lost its ref."""
    item, reason, text = related
    if not erased:
        opening = on_one_line(_shown(text[:_REDACTED_CHARS]), _LISTED_CHARS)
        return PreviewLine(item.place, opening, item.ref, reason)
    if not isinstance(item, NoteItem) or not (cuts := tombstone.files.get(text_digest(item.path))):
        return PreviewLine(item.place, "", item.ref, reason)
    file = plan.corpus.files[item.path]
    above = replacements(file.lines, [cut for cut in cuts.cuts if cut.line < item.start])
    line = item.start + 1 - sum(len(lines) - len(left) for lines, left in above.items())
    place = f"{item.path}:{line}"
    if item.fact and item.ref == item.fact.ref and item.fact.fingerprint not in tombstone.facts:
        return PreviewLine(place, "", item.ref, reason)
    return PreviewLine(place, "", f"d{file.document_id}:{line}" if file.document_id else place, reason)


def _shown(text: str) -> str:
    return on_one_line(redact(storable(text)))


def _excerpt(erasure: Erasure) -> PreviewLine:
    """It has every word that would go, however many."""
    item, text, match = erasure.item, erasure.erased_text.strip() or erasure.match, erasure.match
    if item.is_foreign:
        text, match = "(a copy that is not yours to see)", ""
    return PreviewLine(item.place, _shown(text), item.ref, erasure.reason, _shown(match), not erasure.spans)


def out_of_reach(context: Context, plan: ForgetPlan) -> Iterator[str]:
    """Needs an open transaction."""
    corpus, phrase = plan.corpus, plan.target.phrase
    if context.host_config.exists:
        yield f"OpenClaw's own transcripts, under {context.host_config.state_dir}"
        yield "the recent messages that OpenClaw itself quotes to the model on a channel such as Telegram"
    yield "coding clients' own transcripts, files that you imported or exported, and your own backups"
    yield "any chat service or model provider that was sent it"
    if not corpus.viewer.sees_personal:
        yield "all memory outside this project, which was not searched; `engine forget` in a terminal does"
        return
    if any(path.is_file() for path in (context.settings.home / "backups").glob("*")):
        yield f"the backups in {context.settings.home / 'backups'}; restoring one here erases it again"
    if (context.workspace / ".git").exists():
        yield f"the Git history of {context.workspace}"
    yield from _other_files(plan)
    for folder in list(Folder.select().where(Folder.agent.in_(corpus.agents))):
        for place in _stored_matches(plan, folder.workspace, folder.path):
            yield f"{place}, in an attached folder; edit it there, or hide it with `engine remove`"
    for other in known_workspaces(corpus.store):  # such as the folder that this one was copied from
        for place in _stored_matches(plan, other.id) if other.id != corpus.workspace.name else ():
            yield f"{other.root / place}, in another workspace; forget it with that --workspace too"
    if not phrase:
        return
    if any(item.is_foreign and phrase.is_in(item.prose) for item in corpus.items):
        others = ", ".join(agent for agent in corpus.agents if agent != corpus.agent) or "another agent"
        yield f"what is private to {others}, which holds the words; forget them with --agent too"
    sessions = Session.select().filter(agent=corpus.agent)
    if any(phrase.is_in(f"{SessionKey.parse(each.key).rest} {each.name}") for each in sessions):
        yield "the host's name for a chat, which holds the words; `engine chats` lists them"
    for file in corpus.files.values():
        if not (file.is_valid_text or phrase.text.isascii()):
            yield f"{file.path}, which is not UTF-8, so these letters cannot be found in it; save it as UTF-8"


def _other_files(plan: ForgetPlan) -> Iterator[str]:
    root, listing = plan.corpus.workspace.root, Listing()
    listing.walk(str(root), _why_not_read)
    seen = {(root / path).resolve() for path in plan.corpus.files}
    for file in (root / path for path in [*nearby_paths(plan.corpus.workspace), *sorted(listing.files)]):
        with suppress(OSError):
            if file.resolve() in seen or file.stat().st_size > MARKDOWN_FILE_BYTES or is_draft(file):
                continue
            seen.add(file.resolve())
            if plan.holds("\n".join([str(file.relative_to(root)), *read_lines(file.read_bytes())])):
                yield f"{file}, which holds it but is not a file that the engine edits"


def _why_not_read(path: str, entry: os.DirEntry[str]) -> str | None:
    if entry.is_dir(follow_symlinks=False):
        return "not a person's" if entry.name[0] == "." or entry.name == "node_modules" else None
    return None if entry.is_file() and Path(path).suffix.lower() == ".md" else "not Markdown"


def _stored_matches(plan: ForgetPlan, workspace: str, folder: str = "") -> Iterator[str]:
    """Name each file with its matching lines. `folder` is a start of the paths that does not count."""
    for path, content in plan.corpus.store.query("notes/stored_files", workspace=workspace):
        lines = read_lines(content)
        if plan.holds("\n".join([path.removeprefix(folder), *lines])):
            numbers = ",".join(str(number) for number, line in enumerate(lines, 1) if plan.holds(line))
            yield f"{path}:{numbers}" if numbers else path


def save_preview(home: Path, token: str, request: ForgetRequest) -> None:
    """On a full disk nothing is saved, and the token then needs its target named again."""
    with suppress(OSError):
        (home / _FOLDER).mkdir(mode=0o700, exist_ok=True)
        for file in (home / _FOLDER).iterdir():
            if time.time() - file.stat().st_mtime > _LIFETIME_SECS:
                file.unlink()
        write_atomically(home / _FOLDER / token, msgspec.json.encode(request))


def previewed(home: Path, token: str) -> ForgetRequest | None:
    file = home / _FOLDER / token
    if not re.fullmatch("[0-9a-f]{12}", token) or not file.is_file():
        return None
    return msgspec.json.decode(file.read_bytes(), type=ForgetRequest)


def clear_previews(home: Path) -> None:
    shutil.rmtree(home / _FOLDER, ignore_errors=True)
