from flask import Blueprint, render_template, request
from werkzeug import Response

from engine.frontends.browser.views import PAGE_SIZE, after_change, asked, run, write

pages = Blueprint("about", __name__, url_prefix="/about")

_OF_EACH_SUBJECT = 4
_CATCH_UP_SECS = 0.3


@pages.get("")
def profile() -> str:
    limit = PAGE_SIZE if request.args.get("subject") else _OF_EACH_SUBJECT
    shown = run("profile", limit=limit, catch_up_secs=_CATCH_UP_SECS, **asked("subject", "page"))
    return _tab("profile.html", profile=shown, limit=limit)


@pages.get("/facts")
def facts() -> str:
    return _tab(
        "facts.html", listed=run("facts", limit=PAGE_SIZE, **asked("query", "include_history", "page"))
    )


@pages.get("/facts/<ref>")
def fact(ref: str) -> str:
    return render_template("fact.html", ref=ref, values=run("facts", ref=ref).facts)


@pages.get("/conflicts")
def conflicts() -> str:
    return render_template("conflicts.html", open=run("conflicts", limit=PAGE_SIZE, **asked("page")))


@pages.get("/changes")
def changes() -> str:
    return _tab("changes.html", history=run("history", limit=PAGE_SIZE, **asked("page")))


@pages.post("/remember")
def remember() -> Response:
    result = write("remember", **asked("text", "priority", "replaces"))
    done = "corrected" if "replaces" in request.form else "remembered"
    return after_change(".fact", done if result.audit else "known", result.audit, ref=result.ref)


@pages.post("/pin")
def pin() -> Response:
    result = write("pin", **asked("ref"))
    return after_change(".fact", "pinned", result.audit, ref=result.ref)


@pages.post("/settle")
def settle() -> Response:
    return after_change(".conflicts", "settled", write("conflicts", **asked("ref", "keep")).audit)


@pages.post("/undo")
def undo() -> Response:
    write("undo", ref=request.form["ref"])
    return after_change(".changes", "undone", None)


def _tab(template: str, **results: object) -> str:
    """Every tab shows how many conflicts are waiting."""
    return render_template(template, open=run("conflicts", limit=1, known_only=True), **results)
