"""The pages of a forget: the preview, and what came of it."""

from math import ceil
from typing import Any, NamedTuple

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from engine.common.report import page_of
from engine.errors import InputError
from engine.frontends.browser.visit import PAGE_SIZE, asked, once, run, visit

pages = Blueprint("forget", __name__, url_prefix="/forget")


class _Sheet(NamedTuple):
    """One page of one of the preview's two lists."""

    lines: list[Any]
    number: int
    last: int


@pages.get("")
def ask() -> str:
    return render_template("forget.html", preview=None, target={})


@pages.post("")
def ask_preview() -> Response:
    target = asked("ref", "query", "session_id", "project")
    return redirect(url_for(".preview", key=visit().hold(target)), 303)


@pages.get("/preview/<key>")
def preview(key: str) -> str | Response:
    if (target := visit().held.get(key)) is None:  # it was carried out
        return redirect(url_for(".ask"))
    also = list(dict.fromkeys(request.args.getlist("also")))
    outcome = run("forget", also=also, **target)
    # Pages of two different plans would not add up to what is erased.
    has_changed = request.args.get("seen", outcome.token) != outcome.token
    ticked = {ref: next((each for each in outcome.excerpts if each.ref == ref), None) for ref in also}
    going = [each for each in outcome.excerpts if each is not ticked.get(each.ref)]
    related = [each for each in outcome.related if each.ref not in ticked]
    return render_template(
        "forget.html",
        preview=outcome,
        key=key,
        target=target,
        ticked=ticked,
        going=_sheet(going, 1 if has_changed else request.args.get("going", 1, int)),
        related=_sheet(related, 1 if has_changed else request.args.get("related", 1, int)),
        has_changed=has_changed,
    )


def _sheet(lines: list[Any], number: int) -> _Sheet:
    last = max(1, ceil(len(lines) / PAGE_SIZE))
    number = min(max(1, number), last)  # a tick may have emptied the last page
    return _Sheet(page_of(lines, number, PAGE_SIZE)[0], number, last)


@pages.post("/erase")
@once
def erase() -> str:
    state, key = visit(), request.form["key"]
    try:
        erased = run("forget", plan=request.form["plan"], yes=True)
    except InputError:
        if key not in state.held:
            raise
        return url_for(".preview", key=key, seen="stale")
    state.held.clear()  # any of it may quote what is now forgotten
    return url_for(".forgotten", key=state.hold(erased))


@pages.get("/done/<key>")
def forgotten(key: str) -> str | Response:
    erased = visit().held.get(key)
    return render_template("forgotten.html", erased=erased) if erased else redirect(url_for(".ask"))
