"""`/memory` in a chat. Each verb runs a command with the caller's rights, and words it for a phone."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Annotated, Any

from engine.commands.registry import command, run
from engine.common.refs import Ref, RefKind
from engine.common.report import Result, counted
from engine.context import Context
from engine.errors import InputError, NotAllowed, NotFound
from engine.text.split import on_one_line

LINE_CHARS = 160
MOST_LINES = 10
_HELP = """You can send:
/memory search WORDS
/memory list [WORDS]
/memory remember FACT
/memory forget WORDS or REF
/memory pause, /memory resume
/memory why"""
_OUT_OF_REACH = "This chat app, OpenClaw's own transcript and your backups may still have it."
_IF_BARE = {
    "search": "Search for what? For example: /memory search boiler",
    "remember": "Remember what? For example: /memory remember The boiler is serviced in March",
    "forget": "Forget what? Give its words, or a ref from /memory search.",
    "also": "Send the code of a preview, then the refs to add to it.",
    "confirm": "Start with /memory forget WORDS. It shows what would go, and how to confirm.",
}


class ChatReply(Result):
    text: str


@command(only="rpc", guests=True)
def slash_memory(context: Context, text: Annotated[str, "What was typed after /memory."] = "") -> ChatReply:
    """Answer the /memory chat command, without a model."""
    verb, rest, *_ = (*text.split(maxsplit=1), "", "")
    if (ref := Ref.parse(verb)) and ref.kind is RefKind.PACKET:
        verb, rest = "why", verb
    verb, rest = verb.lower(), rest.strip()
    try:
        lines = [_IF_BARE[verb]] if verb in _IF_BARE and not rest else list(_answer(context, verb, rest))
    except NotAllowed:
        lines = ["Only the owner can do that, in a direct chat."]
    except InputError as error:
        lines = [f"That did not work: {error}."]
    return ChatReply("\n".join(lines))


def _answer(context: Context, verb: str, rest: str) -> Iterable[str]:
    match verb, rest.split():
        case "" | "status", _:
            return _status(context)
        case "why" | "search" | "list", _:
            return {"why": _why, "search": _search, "list": _list}[verb](context, rest)
        case "remember", _:
            remembered = run(context, "remember", text=rest)
            return (on_one_line(each, LINE_CHARS) for each in [*remembered.details, *remembered.issues])
        case "forget", refs if all(map(Ref.parse, refs)):
            return _preview(run(context, "forget", ref=refs[0], also=refs[1:]))
        case "forget", _:
            return _preview(run(context, "forget", query=rest.strip('"“”')))
        case "also", [token, *refs]:
            return _preview(run(context, "forget", plan=token.lower(), also=refs))
        case "confirm", _:
            forgotten = run(context, "forget", plan=rest.lower(), yes=True)
            return [forgotten.details[0], *forgotten.issues, _OUT_OF_REACH]
        case "pause", _:
            return [*run(context, "pause").details, "To record again: /memory resume"]
    return run(context, "resume").details if verb == "resume" else [_HELP]


def _status(context: Context) -> Iterator[str]:
    state = "not recorded" if context.access.is_off_record else "being recorded"
    yield f"**Status**\nThis chat is {'paused, and ' * context.access.is_paused}{state}."
    with suppress(NotAllowed):  # a group is not told what else is stored
        status = run(context, "status")
        stored = status.overview.stored
        yield f"Stored: {counted(stored.facts, 'fact')} and {counted(stored.messages, 'message')}."
        yield from (f"Problem: {issue}" for issue in status.issues)
    with suppress(NotFound):
        yield from ["", *_why(context, "")]
    yield from ["", _HELP]


def _why(context: Context, ref: str) -> Iterator[str]:
    packet = run(context, "why", ref=ref or None)
    used = [each for each in packet.candidates if each.is_kept]
    yield "**Last packet**" if not ref else f"**Packet {packet.ref}**"
    asked = on_one_line(packet.query, LINE_CHARS)
    yield f'For "{asked}", memory gave{":" if used else " no past note or message."}'
    yield from _at_most(used)


def _search(context: Context, words: str) -> Iterator[str]:
    for hit in (hits := run(context, "recall", query=words).hits):
        source = ", ".join(map(str, filter(None, [hit.source, hit.day])))
        yield f"• {hit.ref}: {on_one_line(hit.text, LINE_CHARS)} ({source})"
    if not hits:
        yield "Nothing found."


def _list(context: Context, words: str) -> Iterator[str]:
    facts = run(context, "facts", query=words).facts
    if not facts:
        yield "No fact has those words." if words else "No facts are saved yet."
    newest_first = sorted(facts, key=lambda fact: int(fact.ref[1:]), reverse=True)
    yield from _at_most(newest_first, "Narrow it: /memory list WORDS")


def _preview(preview: Any) -> Iterator[str]:
    yield "This would be erased for good:" if preview.excerpts else "Nothing in memory holds exactly that."
    yield from (f"• {each.ref or each.place}: {each.text}" for each in preview.excerpts)  # every word
    if preview.related:
        yield from ["", "This may belong with it, and would stay:"]
        yield from _at_most(preview.related)
        how = f"also {preview.token}" if preview.excerpts else "forget"
        yield f"To take one: /memory {how} {preview.related[0].ref}"
    if preview.excerpts:
        yield from ["", "To erase it, send:", f"/memory confirm {preview.token}"]


def _at_most(quoted: Sequence[Any], advice: str = "") -> Iterator[str]:
    yield from (f"• {each.ref}: {on_one_line(each.text, LINE_CHARS)}" for each in quoted[:MOST_LINES])
    if len(quoted) > MOST_LINES:
        yield f"…and {len(quoted) - MOST_LINES} more. {advice}".strip()
