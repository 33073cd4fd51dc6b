"""The pages for plans and for projects."""

from typing import Any

from flask import Blueprint, Response, abort, render_template, request, url_for

from engine.clients.projects import project_key
from engine.errors import NotFound
from engine.frontends.browser.visit import PAGE_SIZE, after_change, asked, listing, once, run, visit, write

pages = Blueprint("work", __name__)

_RULINGS = ("done", "cancel", "reopen")


@pages.get("/agenda")
def agenda() -> str:
    return render_template("agenda.html", agenda=run("agenda", **asked("since", "until")))


@pages.get("/agenda/moon.ics")
def calendar() -> Response:
    return Response(run("agenda", ics=True).calendar, mimetype="text/calendar")


@pages.post("/agenda")
@once
def rule() -> str:
    if (ruling := request.form["ruling"]) not in _RULINGS:
        abort(400)
    return after_change(".agenda", write(f"agenda {ruling}", ref=request.form["ref"]).audit)


@pages.get("/projects")
def projects() -> str:
    return render_template("projects.html", projects=run("projects").projects)


@pages.get("/projects/<id>")
def project(id: str) -> str:
    """Shows it as its coding clients see it."""
    every, key = run("projects").projects, _key_of(id)
    return render_template(
        "project.html",
        project=_named(id, every),
        others=[each for each in every if each.id != id],
        facts=run("facts", limit=PAGE_SIZE, circle=id),
        listed=listing("timeline", "episodes", as_session=key),
    )


@pages.post("/projects/remember")
@once
def remember() -> str:
    id = _named(request.form["id"], run("projects").projects).id
    result = write("remember", text=request.form["text"], as_session=_key_of(id))
    return after_change(".project", result.audit, id=id)


@pages.post("/projects/join")
@once
def join() -> str:
    write("projects join", **asked("project", "other"))
    return url_for(".projects")


def _named(id: str, projects: list[Any]) -> Any:
    if found := next((each for each in projects if each.id == id), None):
        return found
    raise NotFound(f"there is no project {id:.60}")


def _key_of(id: str) -> str:
    return str(project_key(visit().context.agent, "codex", id))
