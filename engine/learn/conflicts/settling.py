from engine.learn.conflicts.listing import keep_both
from engine.notes.edit.archive import retire

__all__ = ["keep_both", "retire"]
