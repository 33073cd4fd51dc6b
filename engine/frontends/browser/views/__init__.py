"""One module for each view. A view passes a request's values to commands, and their results to a template."""

from typing import Any

from flask import current_app, redirect, request, url_for
from werkzeug import Response

from engine.commands.registry import command_named, invoke
from engine.errors import InputError

PAGE_SIZE = 20


def run(command: str, **arguments: object) -> Any:
    """Invokes a command as the owner. A field that was left empty is an argument left out."""
    given = {name: value for name, value in arguments.items() if value != ""}
    return invoke(current_app.config["CONTEXT"], command_named(command), given)


def write(command: str, **arguments: object) -> Any:
    """Invokes a command that changes memory. A change that was declined is an error."""
    result = run(command, **arguments)
    if not result.ok:
        raise InputError("; ".join(result.issues))
    return result


def asked(*names: str) -> dict[str, str]:
    """Gives these values of the request, as text. `invoke` converts and checks them."""
    return {name: request.values[name] for name in names if name in request.values}


def after_change(endpoint: str, done: str, audit: str | None, **values: Any) -> Response:
    """Leads to a page that says what was done, and offers to undo it."""
    return redirect(url_for(endpoint, done=done, undo=audit, **values), 303)
