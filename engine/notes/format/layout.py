"""Which files of a workspace are memory, and what each is for."""

import re
from datetime import date
from pathlib import PurePosixPath

MEMORY = "MEMORY.md"
LESSONS = "LESSONS.md"
SESSION_STATE = "SESSION-STATE.md"
ROOT_FILES = (MEMORY, LESSONS, SESSION_STATE)
FOLDER = "memory"
ARCHIVE = "memory/archive"
TOPICS = "memory/topics"
ARCHIVED_LESSONS = "memory/archive/lessons.md"
JSON_LESSONS = "memory/lessons/operational-lessons.jsonl"  # left by early versions of the memory bridge
GENERAL_TOPIC = "general"

_NOT_SLUG = re.compile(r"[^\w-]+")
_MAX_SLUG_CHARS = 60


def is_memory_file(path: str) -> bool:
    if path in ROOT_FILES or path == JSON_LESSONS:
        return True
    return path.startswith(f"{FOLDER}/") and path.lower().endswith(".md") and "/." not in path


def is_archived(path: str) -> bool:
    return "archive" in path.lower().rpartition("/")[0]


def is_dream(path: str) -> bool:
    """The host's working notes, derived from other text."""
    return path.startswith(f"{FOLDER}/dreaming/")


def daily_file(day: date) -> str:
    return f"{FOLDER}/{day}.md"


def archive_file(day: date) -> str:
    return f"{ARCHIVE}/{day:%Y-%m}.md"


def topic_file(topic: str | None) -> str:
    name = slug(topic or GENERAL_TOPIC)
    return MEMORY if name == GENERAL_TOPIC else f"{TOPICS}/{name}.md"


def topic_of(path: str) -> str:
    if path.startswith(f"{TOPICS}/"):
        return PurePosixPath(path).stem
    return GENERAL_TOPIC if path in ROOT_FILES or is_archived(path) else "daily"


def slug(text: str) -> str:
    """Mars's slug, except that letters of every script are kept, so Russian names do not all collide."""
    return _NOT_SLUG.sub("-", text.lower()).strip("-")[:_MAX_SLUG_CHARS].rstrip("-") or "memory"
