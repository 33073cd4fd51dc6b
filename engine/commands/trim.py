from dataclasses import dataclass
from typing import Annotated

from engine import limits
from engine.context import Context
from engine.declared import Positive
from engine.registry import command
from engine.report import Result
from engine.sessions.trimming import keep_whole, limit_for, shorten
from engine.text.unicode import storable


@dataclass
class Trimmed(Result):
    texts: list[str]
    trimmed: bool
    ref: str


@command("Sessions", only="rpc", guests=True)
def trim(
    context: Context,
    tool: Annotated[str, "The tool's name, which decides the limits."],
    texts: Annotated[list[str], "The text blocks of its result."],
    *,
    tool_call_id: Annotated[str, "The host's id of the call."] = "",
    max_tokens: Annotated[Positive | None, "In place of the tool's limit for one block."] = None,
    max_chars: Annotated[Positive | None, "In place of the tool's limit for one block."] = None,
) -> Trimmed:
    """Shorten an oversized tool result before the model sees it, keeping the whole for `expand`."""
    limits.require_within(sum(map(len, texts)), limits.MESSAGE_CHARS, "the tool result")
    texts = [storable(text) for text in texts]
    limit = limit_for(tool, max_tokens, max_chars)
    if all(map(limit.admits, texts)):
        return Trimmed(texts, trimmed=False, ref="")
    viewer = context.viewer
    ref = "" if viewer.incognito else keep_whole(context.store, viewer, tool_call_id, "\n".join(texts))
    return Trimmed([shorten(tool, text, limit, ref) for text in texts], trimmed=True, ref=ref)
