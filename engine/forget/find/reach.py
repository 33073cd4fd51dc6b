"""Where the words are also held, but a forget does not edit. Each place is named, and nothing is quoted."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from engine.access import SessionKey
from engine.common.files import is_draft
from engine.common.limits import MARKDOWN_FILE_BYTES
from engine.forget.find.corpus import Corpus
from engine.forget.find.notes import nearby_paths
from engine.forget.find.plan import ForgetPlan
from engine.notes.format.page import read_lines
from engine.notes.sync.identity import known_workspaces
from engine.store.models import Folder, Session


def held_out_of_reach(corpus: Corpus, plan: ForgetPlan) -> list[str]:
    """Needs an open transaction."""
    finders = (_other_files, _attached_folders, _other_workspaces, _beyond_the_query)
    return [place for find in finders for place in find(corpus, plan)]


def _other_files(corpus: Corpus, plan: ForgetPlan) -> Iterator[str]:
    root = corpus.workspace.root
    seen = {(root / path).stat().st_ino for path in corpus.files}
    for file in [*(root / path for path in nearby_paths(corpus.workspace)), *_markdown_under(root)]:
        with suppress(OSError):
            status = file.stat()
            if status.st_ino in seen or status.st_size > MARKDOWN_FILE_BYTES or is_draft(file):
                continue
            seen.add(status.st_ino)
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
            yield f"{place}, in an attached folder; it is served until you edit it there"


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
