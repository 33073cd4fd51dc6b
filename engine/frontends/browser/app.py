"""Puts the pages, the guard and the templates together, and serves them on loopback."""

import logging
import os
import re
import secrets
import signal
import socket
import sys
import threading
import webbrowser
from datetime import date, datetime
from typing import Any

from flask import Flask, render_template, request
from jinja2 import StrictUndefined
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from engine.common.report import counted
from engine.context import Context
from engine.errors import EngineError, InputError, NotFound
from engine.frontends.browser import about, forgetting, reading, work
from engine.frontends.browser.guard import guard
from engine.frontends.browser.visit import Visit, run, same_page, visit

_CITATION = re.compile(r"(?<=[\[( ])(m\d+)(?=[\]),#])")
_LOOPBACK = "127.0.0.1"
_LARGEST_BODY_BYTES = 500_000  # under the size at which waitress would keep a body in a file


def serve(context: Context, port: int, *, opens_browser: bool) -> None:
    """Prints the address, and answers until it is interrupted or terminated."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise EngineError(f"cannot listen on port {port}: {reason}; leave out --port") from None
    with listener:
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        context.runtime.serving = context.embedder.waits_for_loading = True
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # typing ahead of a search is no fault
        app = create_app(context, token, port)
        server = create_server(app, sockets=[listener], max_request_body_size=_LARGEST_BODY_BYTES)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        address = f"http://{_LOOPBACK}:{port}/?token={token}"
        print(address, flush=True)
        print("Your memory is open at that address, on this machine only. Ctrl-C closes it.", file=sys.stderr)
        if opens_browser:  # opening one may not return until it is closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()


def create_app(context: Context, token: str, port: int) -> Flask:
    app = Flask(__name__)
    app.config["VISIT"] = Visit(context)
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    # None of these makes markup: the templates escape all that they give.
    app.jinja_env.filters |= {"day": _day, "moment": _moment, "likelihood": _likelihood, "counted": counted}
    app.jinja_env.filters |= {"split_at_citations": _CITATION.split, "thousands": "{:,}".format}
    app.jinja_env.globals |= {"same_page": same_page, "just_done": _just_done}
    guard(app, token, port)
    for module in (reading, about, work, forgetting):
        app.register_blueprint(module.pages)
    for failure in (EngineError, OSError, HTTPException):
        app.register_error_handler(failure, _error_page)
    return app


def _just_done() -> Any:
    """The change that led to this page, as `history` has it now."""
    latest = run("history").changes if request.args.get("done") else []
    return next((change for change in latest if change.ref == request.args["done"]), None)


def _error_page(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.name
    else:
        status = 404 if isinstance(error, NotFound) else 400 if isinstance(error, InputError) else 500
        message = str(error)
    return render_template("error.html", status=status, message=message), status


def _day(value: date | str) -> str:
    """Writes a date, or a stamp's date, as 4 Mar 2026."""
    when = date.fromisoformat(value[:10]) if isinstance(value, str) else value
    return f"{when.day} {when:%b %Y}"


def _moment(value: datetime | str) -> str:
    """Writes a time in the zone in force, as 4 Mar 2026, 09:05."""
    when = datetime.fromisoformat(value) if isinstance(value, str) else value
    local = when.astimezone(visit().context.runtime.zone)
    return f"{_day(local)}, {local:%H:%M}"


def _likelihood(probability: float) -> str:
    return "<1%" if probability < 0.01 else f"{probability:.0%}"
