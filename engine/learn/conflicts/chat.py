"""Corrects something said in chat. The message stays on record, and a fact says what is true."""

from engine.errors import NotFound
from engine.learn.conflicts.finding import current_facts
from engine.notes.corrections.claim import Claim
from engine.notes.edit.remember import Outcome, remember
from engine.notes.folder import Workspace
from engine.notes.format.statement import Statement
from engine.notes.sync.facts import get_fact
from engine.store.audit import Cause
from engine.store.citations import cited_message
from engine.store.models import CorrectedMessage, Message, Session
from engine.text.split import sentences


def correct_message(
    workspace: Workspace, cause: Cause, agent: str, message_id: int, statement: Statement
) -> Outcome:
    """Remembers the statement, in place of a fact that is only that message, or that corrected it."""
    store = workspace.store
    with store.writing():
        of_agent = Session.select(Session.id).where(Session.agent == agent)
        message = Message.get_or_none(Message.session_id.in_(of_agent), id=message_id, forgotten=0)
        if not message:
            raise NotFound(f"there is no message m{message_id}")
        outcome = remember(workspace, cause, statement, replaces=_fact_to_replace(workspace, message))
        if outcome.ref:
            fact_id = get_fact(workspace, outcome.ref).id
            CorrectedMessage.insert(message_id=message_id, fact_id=fact_id).on_conflict_ignore().execute()
    return outcome


def _fact_to_replace(workspace: Workspace, message: Message) -> str | None:
    """Of a longer message, nobody has said which sentence is wrong, so its facts stay."""
    store, wording = workspace.store, Claim(message.text).wording
    if len(sentences(message.text)) > 1:
        return None
    corrections = {fact_id for _, fact_id in store.query("conflicts/corrections_of", ids=[message.id])}
    for fact in current_facts(workspace):
        is_drawn = fact.source and cited_message(store, fact.source, fact.text) == message.id
        if (is_drawn and Claim(fact.text).wording == wording) or fact.id in corrections:
            return fact.ref
    return None
