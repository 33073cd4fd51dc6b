"""Which project a folder belongs to: the one of its repository, else of its origin, else of its path.

A new project's id is a digest of its origin or path, so that two homes give it the same one.
"""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import get_args

import msgspec

from engine.access import PROJECT, SessionKey
from engine.clients.places import Place, place_of
from engine.clients.sessions import CodingClient, digest
from engine.context import Context
from engine.errors import StoreBusy
from engine.store import projects
from engine.store.connection import LOCK_WAIT_SECS
from engine.store.database import Store
from engine.store.models import Checkout


@dataclass(frozen=True)
class Project:
    id: str
    name: str
    folders: list[str]
    sessions: int
    last_at: int | None
    last_day: str | None
    excluded: bool


def project_key(agent: str, client: str, project: str) -> SessionKey:
    return SessionKey(agent, f"client:{client}:{project}")


def callers_place(context: Context) -> Place:
    known = context.caller.place
    return msgspec.convert(known, Place) if known else place_of(Path.cwd())


def callers_project(context: Context) -> str:
    return note_place(context.store, callers_place(context))


def in_project(context: Context) -> Context:
    """Gives a coding client that names no project that of its folder. It never waits for the write lock."""
    client = context.key.rest.removeprefix("client:")
    if context.key.rest not in (f"client:{each}" for each in get_args(CodingClient)):
        return context
    place = callers_place(context)
    try:
        project = note_place(context.store, place, wait_secs=0)
    except StoreBusy:
        project = project_of(context.store, place)
    return context.as_caller(session_key=str(project_key(context.agent, client, project)))


def callers_keys(context: Context) -> list[SessionKey]:
    """Gives each client's key for the caller's folder, if it is a repository or a known project."""
    place = callers_place(context)
    if not place.stamp and project_of(context.store, place) not in projects.all_projects(context.store):
        return []
    project = note_place(context.store, place)
    return [project_key(context.agent, client, project) for client in get_args(CodingClient)]


def project_of(store: Store, place: Place, known: list[Checkout] | None = None) -> str:
    known = known or _checkouts(store)
    place = _settled(place, known)
    if matches := _matches(place, known):
        return projects.family(store, matches[0].project)[0]
    project = _id_for(place.origin or place.root)
    if _is_held(store, project, known):  # by a repository that has since moved, or changed its origin
        project = _id_for(place.origin or place.root, place.stamp or "again")
    return projects.family(store, project)[0]


def note_place(store: Store, place: Place, wait_secs: float = LOCK_WAIT_SECS) -> str:
    """Stores what is now true of a folder, joins the projects that it shows to be one, and gives its id."""
    known = _checkouts(store)
    place, project = _settled(place, known), project_of(store, place, known)
    folders = {place.tree: False, place.root: True}
    noted = {row.folder for row in known if (row.stamp, row.origin) == (place.stamp, place.origin)}
    if folders.keys() <= noted or (place.is_gone and _matches(place, known)):
        return project
    with store.writing(wait_secs):
        # Memory may lie under an id that the folder had before it was ever noted, or has in another home.
        in_use = {each for (each,) in store.query("projects/ids")}
        others = [row.project for row in _matches(place, known)]
        earlier = [each for each in map(_id_for, folders) if each in in_use]
        earlier += [_id_for(place.origin)] if place.origin else []
        for other in others + [each for each in earlier if not _is_held(store, each, known)]:
            projects.join(store, project, other)
        is_same = (Checkout.stamp == place.stamp) & (Checkout.stamp != "")
        was_plain = (Checkout.folder == place.root) & (Checkout.stamp == "")
        Checkout.delete().where((is_same & Checkout.is_root) | was_plain).execute()
        Checkout.update(origin=place.origin).where(is_same).execute()
        for folder, is_root in folders.items():
            row = {"folder": folder, "stamp": place.stamp, "origin": place.origin, "is_root": is_root}
            Checkout.insert(project=project, **row).on_conflict_replace().execute()
    return projects.family(store, project)[0]


def describe(context: Context, project: str) -> Project:
    store = context.store
    audiences = [PROJECT + each for each in projects.family(store, project)]
    [(sessions, last_at)] = store.query("projects/activity", agent=context.agent, audiences=audiences)
    excluded = projects.excludes(store, project, context.settings.privacy.excluded_chats)
    folders = projects.folders(store, project)
    last_day = str(store.day_of(last_at)) if last_at else None
    return Project(project, projects.name_of(project), folders, sessions, last_at, last_day, excluded)


def _checkouts(store: Store) -> list[Checkout]:
    with store.reading():
        return list(Checkout.select().order_by(Checkout.folder.desc()))  # the deepest first


def _settled(place: Place, known: list[Checkout]) -> Place:
    """A folder that a repository does not track is part of it only if that is a project already."""
    is_apart = place.is_loose and not any(row.stamp == place.stamp for row in known)
    is_own_project = place.is_loose and any(row.folder == place.folder for row in known)
    return Place.plain(place.folder) if is_apart or is_own_project else place


def _matches(place: Place, known: list[Checkout]) -> list[Checkout]:
    """The rows that show a folder's project, surest first."""
    same_repository = [row for row in known if place.stamp and row.stamp == place.stamp]
    clones = [row for row in known if place.origin and place.origin in (row.origin, row.folder)]
    clones += [row for row in known if row.origin == place.root]
    if place.is_gone and not place.stamp:
        lay_in = Path(place.folder).is_relative_to
        return clones or [r for r in known if r.folder == place.folder or (r.stamp and lay_in(r.folder))]
    # A restored backup has the repository's time, and another inode.
    made = place.stamp.partition(":")[2]
    same_folder = [r for r in known if r.folder == place.root and r.stamp.partition(":")[2] in ("", made)]
    return same_repository + clones + same_folder


def _is_held(store: Store, project: str, known: list[Checkout]) -> bool:
    return not {row.project for row in known}.isdisjoint(projects.family(store, project))


def _id_for(place: str, salt: str = "") -> str:
    name = re.sub(r"[^\w.]+", "-", place.rpartition("/")[2]).strip("-.")[:40] or "root"
    return f"{name}-{digest(place + salt, 3)}"


def as_client(context: Context, client: str, place: Place) -> Context:
    return context.as_caller(session_key=f"client:{client}", place=asdict(place))
