"""Conversations held outside OpenClaw, in the shape that recording takes.

A hook and an import both come through here, so a turn that arrives by both is one row.
"""

import re
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal

from engine.access import SessionKey

CodingClient = Literal["claude-code", "codex"]

_REMOTE = re.compile(
    r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(?:\S+://)?(?:\S+@)?(\S+?)(?:\.git)?/?\s*$', re.M
)
# What the coding clients put in a prompt's place when no person typed one.
_MACHINE_MADE = re.compile(
    r"\s*<(?:task-notification|system-reminder|teammate-message|command-(?:name|message)|local-command-\w+"
    r"|bash-std\w+|environment_context|subagent_notification|turn_aborted|hook_prompt)\b"
)


def client_key(agent: str, client: str, cwd: str | Path | None) -> SessionKey:
    """Makes the key of a client's session. Without a folder it belongs to no project."""
    return SessionKey(agent, f"client:{client}:{project_of(Path(cwd))}" if cwd else f"client:{client}")


def project_of(cwd: Path) -> str:
    """Names a folder's project: its repository, which clones and work trees share, or else itself."""
    root = next((folder for folder in (cwd, *cwd.parents) if (folder / ".git").exists()), cwd)
    git = root / ".git"
    if git.is_file():  # a work tree or a submodule says where its repository is
        git = root / git.read_text("utf-8", "replace").removeprefix("gitdir:").strip()
        if git.parent.name == "worktrees":
            git = git.parent.parent.resolve()
            root = git.parent
    config = git / "config"
    remote = _REMOTE.search(config.read_text("utf-8", "replace")) if config.is_file() else None
    place = remote[1].replace(":", "/").lower() if remote else root.as_posix()
    name = re.sub(r"[^\w.]+", "-", place.rpartition("/")[2]).strip("-.")[:40] or "root"
    return f"{name}-{digest(place, 3)}"


def is_machine_made(prompt: str) -> bool:
    return bool(_MACHINE_MADE.match(prompt))


def client_message(
    role: str, text: str, at: int | None, turn_id: str | None, *, by_machine: bool = False
) -> dict[str, Any]:
    """Makes a prompt or a reply into a host's message. One turn may hold several of each."""
    message: dict[str, Any] = {"role": role, "content": text, "timestamp": at}
    if turn_id:
        message["idempotencyKey"] = f"{turn_id}:{role}:{digest(text.strip(), 8)}"
    if role == "user" and (by_machine or is_machine_made(text)):
        message["provenance"] = {"kind": "internal_system"}
    elif role == "user":
        message["__openclaw"] = {"senderIsOwner": True}
    return message


def digest(text: str, size: int) -> str:
    return blake2b(text.encode("utf-8", "replace"), digest_size=size).hexdigest()


def texts_in(content: object) -> Iterator[str]:
    """Yields the text of a message's content, which is a string or a list of typed blocks."""
    for block in content if isinstance(content, list) else [content]:
        match block:
            case str(text) | {"type": "text" | "Text" | "input_text" | "output_text", "text": str(text)}:
                yield text
