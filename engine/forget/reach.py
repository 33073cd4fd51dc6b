"""Names the places that may hold the words, and that a forget does not edit."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from engine.access import SessionKey
from engine.common.files import is_draft
from engine.common.limits import MARKDOWN_FILE_BYTES
from engine.context import Context
from engine.forget.find.notes import nearby_paths
from engine.forget.find.plan import ForgetPlan
from engine.notes.format.page import read_lines
from engine.notes.sync.identity import known_workspaces
from engine.notes.sync.scan import Listing
from engine.store.models import Folder, Session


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
