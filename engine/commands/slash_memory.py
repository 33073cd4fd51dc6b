"""`/memory` in a chat. Each verb runs a command with the caller's rights, and words it for a phone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from engine.commands.registry import command, command_named, invoke
from engine.common.refs import Ref, RefKind
from engine.common.report import Result, counted
from engine.context import Context
from engine.errors import InputError, NotAllowed, NotFound
from engine.recall.render import one_line
from engine.text.private import without_private

LINE_CHARS = 160
MOST_LINES = 10
HELP = (
    "/memory search WORDS",
    "/memory list [WORDS]",
    "/memory remember FACT",
    "/memory forget WORDS or REF",
    "/memory pause, /memory resume",
    "/memory why",
)


@dataclass
class ChatReply(Result):
    text: str


@command("Chats", only="rpc", guests=True)
def slash_memory(context: Context, text: Annotated[str, "What was typed after /memory."] = "") -> ChatReply:
    """Answer the /memory chat command, without a model."""
    verb, rest, *_ = (*text.split(maxsplit=1), "", "")
    if (ref := Ref.parse(verb)) and ref.kind is RefKind.PACKET:
        verb, rest = "why", verb
    try:
        lines = list(_VERBS.get(verb.lower(), _help)(context, rest.strip()))
    except NotAllowed:
        lines = ["Only the owner can do that, in a direct chat."]
    except InputError as error:
        lines = [f"That did not work: {error}."]
    return ChatReply("\n".join(lines))


def _run(context: Context, name: str, **arguments: object) -> Any:
    return invoke(context, command_named(name), arguments)


def _help(_context: Context, _rest: str) -> Iterator[str]:
    yield "You can send:"
    yield from HELP


def _status(context: Context, rest: str) -> Iterator[str]:
    yield "**Status**"
    yield f"This chat is {_recording_state(context)}."
    with suppress(NotAllowed):  # a group is not told what else is stored
        status = _run(context, "status")
        stored = status.overview.stored
        yield f"Stored: {counted(stored.facts, 'fact')} and {counted(stored.messages, 'message')}."
        yield from (f"Problem: {issue}" for issue in status.issues)
    with suppress(NotFound):
        yield from ["", *_why(context, "")]
    yield from ["", *_help(context, rest)]


def _recording_state(context: Context) -> str:
    if context.access.is_paused:
        return "paused, and not recorded"
    return "not recorded" if context.access.is_off_record else "being recorded"


def _why(context: Context, ref: str) -> Iterator[str]:
    packet = _run(context, "why", ref=ref or None)
    used = [_line(each.ref, each.text) for each in packet.candidates if each.verdict == "kept"]
    yield "**Last packet**" if not ref else f"**Packet {packet.ref}**"
    yield f'For "{_short(packet.query)}", ' + (
        "memory gave:" if used else "memory gave no past note or message."
    )
    yield from _at_most(used)


def _search(context: Context, words: str) -> Iterator[str]:
    if not words:
        yield "Search for what? For example: /memory search boiler"
    elif hits := _run(context, "recall", query=words).hits:
        for hit in hits:
            yield f"{_line(hit.ref, hit.text)} ({', '.join(map(str, filter(None, [hit.source, hit.day])))})"
    else:
        yield "Nothing found."


def _list(context: Context, words: str) -> Iterator[str]:
    facts = _run(context, "facts", query=words).facts
    if not facts:
        yield "No fact has those words." if words else "No facts are saved yet."
    newest_first = sorted(facts, key=lambda fact: int(fact.ref[1:]), reverse=True)
    yield from _at_most(
        [_line(fact.ref, fact.text) for fact in newest_first], "Narrow it: /memory list WORDS"
    )


def _remember(context: Context, fact: str) -> Iterator[str]:
    if not fact:
        yield "Remember what? For example: /memory remember The boiler is serviced in March"
    else:
        remembered = _run(context, "remember", text=without_private(fact))
        yield from map(_short, [*remembered.details, *remembered.issues])


def _forget(context: Context, target: str) -> Iterator[str]:
    words = target.split()
    if not words:
        yield "Forget what? Give its words, or a ref from /memory search."
    elif all(map(Ref.parse, words)):
        yield from _preview(_run(context, "forget", ref=words[0], also=words[1:]))
    else:
        yield from _preview(_run(context, "forget", query=target.strip('"“”')))


def _also(context: Context, rest: str) -> Iterator[str]:
    token, *refs = rest.split() or [""]
    if refs:
        yield from _preview(_run(context, "forget", plan=token.lower(), also=refs))
    else:
        yield "Send the code of a preview, then the refs to add to it."


def _preview(preview: Any) -> Iterator[str]:
    yield "This would be erased for good:" if preview.excerpts else "Nothing in memory holds exactly that."
    yield from (f"• {each.ref or each.place}: {each.text}" for each in preview.excerpts)  # every word
    if preview.related:
        yield from ["", "This may belong with it, and would stay:"]
        yield from _at_most([_line(each.ref, each.text) for each in preview.related])
        how = f"also {preview.token}" if preview.excerpts else "forget"
        yield f"To take one: /memory {how} {preview.related[0].ref}"
    if preview.excerpts:
        yield from ["", "To erase it, send:", f"/memory confirm {preview.token}"]


def _confirm(context: Context, token: str) -> Iterator[str]:
    if not token:
        yield "Start with /memory forget WORDS. It shows what would go, and how to confirm."
    else:
        forgotten = _run(context, "forget", plan=token.lower(), yes=True)
        yield from [forgotten.details[0], *forgotten.issues]
        yield "This chat app, OpenClaw's own transcript and your backups may still have it."


def _pause(context: Context, _rest: str) -> Iterator[str]:
    yield from _run(context, "pause").details
    yield "To record again: /memory resume"


def _resume(context: Context, _rest: str) -> Iterator[str]:
    yield from _run(context, "resume").details


def _line(ref: str, text: str) -> str:
    return f"• {ref}: {_short(text)}"


def _short(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= LINE_CHARS else f"{line[: LINE_CHARS - 1]}…"


def _at_most(lines: Sequence[str], advice: str = "") -> Iterator[str]:
    yield from lines[:MOST_LINES]
    if len(lines) > MOST_LINES:
        yield f"…and {len(lines) - MOST_LINES} more. {advice}".strip()


_VERBS: dict[str, Callable[[Context, str], Iterator[str]]] = {
    "": _status,
    "status": _status,
    "why": _why,
    "search": _search,
    "list": _list,
    "remember": _remember,
    "forget": _forget,
    "also": _also,
    "confirm": _confirm,
    "pause": _pause,
    "resume": _resume,
}
