from flask import Blueprint, render_template, request

from engine.frontends.browser.views import PAGE_SIZE, asked, run

pages = Blueprint("search", __name__)

_LATEST = 6


@pages.get("/")
def search() -> str:
    query, found, latest = request.args.get("q", ""), None, None
    if query.strip():
        filters = asked("since", "until", "source", "chat", "page")
        found = run("recall", query=query, limit=PAGE_SIZE, all_chats=True, as_typed=True, **filters)
    else:
        latest = run("timeline", limit=_LATEST)
    return render_template("search.html", query=query, found=found, latest=latest, chats=run("chats").chats)
