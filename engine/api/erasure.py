"""Commands that forget, and rebuild the index."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated

from engine import limits
from engine.api.base import Caller
from engine.api.command import command
from engine.api.markdown import MarkdownCommands
from engine.api.recording import RecordingCommands
from engine.errors import InputError, StoreError
from engine.forget.outcome import Forgotten
from engine.index import vectors
from engine.report import Result
from engine.store import audit

_SPOOLED_COMMANDS = ("record", "reset", "delegate")


@dataclass
class Rebuilt(Result):
    files: int  # in the caller's workspace
    passages: int
    pending: int  # passages without a vector


class ErasureCommands(MarkdownCommands, RecordingCommands):
    @command(
        "Markdown memory",
        "forget f3",
        'forget --query "passport number" --yes',
        "forget --session-id 5d1f8dbd --yes",
        arguments=("ref",),
    )
    def forget(
        self,
        ref: Annotated[str | None, "A ref that recall printed, such as f3, m12 or d5:12."] = None,
        *,
        session_id: Annotated[str | None, "A whole session, by the host's id."] = None,
        query: Annotated[str | None, "Every sentence that holds all of these words."] = None,
        yes: Annotated[bool, "Erase it. Without this, only show what would go."] = False,
    ) -> Forgotten:
        """Erase something for good, with its earlier values, its copies and the assistant's echoes of it."""
        if sum(map(bool, (ref, session_id, query))) != 1:
            raise InputError("name one thing to forget: a ref, --session-id or --query")
        from engine.forget.erase import erase
        from engine.forget.plan import plan_for
        from engine.forget.tally import tally
        from engine.workspace.sync import sync

        limits.require_within(len(query or ""), limits.QUERY_CHARS, "the query")
        cause = self.cause("forget")
        stuck = self._deliver_spool()
        session = self.session(session_id) if session_id else None
        self.store.flush()
        sync(self.notes)
        with self.store.writing() if yes else self.store.reading():
            plan = plan_for(self.notes, self.agent, ref=ref, session=session, query=query)
            outcome = tally(plan, erased=yes)
            if yes:
                outcome.audit = erase(plan, cause, self.settings)
        outcome.out_of_reach = [*self._out_of_reach(), *map(str, stuck)]
        if yes:
            self._clear_leftovers(outcome)
        outcome.describe()
        return outcome

    @command("Maintenance", "rebuild")
    def rebuild(
        self, *, reset: Annotated[bool, "Also discard the vectors, for `embed` to make again."] = False
    ) -> Rebuilt:
        """Derive the search index again. No age, count or history is lost, and a failure changes nothing."""
        from engine.rebuild import rebuild
        from engine.workspace.sync import sync

        skipped = sync(self.notes).skipped
        rebuild(self.store, self.settings.logs, keep_vectors=not reset)
        audit.record(self.store, self.cause("rebuild"))
        [(files, passages)] = self.store.query("rebuild/totals", workspace=self.notes.name)
        pending = vectors.backlog(self.store).passages
        details = [f"rebuild.files={files}", f"rebuild.passages={passages}", f"embed.pending={pending}"]
        return Rebuilt(files, passages, pending, details=details, issues=skipped)

    def _deliver_spool(self) -> list[Path]:
        """Records the turns that the plugin is holding, so that they are searched too. Returns the rest."""
        stuck = []
        for file in sorted((self.settings.home / "spool").glob("*")):
            try:
                self._deliver(json.loads(file.read_bytes()))
                file.unlink()
            except FileNotFoundError:
                continue  # the plugin has just delivered it
            except (OSError, ValueError):
                stuck.append(file)
        return stuck

    def _deliver(self, call: object) -> None:
        match call:
            case {"method": str(method), "params": dict(params)} if method in _SPOOLED_COMMANDS:
                caller = {field.name: params.pop(field.name, field.default) for field in fields(Caller)}
                self.as_caller(**caller).run(method, params)
            case _:
                raise InputError("not a spooled call")

    def _out_of_reach(self) -> list[str]:
        home = self.settings.home
        places = [
            f"OpenClaw's own transcripts, under {self.runtime.host_config.state_dir}",
            "the chat service, and the model providers that were sent it",
            "copies that you exported, and your own backups",
        ]
        if any((home / "backups").glob("*")):
            places.append(f"the backups in {home / 'backups'}")
        if (self.workspace / ".git").exists():
            places.append(f"the Git history of {self.workspace}")
        return places

    def _clear_leftovers(self, outcome: Forgotten) -> None:
        from engine.compat.moon_layout import remove_layout
        from engine.forget.erase import scrub

        if remove_layout(self.settings.home):
            outcome.out_of_reach.append(f"Moon's own files in {self.settings.home}, such as raw/")
        self.store.flush()
        try:
            scrub(self.store)
        except StoreError as error:
            outcome.issues.append(
                f"it is out of memory, but its bytes may remain until the next forget: {error}"
            )
