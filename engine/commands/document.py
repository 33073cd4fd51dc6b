from dataclasses import dataclass, replace
from typing import Annotated

from engine.context import Context
from engine.declared import Positive
from engine.errors import NotFound
from engine.paging import page_of
from engine.recall.expand import LineRange, Originals
from engine.refs import Ref, RefKind
from engine.registry import command
from engine.report import Result
from engine.store.workspace_models import Document, Fact
from engine.workspace.sync import sync_briefly

PAGE_LINES = 200


@dataclass
class DocumentPage(Result):
    ref: str
    path: str
    line: int | None  # the one that the ref points at
    first_line: int
    lines: list[str]
    page: int
    more: bool


@command("Recall", only="rpc")
def document(
    context: Context,
    ref: Annotated[str, "A fact or a line of a file, such as f3 or d5:12."],
    *,
    page: Annotated[Positive | None, "By default, the page that holds it."] = None,
) -> DocumentPage:
    """Read a page of a Markdown file."""
    sync_briefly(context.notes)
    with context.store.reading():
        place = Ref.parse(ref)
        if place and place.kind is RefKind.FACT:
            fact = Fact.get_or_none(Fact.id == place.key)
            place = Ref(RefKind.DOCUMENT, fact.document_id, fact.line) if fact and fact.document_id else None
        if not place or place.kind is not RefKind.DOCUMENT:
            raise NotFound(f"{ref:.40} names no fact or file in memory")
        whole = str(Ref(RefKind.DOCUMENT, place.key))
        text = Originals(context.store, replace(context.viewer, every_chat=True)).behind(whole, LineRange())
        path = Document.select(Document.path).where(Document.id == place.key).scalar()
    page = page or ((place.line or 1) - 1) // PAGE_LINES + 1
    lines, more = page_of(text.split("\n"), page, PAGE_LINES)
    return DocumentPage(whole, path, place.line, (page - 1) * PAGE_LINES + 1, lines, page, more)
