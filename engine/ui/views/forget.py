from flask import Blueprint, render_template, request

from engine.ui.views import asked, run

pages = Blueprint("forget", __name__, url_prefix="/forget")


@pages.get("")
def ask() -> str:
    return render_template("forget.html", preview=None, target={}, also=[])


@pages.post("")
def preview() -> str:
    """The words travel in the body, so that the browser's history does not keep them."""
    target, also = asked("ref", "query", "session_id"), request.form.getlist("also")
    return render_template(
        "forget.html", preview=run("forget", also=also, **target), target=target, also=also
    )


@pages.post("/erase")
def erase() -> str:
    return render_template("forgotten.html", erased=run("forget", plan=request.form["plan"], yes=True))
