"""Plays six weeks of an invented life through the commands, so that the browser has something to show."""

import time
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import cycle
from pathlib import Path
from typing import Any

from engine.access import OWNER
from engine.clients.places import Place
from engine.clients.projects import note_place, project_key
from engine.commands.recording import recorded_session
from engine.commands.registry import run
from engine.common.progress import progress
from engine.context import Context
from engine.notes.format import layout
from engine.turn.prepare import compactor_for

_STORY = Path(__file__).with_name("story.toml")
_SECS_BETWEEN_MESSAGES = 150


@dataclass
class StoryClock:
    """Tells the story's time while it is played, and the real time before and after."""

    at: float | None = None

    def __call__(self) -> float:
        return self.at or time.time()


def play_story(context: Context, clock: StoryClock) -> None:
    """The context's home and workspace should be empty, and its runtime must tell the time by `clock`."""
    story = tomllib.loads(_STORY.read_text("utf-8"))
    today = context.store.today()
    (context.workspace / layout.FOLDER).mkdir(parents=True)
    (context.workspace / layout.MEMORY).write_text(story["memory"], "utf-8")
    with progress("Preparing the example", len(story["scene"])) as advance:
        for scene in story["scene"]:
            day = today - timedelta(scene["days_ago"])
            clock.at = datetime.combine(day, scene["at"], context.store.zone).timestamp()
            if "note" in scene:
                (context.workspace / layout.daily_file(day)).write_text(scene["note"], "utf-8")
            run(context, "import-md")
            run(context, "embed", all=True)
            _play_chat(context, clock, scene)
            for arguments in scene.get("remember", []):
                run(context, "remember", **arguments)
            advance(1)
    clock.at = None
    run(context, "embed", all=True)
    run(context, "profile")


def _play_chat(context: Context, clock: StoryClock, scene: Mapping[str, Any]) -> None:
    """The lines take turns: a person's, which gets its packet first, and then the assistant's."""
    key = scene.get("chat")
    if "project" in scene:
        project = note_place(context.store, Place.plain(scene["project"]))
        key = str(project_key(context.agent, "claude-code", project))
    session = {"session_id": f"day-{scene['days_ago']}-{scene['at']:%H%M}", "session_key": key}
    guest = scene.get("guest")
    sender = {"senderIsOwner": not guest} | ({"senderId": guest, "senderName": guest} if guest else {})
    for role, text in zip(cycle(["user", "assistant"]), scene.get("lines", [])):
        message = {"role": role, "content": text, "timestamp": context.store.now()}
        work = []
        if role == "user":
            run(context, "assemble", query=text, **session)
            work = [
                message | {"role": "work", "toolName": step["kind"], "content": step["record"]}
                for step in scene.get("work", [])
            ]
            message["__openclaw"] = sender
        run(context, "record", messages=[message, *work], **session)
        clock.at = clock() + _SECS_BETWEEN_MESSAGES
    if scene.get("summarise"):
        compactor_for(context).summarise(recorded_session(context, session["session_id"]), OWNER, False)
