from flask import Blueprint, render_template, request

from engine.frontends.browser.charts import ScoreChart
from engine.frontends.browser.views import PAGE_SIZE, asked, run

pages = Blueprint("packets", __name__, url_prefix="/packets")


@pages.get("")
def packets() -> str:
    return render_template("packets.html", listed=run("packets", limit=PAGE_SIZE, **asked("page")))


@pages.get("/<ref>")
def packet(ref: str) -> str:
    why = run("why", ref=ref)
    return render_template("packet.html", why=why, chart=ScoreChart(why.candidates), is_trial=False)


@pages.post("")
def trial() -> str:
    why = run("why", query=request.form["prompt"] or " ")
    return render_template("packet.html", why=why, chart=ScoreChart(why.candidates), is_trial=True)
