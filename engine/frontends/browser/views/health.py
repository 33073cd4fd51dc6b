from flask import Blueprint, render_template

from engine.frontends.browser.views import run

pages = Blueprint("health", __name__)


@pages.get("/health")
def health() -> str:
    return render_template("health.html", status=run("status"), costs=run("packet-costs").days)
