"""Using the memory on another machine, and going back to one's own."""

import re
import sys
from contextlib import closing
from typing import Annotated

import msgspec
import typer

from engine.commands.registry import command, run
from engine.common.files import write_atomically
from engine.common.report import Result, counted
from engine.context import Context
from engine.errors import InputError
from engine.forget.erase.journal import entries_in
from engine.frontends.client import IS_SUPPORTED
from engine.frontends.link import follow_forgets, merge_home_there
from engine.frontends.link.ssh import Connection, copy_from
from engine.frontends.link.uplink import queued_calls
from engine.frontends.spool import SPOOL, deliver_spool
from engine.maintenance.resident import dismiss
from engine.settings import LINK_FILE, Link
from engine.setup.backup.bundle import scratch_in
from engine.store.models import Fact, Message


class Linked(Result):
    host: str


@command("link home-server", "link me@nas --merge", only="cli")
def link(
    context: Context,
    host: Annotated[str, "As you give it to `ssh`: a name from ~/.ssh/config, user@host or ssh://HOST."],
    *,
    merge: Annotated[bool, "Also merge what this machine holds into that memory, without asking."] = False,
    engine: Annotated[str, "The `engine` program there, if SSH does not find it by name."] = "engine",
    home: Annotated[str, "The home there, if it is not the usual one."] = "",
) -> Linked:
    """Use the memory on another machine, over SSH. Nothing on this one is deleted."""
    settings, wanted = context.settings, Link(host, engine, home)
    if not IS_SUPPORTED:
        raise InputError("a link needs a Unix socket, which this system lacks")
    if not re.fullmatch(r"[\w@%.:/\[\]+][\w@%.:/\[\]+-]*", host):
        raise InputError(f"{host!r:.60} is not a host's name")
    if settings.link and settings.link.host != host:  # its waiting turns were not meant for another
        raise InputError(f"this machine is linked to {settings.link.host}; run `engine unlink` first")
    with closing(Connection(wanted, settings)) as connection:
        connection.check()
    dismiss(settings.home)
    if not settings.link:
        deliver_spool(context)
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(settings.home / LINK_FILE, msgspec.json.encode(wanted))

    result = Linked(host, details=[f"This machine now uses the memory on {host}."])
    held = _held_here(context)
    if held and (merge or _agrees(f"This machine holds {held}. Merge them into the memory on {host}?")):
        result.add(merge_home_there(context, wanted))
    elif held:
        result.details.append(f"Its own {held} stay here, unused. The same command with --merge adds them.")
    follow_forgets(context)  # any call will do, to have the connection up by the first prompt
    return result


@command("unlink", "unlink --copy", only="cli")
def unlink(
    context: Context, *, copy: Annotated[bool, "Also merge a copy of that memory into this one."] = False
) -> Linked:
    """Go back to this machine's own memory. The other machine's stays as it is."""
    home, linked = context.settings.home, context.settings.link
    if not linked:
        return Linked("", details=["This machine is not linked."])
    result = Linked(linked.host, details=["This machine uses its own memory again."])
    follow_forgets(context)  # which goes after the calls that wait
    with scratch_in(home) as folder:
        if copy := copy or _agrees(f"Keep a copy of the memory on {linked.host} here?"):
            copy_from(linked, folder / "bundle.zip")  # first, so that if it fails nothing has changed
        dismiss(home)
        for file in (waiting := queued_calls(home)):
            file.rename(home / SPOOL / file.name)
        (home / LINK_FILE).unlink()
        if copy:
            result.add(run(context, "import", path=folder / "bundle.zip"))
        else:
            result.details.append(f"For a copy of {linked.host}'s, link again and `unlink --copy`.")
    if waiting:
        deliver_spool(context)
        result.details.append(f"The turns that had not reached {linked.host} are recorded here.")
    return result


class Tombstones(Result):
    files: dict[str, str]


@command(only="rpc")
def tombstones(context: Context, since: Annotated[float, "In seconds since 1970."]) -> Tombstones:
    """Give a linked machine the record of each later forget. It holds no words."""
    later = (entry.file for entry in entries_in(context.settings.home) if int(entry.name) >= since * 1e9)
    return Tombstones({file.name: file.read_text("utf-8") for file in later})


def _held_here(context: Context) -> str:
    if not context.settings.database.exists():
        return ""
    with context.store.reading():
        messages, facts = Message.select().count(), Fact.select().count()
    return f"{counted(messages, 'message')} and {counted(facts, 'fact')}" if messages or facts else ""


def _agrees(question: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(question, err=True)
