"""The pages that show what is believed about the owner, and put it right."""

from flask import Blueprint, render_template, request

from engine.frontends.browser.visit import PAGE_SIZE, after_change, asked, listing, once, run, write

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


def _tab(template: str, **results: object) -> str:
    """Every tab shows how many conflicts are waiting."""
    return render_template(template, open=run("conflicts", limit=1, known_only=True), **results)


def _change(name: str, command: str, leads_to: str, needed: str, *optional: str) -> None:
    """Has a form's fields run a command, and then leads to the page that shows what it did."""

    def make() -> str:
        result = write(command, **{needed: request.form[needed]}, **asked(*optional))
        ref, is_partial = result.ref if leads_to == ".fact" else None, getattr(result, "left_out", None)
        return after_change(leads_to, result.audit, ref=ref, partly="yes" if is_partial else None)

    pages.post(f"/{name}", endpoint=name)(once(make))


_change("remember", "remember", ".fact", "text", "priority", "replaces")
_change("accept", "profile accept", ".fact", "ref")
_change("pin", "pin", ".fact", "ref")
_change("remove", "remove", ".profile", "ref")
_change("settle", "conflicts", ".conflicts", "keep", "ref")
_change("undo", "undo", ".changes", "ref")
