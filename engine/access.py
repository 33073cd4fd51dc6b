"""Who may see what. One rule gives the audience of a message being recorded and of a caller asking."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from engine.store.models import Delegation, Session

OWNER = "owner"
SHARED = "shared"
EVERY_AGENT = "*"
MAIN_SESSION = "main"

# Programs other than OpenClaw whose conversations are recorded, and how a packet names each.
CLIENTS = {"claude-code": "Claude Code", "codex": "Codex", "chatgpt": "ChatGPT", "claude-ai": "Claude.ai"}

_CLIENT = re.compile(rf"client:({'|'.join(CLIENTS)})(?::(([\w.-]+)-[0-9a-f]{{6}}))?")
_CHAT = re.compile(r"(?:^|:)(?:group|channel|room):")
# As OpenClaw's isIncognitoSessionKey has it, and plugin/lib/caller.js.
_TOPIC = re.compile(r":topic:[^:]+$")
_INCOGNITO = re.compile(r"(?:dashboard|subagent|internal-session-effects):incognito-[^:]+")


@dataclass(frozen=True)
class SessionKey:
    """The host's `agent:<agent>:<rest>`."""

    agent: str
    rest: str

    @classmethod
    def parse(cls, key: str, default_agent: str = "main") -> "SessionKey":
        match key.strip().split(":", 2):
            case [prefix, agent, rest] if prefix.lower() == "agent":
                return cls(agent.lower(), rest)
        return cls(default_agent, key.strip())

    def __str__(self) -> str:
        return f"agent:{self.agent}:{self.rest}"

    def matches(self, pattern: str) -> bool:
        """Whether the key has the pattern in it as whole parts, so that a group's takes in its topics."""
        return fnmatchcase(f":{self}:".lower(), f"*:{pattern.strip().lower()}:*")

    @property
    def is_incognito(self) -> bool:
        return bool(_INCOGNITO.fullmatch(self.rest.lower()))

    @property
    def is_main(self) -> bool:
        return self.rest in (MAIN_SESSION, "global")

    @property
    def is_group(self) -> bool:
        return bool(_CHAT.search(self.rest.lower()))

    @property
    def is_cron(self) -> bool:
        return self.rest.startswith("cron:")

    @property
    def is_subagent(self) -> bool:
        return self.rest.startswith("subagent:")

    @property
    def project(self) -> str | None:
        """The project that a coding client's session works in."""
        found = _CLIENT.fullmatch(self.rest)
        return found[2] if found else None

    @property
    def client_label(self) -> str:
        """Such as "Codex, shop". Empty for a session of OpenClaw's."""
        found = _CLIENT.fullmatch(self.rest)
        return ", ".join(filter(None, [CLIENTS[found[1]], found[3]])) if found else ""


@dataclass(frozen=True)
class Sender:
    """What the host says of the person speaking. None where it says nothing."""

    id: str | None = None
    channel: str | None = None
    is_owner: bool | None = None


def audience_of(key: SessionKey, sender: Sender, *, owner_named: bool = True) -> str:
    """Needs an open transaction: a subagent's audience, or an unknown sender's, is looked up.

    A host that names no owner calls everyone "not the owner", its one user included.
    """
    if key.project:
        return f"project:{key.project}"
    if key.is_group:
        return f"chat:{key.rest}"
    if key.is_subagent:
        delegation = Delegation.get_or_none(Delegation.key == str(key))
        return delegation.audience if delegation else f"session:{key.rest}"
    if sender.is_owner or key.is_cron or key.client_label:
        return OWNER
    if sender.id and owner_named:
        return f"sender:{sender.channel or ''}:{sender.id}"
    if key.is_main and not (sender.is_owner is False and owner_named):
        return OWNER
    if sender == Sender() and (known := _latest_audience(key)):
        return known
    return f"session:{key.rest}"


def forum_of(audience: str) -> str:
    """The audience of a topic's whole forum. Threads stay apart, since one may have fewer members."""
    return _TOPIC.sub("", audience)


def _latest_audience(key: SessionKey) -> str | None:
    session = Session.select().where(Session.key == str(key)).order_by(Session.last_at.desc()).first()
    return session.audience if session else None


@dataclass(frozen=True)
class Viewer:
    """A caller, as far as it decides what may be read."""

    agent: str
    workspace: Path
    audience: str = OWNER
    also_sees: tuple[str, ...] = ()
    every_chat: bool = False  # the owner asked to search the agent's other chats too
    incognito: bool = False  # nothing about this call may be stored

    @property
    def is_owner(self) -> bool:
        return self.audience == OWNER

    @property
    def audiences(self) -> tuple[str, ...]:
        return (self.audience, SHARED, *self.also_sees)

    def may_see(self, agent: str, audience: str) -> bool:
        """Decide whether this caller may read an agent's row or scope of that audience."""
        is_owners_own = self.is_owner and audience.startswith(("guild:", "project:"))
        is_visible = self.every_chat or is_owners_own or audience in self.audiences
        return is_visible and agent in (self.agent, EVERY_AGENT)
