"""Separate what was said from what the host, or a memory plugin, wrapped around it."""

import re

from engine.common.refs import CITED

PACKET_TITLE = "# Moon Active Context"
QUOTE_INDENT = "    "  # before each further line of a packet's quotation

# Dropped whole. An unclosed one is left alone: it is more likely a mention than a block.
_BLOCKS = (
    ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"),
    ("<relevant-memories>", "</relevant-memories>"),
    ("<active_memory_plugin>", "</active_memory_plugin>"),
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
)

# How the host's own lines open (OpenClaw 2026.9, and older releases met in session snapshots).
_HOST_OPENINGS = (
    "[OpenClaw ",
    "[Subagent Context]",
    "[Inter-session message]",
    "[Queued messages while agent was busy]",
    "A new session was started via /new or /reset",
    "Begin. Execute the assigned task to completion.",
    "Continue the OpenClaw runtime event.",
    "Continue the current task from the existing transcript",
    "Disable automatic completion turns with tools.exec",
    "Follow the heartbeat monitor scratch context",
    "Pre-compaction memory flush",
    "Read HEARTBEAT.md if it exists",
    "Reference UTC: ",
    "Return your summary as plain text; it will be delivered",
    "Run the following periodic tasks (only those due",
    "The previous assistant turn completed its tool calls",
    "The previous assistant turn recorded reasoning",
    "The previous attempt compacted the conversation",
    "The previous attempt did not produce a user-visible answer",
    "This content was routed by OpenClaw",
    "This is an unattended scheduled run.",
    "[System] Your previous turn was interrupted",
    "Your previous turn was interrupted by a gateway restart",
)

_NOISE_LINE = re.compile(
    r"[*`]*+(?:HEARTBEAT_OK|NO_REPLY|ANNOUNCE_SKIP|REPLY_SKIP)[*`.!]*+$"
    r"|Current time: [^\n]{0,80}\d:\d\d[^\n]{0,60}(?:\)|UTC)$"
    r"|Queued #\d++(?: \(from [^\n]{1,80}\))?$"
    r"|<<<(?:BEGIN|END)_UNTRUSTED_CHILD_RESULT>>>$"
    rf"|[-*•] {CITED} "
)
_PACKET_FRAME = re.compile(r"Quoted from memory|#{2,3} |$")
_METADATA_LABEL = re.compile(
    r"[A-Z][\w ]{1,60} \(untrusted[\w ,]{0,40}\):$"
    r"|(?:Conversation info|Sender|Thread starter):(?: ⟦.{1,40}⟧)?$"
)

# Tags inside a line. Each is looked for only in text that holds its key.
_INLINE_TAGS = {
    "[[": re.compile(r"\[\[ ?(?:reply_to_current|reply_to: ?[\w-]{1,64}|audio_as_voice) ?\]\] ?"),
    "final>": re.compile(r"</?final>"),
    "[cron:": re.compile(r"^\[cron:[^\]\n]{1,200}\] ?", re.MULTILINE),
    "[Subagent Task]": re.compile(r"^\[Subagent Task\]:? ?", re.MULTILINE),
    "[message_id: ": re.compile(r"\[message_id: [\w-]{1,64}\]"),
    ":": re.compile(r"(?m)^\[(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,20}\] ?"),
    ";base64,": re.compile(r"data:[\w/+.-]{1,60};base64,[A-Za-z0-9+/=]*+"),
}

_HOST_COMMAND = re.compile(
    r"/(?:new|reset|compact|memory|status|stop|restart|models?|think|thinking|reasoning|verbose|fast|usage"
    r"|elevated|exec|queue|approve|activation|allowlist|context|config|debug|subagents|tts|help|commands)"
    r"(?:@\w++)?(?::?\s|$)"
)

# One long run, or the lines of equal width that mail and `base64` write.
_BASE64 = re.compile(
    r"(?<![A-Za-z0-9+/])"
    r"(?:[A-Za-z0-9+/]{200,}+|(?:[A-Za-z0-9+/]{60,76}+\r?\n){3,}+(?:[A-Za-z0-9+/]++(?==|\r?$))?)={0,2}",
    re.MULTILINE,
)


def is_host_command(text: str) -> bool:
    """Tell whether a message is one of the commands that steer OpenClaw itself, such as "/model opus"."""
    return _HOST_COMMAND.match(text) is not None


def strip_noise(text: str) -> str:
    """Return the part of `text` worth indexing, or "" if there is none."""
    for opening, closing in _BLOCKS:
        text = _without_blocks(text, opening, closing)
    for hint, tag in _INLINE_TAGS.items():
        if hint in text:
            text = tag.sub("", text)
    text = _BASE64.sub(_unless_encoded, text)
    return "\n".join(_spoken_lines(text.split("\n"))).strip()


def _without_blocks(text: str, opening: str, closing: str) -> str:
    kept = []
    position = 0
    while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[position:start])
        position = end + len(closing)
    return "".join(kept) + text[position:]


def _unless_encoded(match: re.Match[str]) -> str:
    """Drop a run if it is base64, which mixes letter cases as a list of commit hashes does not."""
    run = match[0]
    return run if run.islower() or run.isdigit() else ""


def _spoken_lines(lines: list[str]) -> list[str]:
    bare = [line.strip().lstrip("> ") for line in lines]
    kept = []
    index = 0
    while index < len(lines):
        is_packet = bare[index] == PACKET_TITLE
        end = _end_of_packet(lines, bare, index) if is_packet else _end_of_noise(bare, index)
        if end == index:
            kept.append(lines[index])
        index = max(end, index + 1)
    return kept


def _end_of_noise(lines: list[str], start: int) -> int:
    """Find the index after the noise that begins at `start`, or `start` itself if none does."""
    line = lines[start]
    if line.startswith(_HOST_OPENINGS) or _NOISE_LINE.match(line):
        return start + 1
    if _METADATA_LABEL.match(line) and lines[start + 1 : start + 2] == ["```json"]:
        return next((at + 1 for at in range(start + 2, len(lines)) if lines[at] == "```"), len(lines))
    return start


def _end_of_packet(lines: list[str], bare: list[str], start: int) -> int:
    """Find where a packet ends: at its last quotation, so a heading below that is the person's."""
    end = start + 1
    for index in range(start + 1, len(lines)):
        continues_quotation = end == index and lines[index].lstrip(">").startswith(QUOTE_INDENT)
        is_served = bare[index].startswith("Quoted from memory") or _NOISE_LINE.match(bare[index])
        if continues_quotation or is_served:
            end = index + 1
        elif not _PACKET_FRAME.match(bare[index]):
            break
    return end
