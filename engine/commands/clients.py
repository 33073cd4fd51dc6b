"""Claude Code and Codex: connecting them, answering their hooks, and their projects.

A hook's command reads this machine's files, and hands what it found to one that needs only the memory.
"""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from engine.access import CLIENTS
from engine.clients import events
from engine.clients.briefing import rules, where_we_were
from engine.clients.events import Client, HookEvent
from engine.clients.fixes import earlier_fix, pasted_before
from engine.clients.places import place_of
from engine.clients.projects import Project, as_client, callers_place, callers_project, describe
from engine.clients.recording import ClientSession, add_event, follow_branch, is_excluded, read_transcript
from engine.clients.transcript import typed_words
from engine.clients.work import mentions_error
from engine.commands.notes import import_md
from engine.commands.recording import record, reset
from engine.commands.registry import DryRun, command, run
from engine.common.report import Result, Table, counted
from engine.context import Context
from engine.errors import InputError
from engine.frontends.client import IS_SUPPORTED
from engine.recall.offer import Asked, Offer
from engine.recall.packet import PacketRequest, packet_for
from engine.recall.visible import Window
from engine.setup.connecting import ClientFiles, plan_connect, plan_disconnect, plan_personal
from engine.setup.plan import SetupChanges
from engine.store import projects as known_projects

Event = Annotated[str, "The hook's input, as JSON text."]
At = Annotated[int, "When the hook ran, in milliseconds since 1970."]
Session = Annotated[str, "The client's id of the session."]
ProjectName = Annotated[str, "A project's name, id or folder."]

_PASTE_CHARS = 20_000  # searched for an error
_NEXT_STEP = {
    "claude-code": "It starts with the next Claude Code session.",
    "codex": "Codex runs no hook until you approve it: start Codex, type /hooks, and trust the new ones.",
}


@command("connect claude-code", "connect codex --dry-run", only="cli")
def connect(
    context: Context,
    client: Client,
    *,
    personal: Annotated[bool, "Also give coding clients your own chats, notes and folders."] = False,
    dry_run: DryRun = False,
) -> SetupChanges:
    """Give Claude Code or Codex a memory of each project: packets, recorded work, and the tools."""
    if not IS_SUPPORTED:
        raise InputError("hooks need a Unix socket, which this system lacks; `engine mcp` works without")
    settings, files = context.settings, ClientFiles.of(client, context.settings.env)
    flags = ["--agent", context.agent] if context.agent != "main" else []
    flags += ["--workspace", str(context.workspace)] if context.caller.workspace else []
    if context.caller.workspace and not dry_run:
        import_md(context)  # which makes it the agent's workspace, for maintenance too
    plan = plan_connect(files, settings.home, flags)
    result = SetupChanges(dry_run).follow(plan + (plan_personal(settings.config_path) if personal else []))
    if not dry_run:
        result.details = [f"{CLIENTS[client]} is {'' if result.changes else 'already '}connected."]
    result.details += _what_it_gets(files, personal or settings.clients.personal_memory)
    return result


def _what_it_gets(files: ClientFiles, is_personal: bool) -> Iterator[str]:
    yield "In each project it records prompts, replies, commands and the names of edited files."
    yield "It is given that project's memory, and what you remember with --everywhere."
    if is_personal:
        yield "It also gets your own chats, notes, imports and folders, as [clients] personal_memory is true."
    else:
        yield "Your own chats, notes, imports and folders stay out, unless you connect with --personal."
    if any(files.sessions.rglob("*.jsonl")):
        yield f"To bring in its past sessions: engine import {shlex.quote(str(files.sessions))}"
    yield _NEXT_STEP[files.client]


@command("disconnect codex", only="cli")
def disconnect(context: Context, client: Client, *, dry_run: DryRun = False) -> SetupChanges:
    """Take the hooks and tools out of Claude Code or Codex again. What was recorded is kept."""
    result = SetupChanges(dry_run).follow(plan_disconnect(ClientFiles.of(client, context.settings.env)))
    if not result.changes:
        result.details = [f"{CLIENTS[client]} is not connected."]
    elif not dry_run:
        result.details = [f"{CLIENTS[client]} is disconnected from its next session on. Its memory is kept."]
    return result


class Projects(Result):
    projects: list[Project]

    def show(self) -> Iterator[str | Table]:
        yield from self.details
        rows = [
            (each.id, each.sessions, each.last_day, ", ".join(each.folders) + " (excluded)" * each.excluded)
            for each in self.projects
        ]
        yield Table(["project", "sessions", "last active", "folders"], rows, if_empty="No project yet.")


@command("projects")
def projects(context: Context) -> Projects:
    """List the projects that coding clients have worked in, with their folders and last activity."""
    found = [describe(context, each) for each in known_projects.all_projects(context.store)]
    return Projects(sorted(found, key=lambda each: each.last_at or 0, reverse=True))


@command()
def projects_join(context: Context, project: ProjectName, other: ProjectName) -> Projects:
    """Make two projects one, so that each one's folders are given the memory of both."""
    kept, joining = (known_projects.find(context.store, text) for text in (project, other))
    known_projects.join(context.store, kept, joining)
    joined = describe(context, kept)
    return Projects([joined], details=[f"They are one project, with {counted(joined.sessions, 'session')}."])


class HookAnswer(Result):
    answer: str  # what the hook is to print


