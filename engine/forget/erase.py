"""Carries out a plan, and then clears the bytes that deleted rows leave in the file."""

from dataclasses import replace
from datetime import date

from engine.distill.norm import Norm
from engine.errors import StoreError
from engine.forget.plan import ForgetPlan
from engine.sessions import summaries, window
from engine.sessions.blanking import blank
from engine.sessions.chat import Chat
from engine.sessions.cut import Budget
from engine.sessions.project import reset_before
from engine.settings import Settings
from engine.store import audit
from engine.store.audit import Cause
from engine.store.connection import explained
from engine.store.database import Store
from engine.store.maintenance_models import SessionDay
from engine.store.models import Session
from engine.store.summary_models import Summary
from engine.workspace.changes import Pages, change


def erase(plan: ForgetPlan, cause: Cause, settings: Settings) -> str:
    """Needs `store.writing()`, held since the plan was made. Returns the audit row's ref."""
    workspace = plan.target.workspace
    store = workspace.store
    moments = store.query("forget/message_moments", ids=list(plan.messages))
    blank(store, list(plan.messages))
    for chat in _chats(store, plan, moments):
        summaries.rewrite(store, chat, Budget.of(settings.context, None))
    norm = Norm(workspace, cause.actor, settings.distill.topic_discovery)
    # Written again before the sweep, since a block with a line cut out would pass for a person's edit.
    for session_id, day in {(session_id, str(store.day_of(at))) for session_id, at in moments}:
        if SessionDay.get_or_none(session_id=session_id, day=day, written=True):
            norm.write(Session.get_by_id(session_id), date.fromisoformat(day))

    def cut(pages: Pages) -> None:
        for sweep in plan.sweeps:
            plan.sweep(pages[sweep.page.path]).apply()

    audit_ref = change(workspace, replace(cause, undoable=False), cut).audit
    store.query(
        "forget/drop_traces",
        facts=list(plan.facts),
        packets=list(plan.packets),
        trimmed=list(plan.trimmed),
        changes=list(plan.changes),
    )
    store.query("index/purge")
    window.shed_all(store, plan.agents)
    refs = [f"m{id}" for id in sorted(plan.messages)]
    return audit_ref or audit.record(store, cause, workspace=workspace.name, refs=refs).ref


def _chats(store: Store, plan: ForgetPlan, moments: list[tuple[int, int]]) -> list[Chat]:
    chats = {(session_id, reset_before(store, session_id, at)) for session_id, at in moments}
    chats.update((row.session_id, row.reset_at) for row in map(Summary.get_by_id, plan.summaries))
    return [Chat(Session.get_by_id(session_id), began) for session_id, began in sorted(chats)]


def scrub(store: Store) -> None:
    """Empties the WAL, where old pages outlive secure_delete. Call it outside a transaction."""
    with explained(store.path):
        is_busy, _, _ = store.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").get
    if is_busy:
        raise StoreError(f"another program is still reading an old state of {store.path}")
