"""All that one agent's forget may touch, read once. The index would not do: it leaves out repeats."""

import json
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import cached_property

from engine.access import SessionKey, Viewer
from engine.chats.message import calls_in
from engine.forget.find.items import Author, Item, MessageItem, NoteItem, StoredTurn
from engine.forget.find.notes import NoteFile, read_files
from engine.notes.folder import Workspace
from engine.store.citations import cited_message
from engine.store.database import Store
from engine.store.models import Agent, Message, Session
from engine.text.terms import terms
from engine.text.unicode import storable

_AUTHORS = {"owner": Author.OWNER, "person": Author.GUEST, "assistant": Author.ASSISTANT}


@dataclass(frozen=True)
class Corpus:
    """Read it in one transaction, from a workspace that has just been imported."""

    workspace: Workspace
    viewer: Viewer
    previewed_to: int | None  # the last message's id when the preview that is being confirmed was made
    agents: list[str]  # all who read this workspace, and so may have repeated it
    chats: dict[tuple[str, str], list[StoredTurn]]  # by agent and session name
    files: dict[str, NoteFile]
    unreadable: list[str]
    last_message_id: int
    revision: str  # of the stored files and the audit trail
    _uses: dict[str, int] = field(default_factory=dict)

    @classmethod
    def read(cls, workspace: Workspace, viewer: Viewer, previewed_to: int | None = None) -> "Corpus":
        store = workspace.store
        agents = sorted({viewer.agent, *Agent.select(Agent.name).filter(workspace=workspace.name).scalars()})
        sessions = Session.select().where(Session.agent.in_(agents)).order_by(Session.id)
        chats = {(each.agent, each.name): _read_turns(store, each, viewer) for each in sessions}
        files, unreadable = read_files(workspace, viewer)
        [state] = workspace.query("forget/state")
        return cls(workspace, viewer, previewed_to, agents, chats, files, unreadable, *state)

    def reaches(self, audience: str) -> bool:
        """Tell whether the caller may erase from an audience. A coding client keeps to its project."""
        return self.viewer.may_change(self.agent, audience)

    def changes_since(self) -> tuple[bool, list[MessageItem]]:
        """Tell whether the Markdown has changed or another forget has run, and list what was recorded."""
        [(_, revision)] = self.workspace.query("forget/state")
        later = Message.select(Message.session_id).where(Message.id > self.last_message_id)
        sessions = Session.select().where(Session.agent.in_(self.agents), Session.id.in_(later))
        chats = (_read_turns(self.store, each, self.viewer, self.last_message_id) for each in sessions)
        recorded = [message for turns in chats for turn in turns for message in turn.messages]
        return revision != self.revision, recorded

    @property
    def agent(self) -> str:
        return self.viewer.agent

    @property
    def store(self) -> Store:
        return self.workspace.store

    @cached_property
    def turns(self) -> list[StoredTurn]:
        return [turn for turns in self.chats.values() for turn in turns]

    @cached_property
    def turn_of(self) -> dict[MessageItem, StoredTurn]:
        return {message: turn for turn in self.turns for message in turn.messages}

    @cached_property
    def messages(self) -> dict[int, MessageItem]:
        return {message.id: message for message in self.turn_of}

    @cached_property
    def items(self) -> list[Item]:
        return [*(item for file in self.files.values() for item in file.items), *self.turn_of]

    @cached_property
    def facts(self) -> dict[int, NoteItem]:
        """The item that opens each fact, by the fact's id."""
        notes = (item for file in self.files.values() for item in file.items)
        return {item.fact.id: item for item in notes if item.fact and item.ref == item.fact.ref}

    @cached_property
    def around_previews(self) -> set[Item]:
        """What was said around a preview of a forget, and so quotes what is to go.

        What the preview saw is judged as the preview judged it, or its token would not hold.
        """
        seen = self.previewed_to or self.last_message_id
        found: set[Item] = set()
        for turn in filter(lambda turn: turn.previews_a_forget, self.turns):
            calls = (call for each in turn.messages if each.id <= seen for call in each.calls)
            was_known = any(call.forget_mode for call in calls)
            found.update(each for each in turn.messages if was_known or each.id > seen)
        # A coding client's turn is recorded as it goes, and perhaps without its tool calls.
        for turns in self.coding_chats:
            asking = (each.messages for each in turns if each.messages[-1].id > seen)
            if any(first.id <= seen or self.turn_of[first].previews_a_forget for first, *_ in asking):
                later = (each for turn in turns for each in turn.messages if each.id > seen)
                found.update(each for each in later if each.role != "user" or each is turns[-1].prompt)
        return found

    @property
    def coding_chats(self) -> Iterator[list[StoredTurn]]:
        chats = filter(None, self.chats.values())
        return (turns for turns in chats if SessionKey.parse(turns[0].messages[0].session.key).project)

    def cited_by(self, note: NoteItem) -> MessageItem | None:
        """Find the message that a note cites, if the citation is this database's and can be trusted."""
        if not note.citation:
            return None
        text = note.entry.statement.text if note.entry else note.prose.strip()
        return self.messages.get(cited_message(self.store, note.citation, text) or 0)

    def holding(self, sought: Set[str]) -> Iterator[tuple[Item, set[str]]]:
        """Yield each item that has any of these terms, with the ones it has."""
        found: dict[int, set[str]] = defaultdict(set)
        for term in sought:
            for positions in self._postings.get(term, ()):
                for position in positions:
                    found[position].add(term)
        return ((self.items[position], found[position]) for position in sorted(found))

    def uses(self, term: str) -> int:
        """Count the items that have a term. A preview only quotes others."""
        if term not in self._uses:
            self._uses[term] = sum(item not in self.around_previews for item, _ in self.holding({term}))
        return self._uses[term]

    @cached_property
    def _postings(self) -> dict[str, list[list[int]]]:
        """Where each spelling of a term occurs. Stemming each once is cheaper than stemming every text."""
        by_token = defaultdict(list)
        for position, item in enumerate(self.items):
            for token in set(item.prose.split()):
                by_token[token].append(position)
        by_term = defaultdict(list)
        for token, positions in by_token.items():
            for term in set(terms(token)):
                by_term[term].append(positions)
        return by_term


