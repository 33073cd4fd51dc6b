"""Commands that keep a long session within its window."""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from engine import limits
from engine.access import OWNER, SessionKey
from engine.api.base import DryRun, SessionId, SessionKeyText
from engine.api.command import command
from engine.api.markdown import MarkdownCommands
from engine.api.recording import RecordingCommands, Source
from engine.declared import Positive
from engine.errors import InputError
from engine.providers import Model, choose_model
from engine.report import Result
from engine.sessions.trimming import keep_whole, limit_for, shorten
from engine.text.unicode import storable

if TYPE_CHECKING:
    from engine.sessions.compaction import Compactor


@dataclass
class Cleansed(Result):
    summary: str
    ref: str
    method: str

    def show(self) -> list[str]:
        return [self.summary, "", *self.details]


@dataclass
class Expanded(Result):
    ref: str
    text: str
    page: int
    pages: int

    def show(self) -> list[str]:
        return [self.text] if self.pages == 1 else [self.text, f"\n(page {self.page} of {self.pages})"]


@dataclass
class Trimmed(Result):
    texts: list[str]
    trimmed: bool
    ref: str


@dataclass
class LoggedIn(Result):
    provider: str
    path: Path


class CompactionCommands(MarkdownCommands, RecordingCommands):
    @command("Sessions", "cleanse", "cleanse --source chat.jsonl --dry-run")
    def cleanse(
        self,
        source: Source = None,
        *,
        session_id: SessionId = None,
        session_key: SessionKeyText = None,
        dry_run: DryRun = False,
    ) -> Cleansed:
        """Summarise a session now. If it is long, the summary also replaces its older turns.

        A dry run calls no model. It shows the local summary, or what a source would add.
        """
        if source and dry_run:
            recorded = self.record(source, session_id=session_id, session_key=session_key, dry_run=True)
            return Cleansed("", "", "", details=recorded.details, issues=recorded.issues)
        issues = []
        if source:
            recorded = self.record(source, session_id=session_id, session_key=session_key)
            session_id, issues = recorded.session_id, recorded.issues
        session = self.session(session_id, session_key)
        audience = OWNER if SessionKey.parse(session.key).is_main else session.audience
        summary = self.compactor.cleanse(session, audience, dry_run)
        details = [f"cleanse.session_id={session.name}", f"cleanse.method={summary.method}"]
        if summary.fallback:
            details.append(f"cleanse.fallback={summary.fallback}")
        return Cleansed(summary.text, summary.ref, summary.method, details=details, issues=issues)

    @command(
        "Recall",
        "expand m12",
        "expand s2 --page 3",
        "expand MEMORY.md --lines 20",
        arguments=("ref",),
        guests=True,
    )
    def expand(
        self,
        ref: Annotated[str, "A ref from a packet, a summary or a trimmed result, or a memory file's path."],
        *,
        page: Annotated[Positive, "Which page of a long text."] = 1,
        from_line: Annotated[Positive | None, "The first line wanted."] = None,
        lines: Annotated[Positive | None, "How many lines."] = None,
        session_key: SessionKeyText = None,
        all_chats: Annotated[bool, "For the owner: also refs from groups and other people's chats."] = False,
    ) -> Expanded:
        """Print the original text behind a ref: for a summary, the messages it was made from."""
        from engine.recall.expand import PAGE_CHARS, LineRange, Originals

        if all_chats:
            self.require_owner(session_key)
        originals = Originals(self.store, replace(self.viewer(session_key), every_chat=all_chats))
        ref, wanted = ref.strip().strip("[]`"), LineRange(from_line, lines)
        notes = self.synced_notes(originals.viewer.workspace) if ref.lower().endswith(".md") else None
        with self.store.reading():
            text = originals.file(notes.relative(ref), wanted) if notes else originals.behind(ref, wanted)
        pages = max(1, math.ceil(len(text) / PAGE_CHARS))
        if page > pages:
            raise InputError(f"there is no page {page}: {ref} has {pages}")
        return Expanded(ref, text[(page - 1) * PAGE_CHARS : page * PAGE_CHARS], page, pages)

    @command("Sessions", only="rpc", guests=True)
    def trim(
        self,
        tool: Annotated[str, "The tool's name, which decides the limits."],
        texts: Annotated[list[str], "The text blocks of its result."],
        *,
        tool_call_id: Annotated[str, "The host's id of the call."] = "",
        max_tokens: Annotated[Positive | None, "In place of the tool's limit for one block."] = None,
        max_chars: Annotated[Positive | None, "In place of the tool's limit for one block."] = None,
    ) -> Trimmed:
        """Shorten an oversized tool result before the model sees it, keeping the whole for `expand`."""
        limits.require_within(sum(map(len, texts)), limits.MESSAGE_CHARS, "the tool result")
        texts = [storable(text) for text in texts]
        limit = limit_for(tool, max_tokens, max_chars)
        if all(map(limit.admits, texts)):
            return Trimmed(texts, trimmed=False, ref="")
        viewer = self.viewer()
        ref = "" if viewer.incognito else keep_whole(self.store, viewer, tool_call_id, "\n".join(texts))
        return Trimmed([shorten(tool, text, limit, ref) for text in texts], trimmed=True, ref=ref)

    @command("Set-up", "login --provider openai-codex --headless", only="cli")
    def login(
        self,
        provider: Annotated[Literal["openai-codex", "codex"], "The service to log in to."] = "openai-codex",
        headless: Annotated[bool, "Print the address and read the answer, with no browser here."] = False,
    ) -> LoggedIn:
        """Log in to OpenAI Codex, so that summaries and synthesis can use a ChatGPT plan."""
        from engine.providers.codex_auth import CodexAuth
        from engine.providers.login import log_in

        auth = CodexAuth(self.settings.env, self.settings.home)
        log_in(auth, headless)
        return LoggedIn("openai-codex", auth.path, details=[f"login.auth_store={auth.path}"])

    @property
    def compactor(self) -> "Compactor":
        from engine.sessions.compaction import Compactor

        find_model = partial(self.language_model, "CLEANSE")
        return Compactor(self.store, self.settings.context, find_model, self.runtime.serving)

    def language_model(
        self, role: str, provider: str | None = None, model: str | None = None
    ) -> Model | None:
        """The model for a role. A provider or model given here replaces the role's two variables."""
        env = dict(self.settings.env)
        if provider or model:
            env |= {f"MOON_{role}_PROVIDER": provider or "", f"MOON_{role}_MODEL": model or ""}
        return choose_model(role, env, self.settings.home, self.runtime.call_host)
