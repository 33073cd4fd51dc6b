"""Moved to engine.store.backups."""

from engine.store.backups import clear_spare_backups as clear_rotating
from engine.store.backups import is_backup_due, rotate, rotating_backups

__all__ = ["clear_rotating", "is_backup_due", "rotate", "rotating_backups"]
