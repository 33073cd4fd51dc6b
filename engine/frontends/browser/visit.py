"""What the pages share. A page passes a request's values to commands, and their results to a template."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, cast

from flask import abort, current_app, redirect, request, url_for
from werkzeug import Response

from engine.commands.registry import command_named, invoke
from engine.context import Context
from engine.errors import InputError

PAGE_SIZE = 20
_MOST_HELD = 200


@dataclass
class Visit:
    """What one run of the browser keeps between requests."""

    context: Context
    # What was typed to be tried or forgotten, and a forget's outcome. An address names only the key, so
    # that Back and reload work while the web browser's history keeps none of the words.
    held: OrderedDict[str, Any] = field(default_factory=OrderedDict)
    changing: threading.Lock = field(default_factory=threading.Lock)
    last_change: tuple[int, str] | None = None  # a hash of its form, and where it led

    def hold(self, value: object) -> str:
        self.held[key := secrets.token_urlsafe(6)] = value
        if len(self.held) > _MOST_HELD:
            self.held.popitem(last=False)
        return key


def visit() -> Visit:
    return cast(Visit, current_app.config["VISIT"])


def run(command: str, **arguments: Any) -> Any:
    """Invokes a command as the owner, or `as_session`. A field left empty is an argument left out."""
    context = visit().context.as_caller(session_key=arguments.pop("as_session", None))
    given = {name: value for name, value in arguments.items() if value != ""}
    return invoke(context, command_named(command), given)


def listing(command: str, items: str, **arguments: object) -> Any:
    """Gives the page that was asked for of a command's list. From past its end, it leads to the first."""
    result = run(command, **{"limit": PAGE_SIZE, **asked("page"), **arguments})
    if not getattr(result, items) and request.args.get("page", "1") != "1":
        abort(redirect(same_page(page=None)))
    return result


def write(command: str, **arguments: object) -> Any:
    """Invokes a command that changes memory. A change that was declined is an error."""
    result = run(command, **arguments)
    if not result.ok:
        raise InputError("; ".join(result.issues))
    return result


def once(change: Callable[[], str]) -> Callable[[], Response]:
    """Makes a view of a change, which gives the address of its outcome. A double click makes it only once."""

    @wraps(change)
    def view() -> Response:
        form, state = hash((request.path, *request.form.items(multi=True))), visit()
        with state.changing:
            if not state.last_change or state.last_change[0] != form:
                state.last_change = form, change()
            return redirect(state.last_change[1], 303)

    return view


def after_change(endpoint: str, audit: str | None, **values: Any) -> str:
    """Gives the address of a page that says what was done, and offers to undo it."""
    return url_for(endpoint, done=audit or "nothing", **values)


def asked(*names: str) -> Mapping[str, str]:
    """Gives these values of the request, as text. `invoke` converts and checks them."""
    return {name: request.values[name] for name in names if request.values.get(name)}


def same_page(**changes: Any) -> str:
    """Gives this page's address with some values changed, and without the notice of what was just done."""
    values: dict[str, Any] = {name: value for name, value in request.args.lists() if not name.startswith("_")}
    values |= {"done": None, **(request.view_args or {}), **changes}
    return url_for(request.endpoint or "", **values)
