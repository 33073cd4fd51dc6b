"""The ids and folders of projects. Stored rows and Markdown keep their id, so a project may have several."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from engine.errors import InputError, NotFound
from engine.store.database import Store
from engine.store.models import Checkout


def name_of(project: str) -> str:
    return project.rpartition("-")[0]


def family(store: Store, project: str) -> list[str]:
    """Lists every id of a project, the present one first."""
    return [each for (each,) in store.query("projects/family", project=project)]


def folders(store: Store, project: str) -> list[str]:
    with store.reading():
        rows = Checkout.select(Checkout.folder).where(Checkout.project.in_(family(store, project)))
        return sorted(set(rows.scalars()))


def all_projects(store: Store) -> list[str]:
    """Lists the present id of each project that has a folder or any memory."""
    return sorted({family(store, each)[0] for (each,) in store.query("projects/ids")})


def join(store: Store, project: str, other: str) -> None:
    """Makes two projects one, under the first's id."""
    with store.writing():
        kept, joined = family(store, project)[0], family(store, other)[0]
        if kept != joined:
            store.query("projects/join", project=joined, joined_to=kept)


def drop(store: Store, project: str) -> None:
    """Forgets where a project was."""
    with store.writing():
        Checkout.delete().where(Checkout.project.in_(family(store, project))).execute()


def find(store: Store, text: str) -> str:
    """Finds the project with this id, name or folder."""
    folder = Path(text).expanduser().resolve().as_posix()
    known = {project: family(store, project) for project in all_projects(store)}
    found = [each for each, ids in known.items() if text.lower() in _names(ids)]
    if not (found := found or [each for each in known if folder in folders(store, each)]):
        raise NotFound(f"there is no project {text!r:.60}; `engine projects` lists them")
    if len(found) > 1:
        raise InputError(f"several projects go by {text!r}; name one of {', '.join(found)}")
    return found[0]


def excludes(store: Store, project: str, patterns: Iterable[str]) -> bool:
    """Tells whether a pattern is the project's id or name, or one of its folders or a folder above."""
    if not (patterns := [pattern.strip() for pattern in patterns]):
        return False
    ids, places = family(store, project), folders(store, project)
    names = _names(ids) | {Path(place).name.lower() for place in places}
    is_named = any(fnmatchcase(name, pattern.lower()) for name in names for pattern in patterns)
    return is_named or any(lies_in(place, patterns) for place in places)


def lies_in(folder: str, patterns: Iterable[str]) -> bool:
    paths = (Path(pattern).expanduser().resolve() for pattern in patterns if pattern.startswith(("/", "~/")))
    return any(
        Path(folder).is_relative_to(path) or fnmatchcase(f"{folder}/", f"{path.as_posix()}/*")
        for path in paths
    )


def _names(ids: list[str]) -> set[str]:
    return {name.lower() for name in (*ids, *map(name_of, ids))}
