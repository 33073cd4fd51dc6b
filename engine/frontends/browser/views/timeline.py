from flask import Blueprint, render_template, request

from engine.frontends.browser.views import PAGE_SIZE, asked, run

pages = Blueprint("timeline", __name__)


@pages.get("/timeline")
def timeline() -> str:
    month = run("calendar", month=request.args.get("day") or request.args.get("month"))
    span = {"since": month.days[0].day, "until": month.days[-1].day}
    listed = run("timeline", limit=PAGE_SIZE, **span, **asked("day", "page"))
    return render_template("timeline.html", month=month, listed=listed)
