"""What the engine may write into a workspace by itself."""

from collections.abc import Iterator

from engine.settings import Settings


def describe_writes(settings: Settings, _transcripts: object = None) -> Iterator[str]:
    chosen = settings.workspace
    if not chosen.unasked_writes:
        yield "nothing will be written to a workspace unless you or your agent ask for it"
        return
    writes = {
        "memory/archive/: facts that have expired or been corrected": True,
        "MEMORY.md: your standing orders, preferences, decisions and lessons": chosen.distilled_facts,
        "memory/topics/: copies of daily notes on a subject that keeps coming up": chosen.topic_files,
        "memory/YYYY-MM-DD.md: your conversations, word for word, and logs": chosen.daily_transcripts,
    }
    yield "by itself, the engine will write only this to a workspace:"
    yield from (f"  {what}" for what, is_on in writes.items() if is_on)
    yield f"all else that it learns stays in the database; see [workspace] in {settings.config_path}"
