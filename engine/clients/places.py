"""What the disk says of a folder: which repository it lies in, and on which branch. Git is never run."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

_ORIGIN = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S.*?)\s*$', re.M)
_AROUND_ADDRESS = re.compile(r"^(?:\S+://)?(?:\S+@)?|(?:\.git)?/?$")
_LONG_LIVED_BRANCHES = ("", "HEAD", "main", "master")


@dataclass(frozen=True)
class Place:
    folder: str
    root: str  # the repository's main work tree, or else the folder
    tree: str  # the work tree or submodule that the folder is in, or else the root
    origin: str = ""  # as host/path, or the root of the repository on this disk that it was cloned from
    stamp: str = ""  # of its .git, which a move keeps and another repository in the same folder lacks
    branch: str = ""
    is_loose: bool = False  # it lies under the root, but nothing shows that it is part of the repository
    is_gone: bool = False

    @classmethod
    def plain(cls, folder: str) -> "Place":
        return cls(folder, folder, folder)


def place_of(folder: Path, *, origin: str = "", branch: str = "") -> Place:
    """Takes what a transcript says of the origin and the branch, for a folder that has been removed."""
    with suppress(OSError, ValueError, RuntimeError):
        folder = folder.resolve()
        found = _in_repository(folder)
        if folder.is_dir():
            return found or Place.plain(folder.as_posix())
        found = found or _beside_repository(folder, branch)
        plain = replace(Place.plain(folder.as_posix()), origin=origin and _address(origin))
        return replace(found or plain, is_gone=True)
    return Place.plain(folder.as_posix())


def _in_repository(folder: Path) -> Place | None:
    tree = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    if tree is None or (tree != folder and Path.home().resolve().is_relative_to(tree)):
        return None  # a repository of dotfiles does not make one project of all below it
    own = git = tree / ".git"
    if git.is_file():
        own = git = (tree / _text(git).removeprefix("gitdir:").strip()).resolve()
        git = own.parent.parent if own.parent.name == "worktrees" else own
    git = next((each for each in git.parents if each.name == ".git"), git)  # a submodule's is inside
    origin = _origin(git)
    head = _text(own / "HEAD")
    return Place(
        folder.as_posix(),
        (git.parent if git.name.startswith(".") else git).as_posix(),
        tree.as_posix(),
        origin,
        _stamp(git),
        branch=head.removeprefix("ref: refs/heads/") if head.startswith("ref:") else "",
        is_loose=folder != tree and not _holds(own, folder.relative_to(tree).parts[0], origin),
    )


def _beside_repository(gone: Path, branch: str) -> Place | None:
    """A work tree such as shop-fix or shop.worktrees/fix was shop's, if shop has the branch it was on."""
    if branch in _LONG_LIVED_BRANCHES:
        return None
    top = next(each for each in (gone, *gone.parents) if each.parent.is_dir())
    for named in (top, top.parent):
        for end in re.finditer(r"(?<=.)[-_.]", named.name):
            git = named.with_name(named.name[: end.start()]) / ".git"
            if (git / "refs/heads" / branch).exists() or f"/{branch}\n" in _text(git / "packed-refs") + "\n":
                return replace(place_of(git.parent), folder=gone.as_posix(), tree=gone.as_posix())
    return None


def _holds(git: Path, subfolder: str, origin: str) -> bool:
    if subfolder.startswith("."):  # where tools keep their work trees
        return True
    index = git / "index"
    return f"{subfolder}/".encode() in index.read_bytes() if index.is_file() else bool(origin)


def _origin(git: Path) -> str:
    found = _ORIGIN.search(_text(git / "config"))
    url = found[1] if found else ""
    if url.startswith(("/", ".", "file://")):
        return (git.parent / url.removeprefix("file://")).resolve().as_posix().removesuffix("/.git")
    return _address(url)


def _address(url: str) -> str:
    """The same for SSH and HTTPS, and without a login."""
    return _AROUND_ADDRESS.sub("", url).replace(":", "/").lower()


def _stamp(git: Path) -> str:
    made = git / "description"  # written once, when the repository is made; an inode alone is soon reused
    return f"{git.stat().st_ino}:{made.stat().st_mtime_ns if made.exists() else 0}" if git.is_dir() else ""


def _text(file: Path) -> str:
    return file.read_text("utf-8", "replace").strip() if file.is_file() else ""
