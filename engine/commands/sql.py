from typing import Annotated

from engine.context import Context
from engine.registry import command
from engine.store.shell import Rows, run_query, run_shell


@command("Maintenance", 'sql "SELECT * FROM session_list"', arguments=("query",), only="cli")
def sql(
    context: Context, query: Annotated[str | None, "One query to run. Without it, a shell opens."] = None
) -> Rows:
    """Query memory.db read-only, with sqlite-vec loaded. Try the views session_list and packet_list."""
    if query is not None:
        return run_query(context.store.path, query)
    run_shell(context.store.path)
    return Rows([], [])
