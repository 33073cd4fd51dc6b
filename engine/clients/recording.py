"""From a client's transcript to memory. A hook only says when to read, and an import reads the same way."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from peewee import IntegerField, TextField, chunked

from engine.chats.kept_out import reinstate, withdraw_rewound
from engine.chats.message import HostMessage
from engine.chats.rewound_facts import follow_rewinds
from engine.clients.claude_code import read_claude_code
from engine.clients.codex import read_codex
from engine.clients.events import PROMPT, STOP, HookEvent
from engine.clients.places import Place, place_of
from engine.clients.projects import note_place, project_key, project_of
from engine.clients.transcript import Transcript
from engine.context import Context
from engine.errors import EngineError
from engine.imports.json_files import line_objects
from engine.imports.past_chat import PastChat
from engine.store.models import Message, Row
from engine.store.projects import lies_in
from engine.text.unicode import storable

_BATCH = 500


class ClientSession(Row):
    name = TextField(primary_key=True)
    client = TextField()
    folder = TextField()
    turns_read = IntegerField(default=0)
    served_from = IntegerField(default=0)
    event = TextField()
    at = IntegerField()
    problem = TextField(default="")

    @classmethod
    def of(cls, context: Context, client: str, event: HookEvent) -> "ClientSession":
        with context.store.reading():
            known: ClientSession | None = cls.get_or_none(name=storable(event.session_id))
        return known or cls(name=storable(event.session_id), client=client, folder=storable(event.cwd))


def read_rows(client: str, rows: Iterable[dict[str, Any]], path: Path | None) -> Transcript:
    return read_codex(rows, path) if client == "codex" else read_claude_code(rows)


def read_transcript(client: str, event: HookEvent) -> tuple[Transcript, str]:
    """Gives the transcript that an event names, or an empty one and what is wrong with it."""
    if not event.transcript_path:
        return Transcript(), "the client names no transcript"
    path = Path(event.transcript_path)
    try:
        if not path.is_file():
            return Transcript(), f"{path} is missing"
        transcript = read_rows(client, line_objects(path.open("rb")), path)
    except (OSError, ValueError, TypeError, AttributeError) as error:
        return Transcript(), f"{path} cannot be read: {error}"
    return transcript, "" if transcript.turns else f"{path} is of a form that this version does not know"


def add_event(transcript: Transcript, event: HookEvent, at: int, branch: str) -> None:
    """Adds the prompt or the reply that an event holds, since the transcript may be behind or missing."""
    turn_id = event.prompt_id or event.turn_id
    is_past = any(turn.id == turn_id for turn in transcript.turns if turn is not transcript.latest)
    if is_past or (not turn_id and event.transcript_path and event.hook_event_name == PROMPT):
        return  # without its turn's id, a prompt would not be known again in the transcript
    transcript.advance(at)
    transcript.is_interactive, transcript.branch = True, branch or transcript.branch
    reply = (event.last_assistant_message or "").strip()
    if event.hook_event_name == PROMPT and event.prompt:
        transcript.prompt(event.prompt, turn_id or str(at), by_machine=event.by_machine)
    elif event.hook_event_name == STOP and not transcript.turn.reply.endswith(reply):
        transcript.reply(reply, turn_id or str(at))


def past_session(
    context: Context, client: str, rows: Iterable[dict[str, Any]], path: Path | None, *, dry_run: bool
) -> PastChat:
    """Reads a session for an import. What it has withdrawn since it was last recorded is withdrawn now."""
    transcript = read_rows(client, rows, path)
    folder = Path(storable(transcript.folder or "/"))
    place = place_of(folder, origin=transcript.origin, branch=transcript.branch)
    name, messages = storable(transcript.session), transcript.messages()
    left_out = transcript.left_out or ("" if messages else "no text to read")
    if not left_out and is_excluded(context, place):
        left_out = "not to be recorded, by your settings"
    if not (left_out or dry_run):
        note_place(context.store, place)
        follow_branch(context, name, messages, transcript.withdrawn())
    key = project_key(context.agent, client, project_of(context.store, place))
    return PastChat(name, key, messages, left_out, transcript.unknown_roles)


def is_excluded(context: Context, place: Place) -> bool:
    """Whether a setting names this very folder, which may be only a part of its project."""
    return lies_in(place.folder, context.settings.privacy.excluded_chats)


def follow_branch(context: Context, session: str, standing: Sequence[Any], withdrawn: Sequence[str]) -> None:
    """Brings what is stored of a session into line with its transcript."""
    store, said = context.store, [each for each in standing if each["role"] in ("user", "assistant")]
    times = {_identity(context, session, each["idempotencyKey"]): each["timestamp"] for each in said}
    with store.writing():
        # What an event brought takes the transcript's time, by which a fork's copy of it is known.
        store.run_each("clients/set_time", ({"identity": id, "at": at} for id, at in times.items() if at))
        reinstate(store, _stored(context, session, [each["idempotencyKey"] for each in standing], noise=True))
        withdraw_rewound(store, taken_back := _stored(context, session, withdrawn, noise=False))
    if taken_back and context.settings.workspace.unasked_writes:
        with suppress(EngineError):  # the next cycle tries again, and reports why not
            follow_rewinds(context.notes, context.actor, context.agent)


def _stored(context: Context, session: str, keys: Sequence[str], *, noise: bool) -> list[int]:
    batches = chunked((_identity(context, session, key) for key in keys), _BATCH)
    matching = Message.select(Message.id).filter(noise=noise)
    return [id for each in batches for id in matching.filter(identity__in=each).scalars()]


def _identity(context: Context, session: str, key: str) -> bytes:
    return HostMessage.parse({"role": "work", "idempotencyKey": key}).identity(context.agent, session)
