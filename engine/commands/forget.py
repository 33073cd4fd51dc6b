from typing import Annotated

from engine import limits
from engine.compat.moon_layout import remove_layout
from engine.context import Context
from engine.errors import InputError, StoreError
from engine.forget.erase import erase, scrub
from engine.forget.outcome import Forgotten
from engine.forget.plan import plan_for
from engine.forget.tally import tally
from engine.registry import command
from engine.spool import deliver_spool
from engine.workspace.sync import sync


@command(
    "Markdown memory",
    "forget f3",
    'forget --query "passport number" --yes',
    "forget --session-id 5d1f8dbd --yes",
    arguments=("ref",),
)
def forget(
    context: Context,
    ref: Annotated[str | None, "A ref that recall printed, such as f3, m12 or d5:12."] = None,
    *,
    session_id: Annotated[str | None, "A whole session, by the host's id."] = None,
    query: Annotated[str | None, "Every sentence that holds all of these words."] = None,
    yes: Annotated[bool, "Erase it. Without this, only show what would go."] = False,
) -> Forgotten:
    """Erase something for good, with its earlier values, its copies and the assistant's echoes of it."""
    if sum(map(bool, (ref, session_id, query))) != 1:
        raise InputError("name one thing to forget: a ref, --session-id or --query")
    limits.require_within(len(query or ""), limits.QUERY_CHARS, "the query")
    cause = context.cause("forget")
    stuck = deliver_spool(context)
    session = context.session(session_id) if session_id else None
    context.store.flush()
    sync(context.notes)
    with context.store.writing() if yes else context.store.reading():
        plan = plan_for(context.notes, context.agent, ref=ref, session=session, query=query)
        outcome = tally(plan, erased=yes)
        if yes:
            outcome.audit = erase(plan, cause, context.settings)
    outcome.out_of_reach = [*_out_of_reach(context), *map(str, stuck)]
    if yes:
        _clear_leftovers(context, outcome)
    outcome.describe()
    return outcome


def _out_of_reach(context: Context) -> list[str]:
    home = context.settings.home
    places = [
        f"OpenClaw's own transcripts, under {context.host_config.state_dir}",
        "the chat service, and the model providers that were sent it",
        "copies that you exported, and your own backups",
    ]
    if any((home / "backups").glob("*")):
        places.append(f"the backups in {home / 'backups'}")
    if (context.workspace / ".git").exists():
        places.append(f"the Git history of {context.workspace}")
    return places


def _clear_leftovers(context: Context, outcome: Forgotten) -> None:
    if remove_layout(context.settings.home):
        outcome.out_of_reach.append(f"Moon's own files in {context.settings.home}, such as raw/")
    context.store.flush()
    try:
        scrub(context.store)
    except StoreError as error:
        outcome.issues.append(f"it is out of memory, but its bytes may remain until the next forget: {error}")
