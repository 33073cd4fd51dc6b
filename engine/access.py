"""Who may see what.

Whatever holds words has an agent and an audience, and so has every caller. `audience_of` gives both theirs,
`Access.viewer` adds what else a caller may read, and `Viewer.may_see` is the only test.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from engine.common.host_config import HostConfig
from engine.errors import NotAllowed
from engine.settings import Settings
from engine.store import projects
from engine.store.database import Store
from engine.store.models import Delegation, Session

OWNER = "owner"
EVERYWHERE = "everywhere"  # the owner's chats and every project
SHARED = "shared"  # every chat, groups too
PROJECT = "project:"
CIRCLE = "guild:"  # as it is stored
PROJECT_ID = re.compile(r"[\w.-]+-[0-9a-f]{6}")
EVERY_AGENT = "*"
MAIN_SESSION = "main"

# Programs other than OpenClaw whose conversations are recorded, and how a packet names each.
CLIENTS = {"claude-code": "Claude Code", "codex": "Codex", "chatgpt": "ChatGPT", "claude-ai": "Claude.ai"}

_CLIENT = re.compile(rf"client:({'|'.join(CLIENTS)})(?::(([\w.-]+)-[0-9a-f]{{6}}))?")
_ONLY_THE_OWNER = "only the owner may do this, and not from a group chat"
_CHAT = re.compile(r"(?:^|:)(?:group|channel|room):")
_TOPIC = re.compile(r":topic:[^:]+$")
# As OpenClaw's isIncognitoSessionKey has it, and plugin/lib/caller.js.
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
        return PROJECT + key.project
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
    latest = Session.select(Session.audience).filter(key=str(key)).order_by(Session.last_at.desc())
    return (sender == Sender() and latest.scalar()) or f"session:{key.rest}"


def circle_audience(circle: str) -> str:
    """The audience of a fact's `circle`, which is a project's id or a group of the adapter's."""
    return PROJECT + circle if PROJECT_ID.fullmatch(circle) else CIRCLE + circle


def fact_readers(agent: str | None, circle: str | None, scope: str | None) -> tuple[str, str]:
    """The agent and audience of a fact with these marks. An unmarked one is the owner's, with any agent."""
    reader = agent.lower() if agent and scope == "private" else EVERY_AGENT
    if circle:
        return reader, circle_audience(circle)
    return reader, scope if scope in (SHARED, EVERYWHERE) else OWNER


def audience_name(audience: str) -> str:
    """Words for the readers of a fact or a folder."""
    if audience.startswith(PROJECT):
        return f"the project {audience.removeprefix(PROJECT).rpartition('-')[0]}"
    return {OWNER: "your own chats", EVERYWHERE: "your own chats and every project"}.get(audience, audience)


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
    def project(self) -> str | None:
        return self.audience.removeprefix(PROJECT) if self.audience.startswith(PROJECT) else None

    @property
    def projects(self) -> list[str]:
        """Every id that the caller's project has had, the present one first."""
        own = dict.fromkeys([self.audience, *self.also_sees])
        return [each.removeprefix(PROJECT) for each in own if each.startswith(PROJECT)]

    @property
    def is_guest(self) -> bool:
        return not (self.is_owner or self.project)

    @property
    def is_circle(self) -> bool:
        return self.audience.startswith(CIRCLE)

    @property
    def sees_personal(self) -> bool:
        return self.may_see(self.agent, OWNER)

    def may_see(self, agent: str, audience: str) -> bool:
        is_visible = (
            self.every_chat
            or audience in (self.audience, SHARED, *self.also_sees)
            or (audience == EVERYWHERE and not self.is_guest)
            or (self.is_owner and audience.startswith((PROJECT, CIRCLE)))
        )
        return is_visible and agent in (self.agent, EVERY_AGENT)

    def may_change(self, agent: str, audience: str) -> bool:
        """Whether the caller may correct or erase it. What merely reaches a project is not the project's."""
        is_own = self.sees_personal or audience.startswith(PROJECT)
        return not self.is_guest and is_own and self.widened().may_see(agent, audience)

    def refuse_guest(self) -> None:
        if self.is_guest:
            raise NotAllowed(_ONLY_THE_OWNER)

    def widened(self) -> "Viewer":
        """The caller when asking for all chats, which takes a coding client no further than its project."""
        self.refuse_guest()
        return replace(self, every_chat=self.is_owner)


@dataclass(frozen=True)
class Access:
    """The settings and the host's configuration, as they bear on one caller."""

    key: SessionKey
    sender: Sender
    settings: Settings
    host: HostConfig
    open_store: Callable[[], Store]
    says_owner_named: bool | None = None

    @property
    def owner_named(self) -> bool:
        if self.says_owner_named is not None:
            return self.says_owner_named
        return self.host.names_owner or not self.host.exists  # with no host to ask, keep guests apart

    def viewer(self, workspace: Path) -> Viewer:
        also_sees = self._also_sees(self._audience)
        return Viewer(self.key.agent, workspace, self._audience, also_sees, incognito=self.is_off_record)

    def require_owner(self) -> None:
        # The operator is let in without opening the database, which may be what is to be repaired.
        is_operator = self.key.is_main and self.sender == Sender()
        if not is_operator and self._audience != OWNER:
            raise NotAllowed("a coding client may not do this" if self.key.project else _ONLY_THE_OWNER)

    def leaves_out(self, key: SessionKey) -> bool:
        """Whether our settings or the host's say that this chat is neither recorded nor given packets."""
        privacy = self.settings.privacy
        return (
            not self.host.remembers(key.agent)
            or key.agent in map(str.lower, privacy.excluded_agents)
            or any(map(key.matches, privacy.excluded_chats))
            or bool(key.project and projects.excludes(self.open_store(), key.project, privacy.excluded_chats))
        )

    @cached_property
    def is_paused(self) -> bool:
        return bool(self.open_store().query("chats/is_paused", key=str(self.key)))

    @property
    def is_off_record(self) -> bool:
        """Whether nothing of the caller's chat may be stored now, not even a query."""
        return self.key.is_incognito or self.leaves_out(self.key) or self.is_paused

    @cached_property
    def _audience(self) -> str:
        with self.open_store().reading():
            return audience_of(self.key, self.sender, owner_named=self.owner_named)

    def _also_sees(self, audience: str) -> tuple[str, ...]:
        if self.key.project:
            own = [PROJECT + each for each in projects.family(self.open_store(), self.key.project)]
            return (*own, OWNER) if self.settings.clients.personal_memory else tuple(own)
        if self.key.is_group:  # a forum's topics are one; threads stay apart, as they may have fewer members
            return tuple(chat for chat in self._chats() if _TOPIC.sub("", chat) == _TOPIC.sub("", audience))
        # Not in a cron job, whose result may be posted to a group.
        if audience == OWNER and self.settings.privacy.recall_groups and not self.key.is_cron:
            return tuple(self._chats())
        return ()

    def _chats(self) -> list[str]:
        return [chat for (chat,) in self.open_store().query("chats/chat_audiences", agent=self.key.agent)]
