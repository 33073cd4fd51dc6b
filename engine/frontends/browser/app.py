"""Puts the pages, the guard and the templates together."""

from typing import Any

from flask import Flask, render_template, request
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from engine.context import Context
from engine.errors import EngineError, InputError, NotFound
from engine.frontends.browser import about, forgetting, formatting, reading, work
from engine.frontends.browser.calls import Visit, run, same_page
from engine.frontends.browser.guard import guard


def create_app(context: Context, token: str, port: int) -> Flask:
    app = Flask(__name__)
    app.config["VISIT"] = Visit(context)
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= formatting.FILTERS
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