@command(only="rpc", local=True)
def hook_answer(context: Context, client: Client, event: Event, at: At) -> HookAnswer:
    """Give a prompt its packet, a new session its briefing, and a failed command its earlier fix."""
    hook = HookEvent.parse(event)
    if not (hook.session_id and hook.cwd) or not (asked := _asked_by(hook)):
        return HookAnswer("")
    session = ClientSession.of(context, client, hook)
    name = f"{session.name}:{hook.agent_id}" if hook.agent_id else session.name  # a subagent's is its own
    caller = as_client(context, client, place_of(Path(session.folder)))
    packet = run(caller, "client-packet", client=client, session_id=name, since=session.served_from, **asked)
    return HookAnswer(hook.answer(getattr(packet, "answer", "")))


def _asked_by(hook: HookEvent) -> dict[str, str] | None:
    if hook.hook_event_name == events.PROMPT and not hook.by_machine:
        prompt = typed_words(hook.prompt or "")
        is_request = " " in prompt and not prompt.startswith("/memory")  # though OpenClaw has such a command
        return {"occasion": "prompt", "text": prompt.removeprefix("/") if is_request else prompt}
    if hook.hook_event_name == events.SUBAGENT_START:
        return {"occasion": "subagent"}
    if hook.starts in ("startup", "clear", "compact") and not hook.agent_id:
        return {"occasion": "start"}
    return {"occasion": "failure", "text": hook.errors} if hook.errors else None


@command(only="rpc", guests=True)
def client_packet(
    context: Context,
    client: Client,
    session_id: Session,
    occasion: Annotated[Literal["start", "prompt", "failure", "subagent"], "What has happened."],
    text: Annotated[str, "The prompt, or the lines that name an error."] = "",
    since: Annotated[int, "The client may lack the packets from before this time."] = 0,
) -> HookAnswer:
    """Build the packet for one of a coding client's events."""
    context.viewer.refuse_guest()
    place, errors = callers_place(context), text[:_PASTE_CHARS]
    fix = earlier_fix(context, session_id, errors) if occasion == "failure" or mentions_error(errors) else []
    if is_excluded(context, place) or (occasion == "failure" and not fix):
        return HookAnswer("")

    def offering(asked: Asked) -> Iterator[Offer]:
        yield from fix or pasted_before(asked)
        yield from where_we_were(asked, place.branch) if asked.resumes else ()
        yield from rules(context) if asked.resumes or occasion == "subagent" else ()

    served = context.store.query("clients/refs_served", agent=context.agent, session=session_id, since=since)
    window = Window(session_id, refs=frozenset(ref for (ref,) in served))
    prompt, size = text if occasion == "prompt" else "", events.CONTEXT_LIMITS[client]
    request = PacketRequest(
        context.viewer, prompt, window, resume=occasion == "start", size=size, offering=(offering,)
    )
    return HookAnswer(packet_for(context, request).text)


@command(only="rpc", ordered=True, local=True)
def hook_record(context: Context, client: Client, event: Event, at: At) -> Result:
    """Record what is new in a coding client's transcript, or else what its hook's event holds."""
    hook = HookEvent.parse(event)
    if hook.agent_id or not (hook.session_id and hook.cwd):  # a subagent's work comes with its report
        return Result()
    session = ClientSession.of(context, client, hook)
    transcript, problem = read_transcript(client, hook)
    turns = len(transcript.turns)
    if session.at is None and transcript.folder:
        session.folder = transcript.folder
    place = place_of(Path(session.folder), origin=transcript.origin, branch=transcript.branch)
    add_event(transcript, hook, at, place.branch)
    if not transcript.left_out:
        is_running = hook.hook_event_name == events.PROMPT or hook.starts == "compact"
        since = session.turns_read if session.turns_read < turns else 0
        run(
            as_client(context, client, place),
            "client-record",
            session_id=session.name,
            messages=transcript.messages(since, is_running=is_running),
            withdrawn=transcript.withdrawn(),
            reset_at=at if hook.starts in ("compact", "clear") else None,
        )
        if hook.may_have_withdrawn or any(turn.is_withdrawn for turn in transcript.turns[since:]):
            session.served_from = at
    session.turns_read, session.event, session.at = max(turns - 1, 0), hook.hook_event_name, at
    if hook.hook_event_name == events.STOP:  # before that, a new session has no transcript yet
        session.problem = problem
    with context.store.writing():
        ClientSession.insert(session.__data__).on_conflict_replace().execute()
    return Result()


@command(only="rpc", ordered=True, guests=True)
def client_record(
    context: Context,
    session_id: Session,
    messages: Annotated[list[Any], "The turns that stand."],
    withdrawn: Annotated[list[Any], "The keys of the messages that the client has withdrawn."],
    reset_at: Annotated[int | None, "When the client cleared or compacted its window."] = None,
) -> Result:
    """Store a coding session's turns in the project of the caller's folder."""
    context.viewer.refuse_guest()
    if is_excluded(context, callers_place(context)):
        return Result()
    callers_project(context)
    follow_branch(context, session_id, messages, withdrawn)
    # With prompts as events, a fork that repeats its parent's turns is not taken for a rewind of them.
    linked = [
        {"id": each["idempotencyKey"], "parentId": None, "message": each} if each["role"] == "user" else each
        for each in messages
    ]
    record(context, session_id=session_id, messages=linked)
    return reset(context, session_id, reset_at) if reset_at else Result()
