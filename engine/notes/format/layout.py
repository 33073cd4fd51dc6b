"""Which files of a workspace are memory, and what each is for."""

import re
from datetime import date
from pathlib import PurePosixPath

from engine.access import PROJECT_ID

MEMORY = "MEMORY.md"
LESSONS = "LESSONS.md"
SESSION_STATE = "SESSION-STATE.md"
ROOT_FILES = (MEMORY, LESSONS, SESSION_STATE)
FOLDER = "memory"
ARCHIVE = "memory/archive"
TOPICS = "memory/topics"
PROJECTS = "memory/projects"
ARCHIVED_LESSONS = "memory/archive/lessons.md"
JSON_LESSONS = "memory/lessons/operational-lessons.jsonl"  # read, and never written
GENERAL_TOPIC = "general"

_IN_PROJECT = re.compile(rf"{PROJECTS}/({PROJECT_ID.pattern})/(.+)")
_NOT_SLUG = re.compile(r"[^\w-]+")
_MAX_SLUG_CHARS = 60


def is_memory_file(path: str) -> bool:
    if path in ROOT_FILES or path == JSON_LESSONS:
        return True
    return path.startswith(f"{FOLDER}/") and path.lower().endswith(".md") and "/." not in path


def in_project(project: str | None, path: str) -> str:
    """A project has its own MEMORY.md, LESSONS.md, SESSION-STATE.md and archive, in a folder of its own."""
    return f"{PROJECTS}/{project}/{path.removeprefix(f'{FOLDER}/')}" if project else path


def project_of(path: str) -> str | None:
    found = _IN_PROJECT.fullmatch(path)
    return found[1] if found else None


def role_of(path: str) -> str:
    """The owner's file that a project's file corresponds to. Any other is itself."""
    if not (found := _IN_PROJECT.fullmatch(path)):
        return path
    return found[2] if found[2] in ROOT_FILES else f"{FOLDER}/{found[2]}"


def in_archive(path: str) -> bool:
    return role_of(path).startswith(f"{ARCHIVE}/")


def is_archived(path: str) -> bool:
    """In our archive, or in any folder that a person has named like one."""
    return "archive" in role_of(path).lower().rpartition("/")[0]


def is_dream(path: str) -> bool:
    """The host's working notes, derived from other text."""
    return path.startswith(f"{FOLDER}/dreaming/")


def daily_file(day: date) -> str:
    return f"{FOLDER}/{day}.md"


def topic_file(topic: str | None) -> str:
    name = slug(topic or GENERAL_TOPIC)
    return MEMORY if name == GENERAL_TOPIC else f"{TOPICS}/{name}.md"


def topic_of(path: str) -> str:
    if project := project_of(path):
        return project
    if path.startswith(f"{TOPICS}/"):
        return PurePosixPath(path).stem
    return GENERAL_TOPIC if path in ROOT_FILES or is_archived(path) else "daily"


def slug(text: str) -> str:
    """Letters of every script are kept, or Russian names would all collide."""
    return _NOT_SLUG.sub("-", text.lower()).strip("-")[:_MAX_SLUG_CHARS].rstrip("-") or "memory"
