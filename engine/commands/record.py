from contextlib import suppress
from typing import Annotated, Any

from engine.commands import DryRun, SessionId, SessionKeyText, Source
from engine.context import Context
from engine.errors import EngineError
from engine.registry import command
from engine.sessions.record import Recorded, Recorder
from engine.sessions.rewound_facts import follow_rewinds
from engine.sessions.transcript import find_transcript, record_transcript, session_key_in, session_name_in


@command(
    "Sessions",
    "record --source chat.jsonl",
    not_flags=("messages", "heartbeat"),
    guests=True,
    ordered=True,
)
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
        path = source or find_transcript(context.sessions_folder, session_id)
        context = context.as_caller(session_key=context.caller.session_key or session_key_in(path))
        recorder = _recorder(context, session_id or session_name_in(path), dry_run=dry_run)
        recorded = record_transcript(recorder, path)
    if recorder.has_rewound and context.settings.workspace.unasked_writes:
        with suppress(EngineError):  # the turn is stored; the next cycle tries again, and reports why not
            follow_rewinds(context.notes, context.actor, context.agent)
    return recorded


def _recorder(context: Context, session_id: str | None, dry_run: bool, heartbeat: bool = False) -> Recorder:
    key = context.in_session(session_id).key
    return Recorder(
        context.store,
        key,
        session_id or key.rest,
        context.owner_named,
        heartbeat=heartbeat,
        dry_run=dry_run,
        left_out=context.leaves_out(key),
    )
