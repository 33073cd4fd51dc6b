"""Puts the views, the guard and the templates together."""

from flask import Flask, render_template
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from engine.context import Context
from engine.errors import EngineError, InputError, NotFound
from engine.frontends.browser import formatting
from engine.frontends.browser.guard import guard
from engine.frontends.browser.views import about, forget, health, packets, reading, search, timeline


def create_app(context: Context, token: str, port: int) -> Flask:
    app = Flask(__name__)
    app.config["CONTEXT"] = context
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= formatting.FILTERS
    app.jinja_env.globals["same_page"] = formatting.same_page
    guard(app, token, port)
    for view in (search, reading, about, timeline, packets, forget, health):
        app.register_blueprint(view.pages)
    for failure in (EngineError, OSError, HTTPException):
        app.register_error_handler(failure, _error_page)
    return app


def _error_page(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.name
    else:
        status = 404 if isinstance(error, NotFound) else 400 if isinstance(error, InputError) else 500
        message = str(error)
    return render_template("error.html", status=status, message=message), status
