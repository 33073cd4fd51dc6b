"""The check that each start makes for forgets left to carry out. It loads nothing heavy if there are none."""

import logging
from importlib import import_module

from engine.errors import EngineError
from engine.forget.erase.journal import outstanding
from engine.settings import Settings
from engine.store.database import Store

log = logging.getLogger(__name__)


def finish_on_opening(store: Store, settings: Settings) -> None:
    """A failure must not make memory unreadable, so it is logged, and the next start tries again."""
    try:
        if outstanding(store, settings.home):
            import_module("engine.forget.erase.finishing").finish_forgets(store, settings)
    except EngineError as error:
        log.warning("a forget is still unfinished: %s", error)
