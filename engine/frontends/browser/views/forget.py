from math import ceil
from typing import NamedTuple

from flask import Blueprint, render_template, request

from engine.common.paging import page_of
from engine.forget.outcome import PreviewLine
from engine.frontends.browser.views import PAGE_SIZE, asked, run

pages = Blueprint("forget", __name__, url_prefix="/forget")


class _Sheet(NamedTuple):
    """One page of one of the preview's two lists."""

    lines: list[PreviewLine]
    number: int
    last: int


@pages.get("")
def ask() -> str:
    return render_template("forget.html", preview=None, target={})


@pages.post("")
def preview() -> str:
    """The words travel in the body, so that the browser's history does not keep them."""
    target, also = asked("ref", "query", "session_id"), list(dict.fromkeys(request.form.getlist("also")))
    outcome = run("forget", also=also, **target)
    # Pages of two different plans would not add up to what is erased.
    has_changed = request.args.get("seen", outcome.token) != outcome.token
    ticked = {ref: next((each for each in outcome.excerpts if each.ref == ref), None) for ref in also}
    going = [each for each in outcome.excerpts if each is not ticked.get(each.ref)]
    related = [each for each in outcome.related if each.ref not in ticked]
    return render_template(
        "forget.html",
        preview=outcome,
        target=target,
        ticked=ticked,
        going=_sheet(going, 1 if has_changed else request.args.get("going", 1, int)),
        related=_sheet(related, 1 if has_changed else request.args.get("related", 1, int)),
        has_changed=has_changed,
    )


def _sheet(lines: list[PreviewLine], number: int) -> _Sheet:
    last = max(1, ceil(len(lines) / PAGE_SIZE))
    number = min(max(1, number), last)  # a tick may have emptied the last page
    return _Sheet(page_of(lines, number, PAGE_SIZE)[0], number, last)


@pages.post("/erase")
def erase() -> str:
    return render_template("forgotten.html", erased=run("forget", plan=request.form["plan"], yes=True))
