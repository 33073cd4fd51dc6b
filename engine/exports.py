"""What `engine` exports: `Engine`, the result of each command, and the errors."""

from engine.api import Engine
from engine.commands.assemble import Assembled
from engine.commands.backup import Backup
from engine.commands.calendar import Calendar
from engine.commands.chats import Chats
from engine.commands.cleanse import Cleansed
from engine.commands.config import Configuration
from engine.commands.conflicts import Conflicts
from engine.commands.conversation import Conversation
from engine.commands.daily_log import DailyLog
from engine.commands.demo import Demonstrated
from engine.commands.distill import Normed, Synthesised
from engine.commands.document import DocumentPage
from engine.commands.embed import Embedded
from engine.commands.expand import Expanded
from engine.commands.export_md import ExportedFiles
from engine.commands.facts import Facts
from engine.commands.folder_add import FolderAdded
from engine.commands.folder_list import Folders
from engine.commands.folder_remove import FolderRemoved
from engine.commands.health import Checked
from engine.commands.history import History
from engine.commands.hook_answer import HookAnswer
from engine.commands.import_md import Imported
from engine.commands.install import Installed
from engine.commands.janitor import Swept
from engine.commands.lesson_add import LessonAdded
from engine.commands.lesson_render import LessonsRendered
from engine.commands.lesson_search import Lessons
from engine.commands.login import LoggedIn
from engine.commands.packet_costs import PacketCosts
from engine.commands.packets import Packets
from engine.commands.pin import Pinned
from engine.commands.profile import Profile
from engine.commands.project import Projected
from engine.commands.promote import Promoted
from engine.commands.rebuild import Rebuilt
from engine.commands.recall import Recalled
from engine.commands.remember import Remembered
from engine.commands.restore import Restored
from engine.commands.review import Reviewed
from engine.commands.skill_generate import Skills
from engine.commands.slash_memory import ChatReply
from engine.commands.state import SessionState
from engine.commands.status import Status
from engine.commands.stop import Daemon
from engine.commands.timeline import Timeline
from engine.commands.tool import ToolAnswer
from engine.commands.trim import Trimmed
from engine.commands.undo import Undone
from engine.commands.update import Updated
from engine.commands.watch import Watched
from engine.errors import (
    EngineError,
    InputError,
    InvalidArguments,
    ModelUnavailable,
    NotAllowed,
    NotFound,
    ProviderError,
    SchemaChanged,
    StoreBusy,
    StoreError,
    TooLarge,
)
from engine.forget.outcome import Forgotten
from engine.history.importing import HistoryImported
from engine.host.changes import SetupChanges
from engine.recall.why import Explanation
from engine.report import Result
from engine.sessions.record import Recorded
from engine.store.shell import Rows
from engine.turn.plan import TurnPlan

__all__ = [
    "Assembled",
    "Backup",
    "Calendar",
    "ChatReply",
    "Chats",
    "Checked",
    "Cleansed",
    "Configuration",
    "Conflicts",
    "Conversation",
    "Daemon",
    "DailyLog",
    "Demonstrated",
    "DocumentPage",
    "Embedded",
    "Engine",
    "EngineError",
    "Expanded",
    "Explanation",
    "ExportedFiles",
    "Facts",
    "FolderAdded",
    "FolderRemoved",
    "Folders",
    "Forgotten",
    "History",
    "HistoryImported",
    "HookAnswer",
    "Imported",
    "InputError",
    "Installed",
    "InvalidArguments",
    "LessonAdded",
    "Lessons",
    "LessonsRendered",
    "LoggedIn",
    "ModelUnavailable",
    "Normed",
    "NotAllowed",
    "NotFound",
    "PacketCosts",
    "Packets",
    "Pinned",
    "Profile",
    "Projected",
    "Promoted",
    "ProviderError",
    "Rebuilt",
    "Recalled",
    "Recorded",
    "Remembered",
    "Restored",
    "Result",
    "Reviewed",
    "Rows",
    "SchemaChanged",
    "SessionState",
    "SetupChanges",
    "Skills",
    "Status",
    "StoreBusy",
    "StoreError",
    "Swept",
    "Synthesised",
    "Timeline",
    "TooLarge",
    "ToolAnswer",
    "Trimmed",
    "TurnPlan",
    "Undone",
    "Updated",
    "Watched",
]
