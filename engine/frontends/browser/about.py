"""The pages that show what is believed about the owner, and put it right."""

from flask import Blueprint, render_template, request

from engine.frontends.browser.calls import PAGE_SIZE, after_change, asked, listing, once, run, write

pages = Blueprint("about", __name__, url_prefix="/about")

_OF_EACH_SUBJECT = 4
_CATCH_UP_SECS = 0.3


@pages.get("")
def profile() -> str:
    limit = PAGE_SIZE if request.args.get("subject") else _OF_EACH_SUBJECT
    shown = listing("profile", "entries", limit=limit, catch_up_secs=_CATCH_UP_SECS, **asked("subject"))
    return _tab("profile.html", profile=shown, limit=limit)


@pages.get("/facts")
def facts() -> str:
    return _tab("facts.html", listed=listing("facts", "facts", **asked("query", "include_history")))


@pages.get("/facts/<ref>")
def fact(ref: str) -> str:
    return render_template("fact.html", ref=ref, values=run("facts", ref=ref).facts)


@pages.get("/conflicts")
def conflicts() -> str:
    return render_template("conflicts.html", open=listing("conflicts", "conflicts"))


@pages.get("/changes")
def changes() -> str:
    return _tab("changes.html", history=listing("history", "changes"))


@pages.post("/remember")
@once
def remember() -> str:
    result = write("remember", text=request.form["text"], **asked("priority", "replaces"))
    return after_change(".fact", result.audit, ref=result.ref, partly="yes" if result.left_out else None)


@pages.post("/accept")
@once
def accept() -> str:
    result = write("profile accept", **asked("ref"))
    return after_change(".fact", result.audit, ref=result.ref)


@pages.post("/remove")
@once
def remove() -> str:
    return after_change(".profile", write("remove", **asked("ref")).audit)


@pages.post("/pin")
@once
def pin() -> str:
    result = write("pin", **asked("ref"))
    return after_change(".fact", result.audit, ref=result.ref)


@pages.post("/settle")
@once
def settle() -> str:
    return after_change(".conflicts", write("conflicts", **asked("ref", "keep")).audit)


@pages.post("/undo")
@once
def undo() -> str:
    return after_change(".changes", write("undo", ref=request.form["ref"]).audit)


def _tab(template: str, **results: object) -> str:
    """Every tab shows how many conflicts are waiting."""
    return render_template(template, open=run("conflicts", limit=1, known_only=True), **results)
