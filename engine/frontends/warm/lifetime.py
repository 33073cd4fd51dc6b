"""How long each kind of engine listens: one that a client started until it is idle, a gateway's for good."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from engine.context import Context
from engine.errors import EngineError, InputError
from engine.frontends.warm.client import IS_SUPPORTED
from engine.frontends.warm.listener import HANDOVER_SECS, SocketListener
from engine.index.vectors import model_in_use
from engine.maintenance.cycle import run_lane
from engine.maintenance.daemon import ON_DEMAND, as_the_daemon, stop_daemon

log = logging.getLogger(__name__)


def serve_on_demand(context: Context) -> None:
    """Listens, and keeps memory tidy, until it is idle, out of date or stopped."""
    runtime, wake = context.runtime, threading.Event()
    runtime.serving = True
    listener = SocketListener(context, wake)
    lane = threading.Thread(target=run_lane, args=(context, listener.retired, wake, "client"), daemon=True)
    with (
        suppress(InputError),  # another client's engine was first
        as_the_daemon(context.settings, listener.retired.set, ON_DEMAND, HANDOVER_SECS),
    ):
        runtime.embedder.start("", model_in_use(runtime.store))
        lane.start()
        listener.listen(context.settings.clients.idle_secs)
    listener.retired.set()
    if lane.is_alive():
        lane.join(timeout=5)  # it may be in a download; each of its steps is safe to cut short


@contextmanager
def sharing(context: Context, wake: threading.Event) -> Iterator[None]:
    """Has the gateway's engine answer the clients too, in place of any that they started."""
    listener = SocketListener(context, wake)

    def take_over() -> None:
        try:
            stop_daemon(context.settings, ON_DEMAND)
            listener.listen()
        except (EngineError, OSError) as error:
            log.warning("coding clients cannot share this engine: %s", error)

    thread = threading.Thread(target=take_over, name="socket", daemon=True)
    if IS_SUPPORTED:
        thread.start()
    try:
        yield
    finally:
        listener.retired.set()
        if thread.is_alive():
            thread.join(timeout=5)
