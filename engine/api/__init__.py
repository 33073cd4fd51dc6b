"""`Engine`: one short method for each command, gathered from the modules beside this one."""

from engine.api.compaction import CompactionCommands
from engine.api.demo import DemoCommands
from engine.api.embedding import EmbeddingCommands
from engine.api.erasure import ErasureCommands
from engine.api.facts import FactCommands
from engine.api.journal import JournalCommands
from engine.api.maintenance import MaintenanceCommands
from engine.api.operations import OperationCommands
from engine.api.search import SearchCommands
from engine.api.tools import ToolCommands
from engine.api.turn import TurnCommands


class Engine(
    OperationCommands,
    MaintenanceCommands,
    ToolCommands,
    TurnCommands,
    ErasureCommands,
    CompactionCommands,
    JournalCommands,
    FactCommands,
    DemoCommands,
    SearchCommands,
    EmbeddingCommands,
):
    """The memory in one home. Use it in a `with` block, or call `close`."""
