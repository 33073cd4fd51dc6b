"""Recording conversations, and choosing which are recorded."""

from contextlib import suppress
from typing import Annotated, Any

from engine.access import SessionKey
from engine.chats.kept_out import begin_pause, delete_chat, end_pause, paused_chats
from engine.chats.record import Recorded, Recorder, add_reset, find_session
from engine.chats.record import delegate as record_delegation
from engine.chats.rewound_facts import follow_rewinds
from engine.chats.transcript import find_transcript, record_transcript, session_key_in, session_name_in
from engine.clients.projects import callers_keys
from engine.commands.registry import DryRun, SessionId, SessionKeyText, Source, command
from engine.common.report import Result
from engine.context import Context
from engine.errors import EngineError, NotFound
from engine.store import projects
from engine.store.models import Session


@command("record --source chat.jsonl", not_flags=("messages", "heartbeat"), guests=True, ordered=True)
def record(
    context: Context,
    source: Source = None,
    *,
    session_id: SessionId = None,
    session_key: SessionKeyText = None,
    messages: Annotated[list[Any] | None, "The host's messages, or its transcript's events."] = None,
    heartbeat: Annotated[bool, "These messages are a heartbeat."] = False,
    dry_run: DryRun = False,
) -> Recorded:
    """Store a session's new messages and make them searchable.

    With no source, the session's file in the host's sessions folder is read, or the newest there.
    """
    if messages is not None:
        recorder = _recorder(context, session_id, heartbeat=heartbeat, dry_run=dry_run)
        recorded = recorder.record((f"message {number}", event) for number, event in enumerate(messages, 1))
    else:
        folder = context.host_config.sessions_dir(context.agent, context.agent)
        path = source or find_transcript(folder, session_id)
        context = context.as_caller(session_key=context.caller.session_key or session_key_in(path))
        recorder = _recorder(context, session_id or session_name_in(path), dry_run=dry_run)
        recorded = record_transcript(recorder, path)
    if recorder.has_rewound and context.settings.workspace.unasked_writes:
        with suppress(EngineError):  # the turn is stored; the next cycle tries again, and reports why not
            follow_rewinds(context.notes, context.actor, context.agent)
    return recorded


def recorded_session(context: Context, session_id: str | None = None) -> Session:
    """Finds the session with this id, else the latest with the caller's key, else the agent's latest."""
    matching = Session.select().filter(agent=context.agent).order_by(Session.last_at.desc())
    if session_id:
        matching = matching.filter(name=session_id)
    elif context.caller.session_key:
        matching = matching.filter(key=str(context.key))
    with context.store.reading():
        found: Session | None = matching.first()
    if not found:
        raise NotFound(f"no session {session_id or 'at all'} is recorded for agent {context.agent}")
    return found


def in_session(context: Context, session_id: str | None) -> Context:
    """Takes on the recorded key of a session named by id alone, or a group could pass for the owner."""
    if context.caller.session_key or not session_id:
        return context
    rows = context.store.query("chats/key_of", agent=context.agent, name=session_id)
    return context.as_caller(session_key=rows[0][0]) if rows else context


def _recorder(context: Context, session_id: str | None, dry_run: bool, heartbeat: bool = False) -> Recorder:
    key = in_session(context, session_id).key
    name, is_left_out = session_id or key.rest, context.access.leaves_out(key)
    return Recorder(context.store, key, name, context.access.owner_named, heartbeat, dry_run, is_left_out)


@command(only="rpc", guests=True, ordered=True)
def reset(
    context: Context,
    session_id: Annotated[str, "The host's id of the session."],
    at: Annotated[int | None, "When, in milliseconds since 1970. By default, now."] = None,
) -> Result:
    """Note a /new or /reset: what came before has left the model's window."""
    with context.store.writing():
        if session := find_session(context.agent, session_id):
            add_reset(context.store, session, at or context.store.now())
    return Result()


@command(only="rpc", guests=True, ordered=True)
def delegate(context: Context, child_key: Annotated[str, "The subagent's session key."]) -> Result:
    """Give a subagent the caller's audience. One started from an unrecorded chat is not recorded either."""
    child = SessionKey.parse(child_key, context.agent)
    record_delegation(context.store, child, context.viewer.audience)
    if context.access.is_off_record and not child.is_incognito:
        begin_pause(context.store, str(child), at=0)
    return Result()


@command(only="rpc", guests=True, ordered=True)
def session_deleted(context: Context) -> Result:
    """Stop serving the caller's chat, which was deleted on the host. `forget --session-id` erases it."""
    if not (context.key.is_subagent or context.key.is_cron):  # the host clears those away by itself
        delete_chat(context.store, context.key)
    return Result()


@command("pause", "pause --session-key agent:main:telegram:group:-42", guests=True, ordered=True)
def pause(context: Context, *, session_key: SessionKeyText = None) -> Result:
    """Stop recording a chat until `resume`. Memory is still recalled in it.

    By default that is the main chat and, in a project's folder, the coding clients that work there.
    """
    if context.key.is_incognito:
        return Result(details=["An incognito chat is never recorded."])
    keys, place = _chats_meant(context)
    begun = [begin_pause(context.store, key, context.store.now()) for key in keys]
    return Result(details=[f"Recording is {'' if any(begun) else 'already '}paused in {place}."])


@command("resume", guests=True, ordered=True)
def resume(context: Context, *, session_key: SessionKeyText = None) -> Result:
    """Record what `pause` stopped again. What was said in the pause stays out."""
    keys, place = _chats_meant(context)
    ended = [end_pause(context.store, key, context.store.now()) for key in keys]
    if context.access.is_off_record:
        said = "This chat is not recorded, because it is incognito or a setting leaves it out."
    elif any(ended):
        said = f"Recording again in {place}. What was said in the pause was not kept."
    else:
        said = f"Recording was not paused in {place}."
    others = [] if context.caller.session_key else paused_chats(context.store)
    return Result(details=[said, *(f"Still paused: --session-key {key}" for key in others)])


def _chats_meant(context: Context) -> tuple[list[str], str]:
    """Gives their keys, and words for them."""
    if context.key.is_main:  # guests may share it, and have no say over the owner's turns
        context.access.require_owner()
    if context.caller.session_key:
        return [str(context.key)], "this chat"
    keys, place = [str(context.key)], "the main chat"
    for key in callers_keys(context):  # a project may come to go by any of its ids
        ids = projects.family(context.store, key.project or "")
        keys += [f"{str(key).rpartition(':')[0]}:{each}" for each in ids]
        place = f"the main chat, and in Claude Code and Codex for the project {projects.name_of(ids[0])}"
    return keys, place
