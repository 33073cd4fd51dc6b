"""What the engine may write into a workspace by itself. Many are published, so it is little."""

from collections.abc import Iterator
from pathlib import Path

from engine.settings import Settings
from engine.store.database import Store
from engine.store.models import InheritedSetting

_TRANSCRIPTS = "daily_transcripts"
_MOONS_FOLDERS = ("raw", "mds", "mlib")


def is_moon_home(folder: Path) -> bool:
    return any((folder / name).is_dir() for name in _MOONS_FOLDERS)


def inherit_transcripts(store: Store) -> None:
    """Keeps the daily transcripts on for someone who is used to them, unless moon.toml says otherwise."""
    with store.writing():
        InheritedSetting.insert(name=_TRANSCRIPTS).on_conflict_ignore().execute()


def keeps_transcripts(store: Store, settings: Settings) -> bool:
    """Tells whether conversations, run logs and review reports go to `memory/` unasked."""
    chosen = settings.workspace
    if not chosen.unasked_writes or chosen.daily_transcripts is not None:
        return chosen.unasked_writes and bool(chosen.daily_transcripts)
    with store.reading():
        return InheritedSetting.get_or_none(name=_TRANSCRIPTS) is not None or is_moon_home(settings.home)


def describe_writes(settings: Settings, transcripts: bool | None) -> Iterator[str]:
    """Says what will be written. `transcripts` is None where only the unopened database could tell."""
    if not settings.workspace.unasked_writes:
        yield "nothing will be written to a workspace unless you or your agent ask for it"
        return
    yield "from now on the engine will write this to a workspace by itself:"
    yield "  MEMORY.md: your standing orders, preferences, decisions and lessons, unless they are private"
    yield "  memory/topics/: copies of daily notes on a subject that keeps coming up"
    yield "  memory/archive/: facts that have expired or been corrected"
    if transcripts is None:
        yield "  memory/YYYY-MM-DD.md: your conversations, if this home has been writing them"
    elif transcripts:
        yield "  memory/YYYY-MM-DD.md: your conversations, word for word, and logs of runs and reviews"
    else:
        yield "conversations and your profile stay in the database"
    yield f"to change that, set [workspace] unasked_writes or daily_transcripts in {settings.config_path}"
