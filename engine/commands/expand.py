import math
from dataclasses import dataclass, replace
from typing import Annotated

from engine.commands import SessionKeyText
from engine.context import Context
from engine.declared import Positive
from engine.errors import InputError, NotFound
from engine.folders.links import WIKI_LINK, is_attached, linked_document
from engine.recall.expand import PAGE_CHARS, LineRange, Originals
from engine.refs import Ref, RefKind
from engine.registry import command
from engine.report import Result
from engine.store.citations import CITATION, cited_message
from engine.workspace.sync import sync_briefly


@dataclass
class Expanded(Result):
    ref: str
    text: str
    page: int
    pages: int

    def show(self) -> list[str]:
        return [self.text] if self.pages == 1 else [self.text, f"\n(page {self.page} of {self.pages})"]


@command(
    "Recall",
    "expand m12",
    "expand s2 --page 3",
    "expand MEMORY.md --lines 20",
    'expand "[[Boiler]]"',
    arguments=("ref",),
    guests=True,
)
def expand(
    context: Context,
    ref: Annotated[str, "A ref from a packet, a summary or a trimmed result, or a memory file's path."],
    *,
    page: Annotated[Positive, "Which page of a long text."] = 1,
    from_line: Annotated[Positive | None, "The first line wanted."] = None,
    lines: Annotated[Positive | None, "How many lines."] = None,
    session_key: SessionKeyText = None,
    all_chats: Annotated[bool, "For the owner: also refs from groups and other people's chats."] = False,
) -> Expanded:
    """Print the original text behind a ref: for a summary, the messages it was made from."""
    if all_chats:
        context.require_owner()
    originals = Originals(context.store, replace(context.viewer, every_chat=all_chats))
    if link := WIKI_LINK.fullmatch(ref.strip()):
        ref = str(Ref(RefKind.DOCUMENT, linked_document(context, link["name"])))
    ref, wanted = ref.strip().strip("[]`"), LineRange(from_line, lines)
    if (citation := CITATION.fullmatch(ref)) and citation["identity"]:
        if not (message_id := cited_message(context.store, ref)):
            raise NotFound(f"{ref} names nothing that can be seen from here; it may be another home's")
        ref = str(Ref(RefKind.MESSAGE, message_id))
    path = ref if is_attached(context, ref) else None
    if not path and ref.lower().endswith(".md"):
        sync_briefly(context.notes)
        path = context.notes.relative(ref)
    with context.store.reading():
        text = originals.file(path, wanted) if path else originals.behind(ref, wanted)
    pages = max(1, math.ceil(len(text) / PAGE_CHARS))
    if page > pages:
        raise InputError(f"there is no page {page}: {ref} has {pages}")
    return Expanded(ref, text[(page - 1) * PAGE_CHARS : page * PAGE_CHARS], page, pages)
