"""Serves the memory browser on loopback."""

import logging
import os
import secrets
import signal
import socket
import sys
import threading
import webbrowser

from waitress.server import create_server

from engine.context import Context
from engine.errors import EngineError
from engine.frontends.browser.app import create_app

_LOOPBACK = "127.0.0.1"
_LARGEST_BODY_BYTES = 500_000  # under the size at which waitress would keep a body in a file


def serve(context: Context, port: int, *, opens_browser: bool) -> None:
    """Prints the address, and answers until it is interrupted or terminated."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise EngineError(
            f"cannot listen on port {port}: {reason}; leave out --port for a free one"
        ) from None
    with listener:
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        context.runtime.serving = context.embedder.waits_for_loading = True
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # typing ahead of a search is no fault
        server = create_server(
            create_app(context, token, port), sockets=[listener], max_request_body_size=_LARGEST_BODY_BYTES
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        address = f"http://{_LOOPBACK}:{port}/?token={token}"
        print(address, flush=True)
        print("Your memory is open at that address, on this machine only. Ctrl-C closes it.", file=sys.stderr)
        if opens_browser:  # opening one may not return until it is closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()