def _read_turns(store: Store, session: Session, viewer: Viewer, after: int = 0) -> list[StoredTurn]:
    """Read one session, leaving out what is already forgotten, and what is beyond the caller's reach."""
    turns = [StoredTurn()]
    for row in store.query("forget/session_messages", session_id=session.id, after=after):
        id, at, role, origin, audience, speaker, is_forgotten, tool_call_id, is_error, blocks, spoken = row
        if role == "user":
            turns.append(StoredTurn())
        if is_forgotten or not viewer.may_change(viewer.agent, audience):
            continue
        text = "\n".join([spoken, *_unspoken(blocks)]) if blocks else spoken
        message = MessageItem(
            ref=f"m{id}",
            place=f"m{id}",
            text=text,
            prose=text,
            author=_AUTHORS.get(origin, Author.PROGRAM),
            audience=audience,
            is_foreign=session.agent != viewer.agent,
            id=id,
            at=at,
            role=role,
            session=session,
            speaker=speaker,
            spoken_chars=len(spoken),
            calls=calls_in(blocks) if blocks else (),
            tool_call_id=tool_call_id,
            is_error=bool(is_error),
        )
        turns[-1].messages.append(message)
    return [turn for turn in turns if turn.messages]


def _unspoken(blocks: str) -> Iterator[str]:
    """Yield thinking, tool arguments, and what is known of attachments."""
    for block in json.loads(blocks):
        labels = ("type", "id", "name") if block.get("type") == "toolCall" else ("type", "mimeType")
        if block.get("branch") not in ("main", "master"):  # these say nothing, and would only be listed
            yield from _strings_in([value for name, value in block.items() if name not in labels])


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(part)
    elif value is not None and not isinstance(value, bool):
        yield storable(str(value))
