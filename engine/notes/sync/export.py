"""Write the stored files out again, byte for byte."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.common.files import write_atomically
from engine.errors import EngineError, InputError
from engine.notes.folder import Workspace
from engine.notes.sync.syncing import sync


@dataclass
class Exported:
    written: int = 0
    identical: int = 0
    kept: list[str] = field(default_factory=list)  # already there with other content


def export_documents(workspace: Workspace, folder: Path) -> Exported:
    """No file is ever overwritten. One deleted since the last import is written, so this also restores."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if workspace.root.is_dir():
        sync(workspace, deletions=False)
    destination = replace(workspace, root=folder)
    exported = Exported()
    with workspace.store.reading():
        for path, _, _ in workspace.store.query("notes/document_stamps", workspace=workspace.name):
            content, present = workspace.stored(path), destination.read(path)
            if present is None:
                _write(destination.locate(path), content)
                exported.written += 1
            elif present == content:
                exported.identical += 1
            else:
                exported.kept.append(path)
    return exported


def _write(file: Path, content: bytes) -> None:
    try:
        write_atomically(file, content)
    except OSError as error:
        raise EngineError(f"cannot write {file}: {error.strerror}") from error
