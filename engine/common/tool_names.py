"""The names of the agent's memory tools, for the code that declares them and the code that meets them."""

SEARCH = "memory_search"
GET = "memory_get"
EXPAND = "memory_expand"
REMEMBER = "memory_remember"
CORRECT = "memory_correct"
FORGET = "memory_forget"
LESSON = "memory_lesson"
STATE = "memory_state"
TIMELINE = "memory_timeline"
AGENDA = "memory_agenda"

READING = (SEARCH, GET, EXPAND, TIMELINE)
SAVING = frozenset({REMEMBER, CORRECT, LESSON})
OURS = frozenset({*READING, *SAVING, FORGET, STATE, AGENDA})
# Those of other memory plugins, which imported history may hold.
_OTHERS = frozenset({"memory_recall", "memory_store", "memory_update", "memory_list", "expand"})


def unqualified(name: str) -> str:
    """Drop the server that an MCP client puts before a tool's name, as in mcp__moon__memory_get."""
    return name.rpartition("__")[2]


def is_memory_tool(name: str) -> bool:
    """Tell whether a tool's traffic is memory itself, which must not be stored again as experience."""
    return unqualified(name) in OURS | _OTHERS
