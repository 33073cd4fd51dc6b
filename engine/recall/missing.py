"""Why a ref leads nowhere. Only the owner is told: to anyone else, what they may not see is not there."""

from engine.access import Viewer
from engine.common.refs import Ref, RefKind
from engine.store.database import Store
from engine.store.models import Fact, Message, Session


def why_missing(store: Store, viewer: Viewer, ref: Ref) -> str:
    """Explains a ref that gave nothing. Needs an open transaction."""
    if not viewer.is_owner:
        return f"{ref} names nothing that can be seen from here"
    if ref.kind is RefKind.MESSAGE and (message := Message.get_or_none(id=ref.key)):
        agent = Session.get_by_id(message.session_id).agent
        if viewer.may_see(agent, message.audience):
            return f"{ref} was forgotten" if message.forgotten else f"{ref} is not part of any conversation"
        if agent == viewer.agent:
            return f"{ref} is in another chat; add --all-chats"
    if ref.kind is RefKind.FACT:
        fact = Fact.get_or_none(id=ref.key)
        if fact and fact.removed_at:
            return f"{ref} was deleted from its file"
        if not fact and store.query("notes/fact_id_was_given", id=ref.key):
            return f"{ref} was forgotten"
    return f"there is no {ref} in this memory; `engine recall` prints refs"
