"""Finding a note by its path, or by a wiki link such as `[[Boiler#Service|the boiler]]`."""

import re
from pathlib import PurePosixPath

from engine.context import Context
from engine.errors import NotFound
from engine.notes.format.blocks import front_matter_end
from engine.notes.format.front_matter import aliases_in, read_fields
from engine.notes.format.page import read_lines
from engine.store.models import Document, Folder

WIKI_LINK = re.compile(r"!?\[\[(?P<name>[^\[\]|#]+)[^\[\]]*\]\]")


def is_attached(context: Context, path: str) -> bool:
    """Whether this is the absolute path of a file stored from one of the agent's folders."""
    if not path.startswith("/"):
        return False
    with context.store.reading():
        places = [folder.workspace for folder in Folder.select().where(Folder.agent == context.agent)]
        return bool(Document.select().where(Document.workspace.in_(places), Document.path == path).exists())


def linked_document(context: Context, name: str) -> int:
    """The id of the note with this name, in any folder, or else of the note with this alias."""
    name = name.strip().removesuffix(".md")
    notes = context.store.query(
        "folders/notes_named", agent=context.agent, workspace=context.notes.name, name=name
    )
    named = [id for id, path, _ in notes if _has_name(path, name)]
    found = named or [id for id, _, opening in notes if _has_alias(opening, name)]
    if not found or not context.viewer.is_owner:
        raise NotFound(f"[[{name}]] names nothing that can be seen from here")
    return int(found[0])


def _has_name(path: str, name: str) -> bool:
    return f"/{PurePosixPath(path).with_suffix('')}".casefold().endswith(f"/{name.casefold()}")


def _has_alias(opening: bytes, name: str) -> bool:
    lines = read_lines(opening)
    end = front_matter_end(lines)
    return bool(end) and name.casefold() in map(str.casefold, aliases_in(read_fields(lines[1 : end - 1])))
