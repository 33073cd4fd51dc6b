"""The pages that only read."""

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from engine.browse.conversation import Sought
from engine.common.refs import Ref, RefKind
from engine.errors import InputError
from engine.frontends.browser.visit import PAGE_SIZE, asked, listing, run, visit

pages = Blueprint("reading", __name__)

_LATEST = 6


@pages.get("/")
def search() -> str:
    """With no words, it lists what the filters let through."""
    query, filters = request.args.get("q", ""), asked("since", "until", "source", "chat")
    found = listed = problem = None
    try:
        if query.strip():
            found = listing("recall", "hits", query=query, all_chats=True, as_typed=True, **filters)
        else:
            listed = listing("timeline", "episodes", limit=PAGE_SIZE if filters else _LATEST, **filters)
    except InputError as error:
        problem = str(error)
    return render_template(
        "search.html",
        sought=Sought.of(query, found and found.terms),
        found=found,
        listed=listed,
        problem=problem,
        is_filtered=bool(filters),
        chats=run("chats").chats,
    )


@pages.get("/open/<ref>")
def source(ref: str) -> str:
    """Shows a ref where it stands: in its file, or in its conversation."""
    parsed, terms = Ref.parse(ref), request.args.get("terms", "").split()
    hit = {**asked("passage", "query"), "terms": terms}
    sought = Sought.of(request.args.get("query"), terms)
    if parsed and parsed.kind in (RefKind.FACT, RefKind.DOCUMENT):
        file = run("document", ref=ref, **hit, **asked("page"))
        return render_template("document.html", ref=ref, sought=sought, file=file)
    ref = ref.partition(":")[0]  # a statement is shown in its message
    chat = run("conversation", ref=ref, **hit, **asked("start"))
    return render_template("conversation.html", ref=ref, sought=sought, chat=chat)


@pages.get("/whole/<ref>")
def whole(ref: str) -> str:
    return render_template("whole.html", whole=run("expand", ref=ref, all_chats=True, **asked("page")))


@pages.get("/timeline")
def timeline() -> str:
    month = run("calendar", month=request.args.get("day") or request.args.get("month"))
    span = {"since": month.days[0].day, "until": month.days[-1].day}
    listed = listing("timeline", "episodes", **span, **asked("day"))
    return render_template("timeline.html", month=month, listed=listed)


@pages.get("/packets")
def packets() -> str:
    return render_template("packets.html", listed=listing("packets", "packets"), tried="")


@pages.get("/packets/<ref>")
def packet(ref: str) -> str:
    return render_template("packet.html", why=run("why", ref=ref), tried="")


@pages.post("/packets/trial")
def ask_trial() -> Response:
    return redirect(url_for(".trial", key=visit().hold(request.form["prompt"] or " ")), 303)


@pages.get("/packets/trial/<key>")
def trial(key: str) -> str | Response:
    if not (prompt := visit().held.get(key)):
        return redirect(url_for(".packets"))
    return render_template("packet.html", why=run("why", query=prompt), tried=prompt)


@pages.get("/health")
def health() -> str:
    return render_template("health.html", status=run("status"), costs=run("packet-costs").days)
