from dataclasses import dataclass
from typing import Annotated

from engine.context import Context
from engine.index import vectors
from engine.rebuild import rebuild as rebuild_all
from engine.registry import command
from engine.report import Result
from engine.store import audit
from engine.workspace.sync import sync


@dataclass
class Rebuilt(Result):
    files: int  # in the caller's workspace
    passages: int
    pending: int  # passages without a vector

    def show(self) -> list[str]:
        waiting = f" {self.pending:,} wait for `engine embed --all`." if self.pending else ""
        return [
            f"Rebuilt the index: {self.passages:,} passages, from chats and {self.files:,} files.{waiting}"
        ]


@command("Maintenance", "rebuild")
def rebuild(
    context: Context,
    *,
    reset: Annotated[bool, "Also discard the vectors, for `embed` to make again."] = False,
) -> Rebuilt:
    """Derive the search index again. No age, count or history is lost, and a failure changes nothing."""
    skipped = sync(context.notes).skipped
    rebuild_all(context.store, context.settings.logs, keep_vectors=not reset)
    audit.record(context.store, context.cause("rebuild"))
    [(files, passages)] = context.store.query("rebuild/totals", workspace=context.notes.name)
    pending = vectors.backlog(context.store).passages
    details = [f"rebuild.files={files}", f"rebuild.passages={passages}", f"embed.pending={pending}"]
    return Rebuilt(files, passages, pending, details=details, issues=skipped)
