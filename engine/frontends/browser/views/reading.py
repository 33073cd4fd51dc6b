from flask import Blueprint, render_template

from engine.common.refs import Ref, RefKind
from engine.frontends.browser.views import asked, run

pages = Blueprint("reading", __name__)


@pages.get("/open/<ref>")
def source(ref: str) -> str:
    """Shows a ref where it stands: in its file, or in its conversation."""
    parsed = Ref.parse(ref)
    if parsed and parsed.kind in (RefKind.FACT, RefKind.DOCUMENT):
        return render_template("document.html", ref=ref, file=run("document", ref=ref, **asked("page")))
    return render_template("conversation.html", ref=ref, chat=run("conversation", ref=ref, **asked("start")))


@pages.get("/whole/<ref>")
def whole(ref: str) -> str:
    return render_template("whole.html", whole=run("expand", ref=ref, all_chats=True, **asked("page")))
