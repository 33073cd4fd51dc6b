"""Writes the fixture for today's format: `python -m tests.formats.make`. A released one never changes."""

from pathlib import Path
from tempfile import TemporaryDirectory

from engine import Engine
from engine.chats.compaction.cut import WindowMessage
from engine.store.migrations import latest_version
from tests.history.exports import chatgpt, claude_code_row, saved, saved_lines
from tests.support import GROUP, GUEST, Clock, chat, message
from tests.trust.helpers import transcript, turn

FOLDER = Path(__file__).parent
WORKSPACE = Path("/workspace-of-a-fixture")  # where the file says that its Markdown was
MOMENT = "2026-03-04T12:00:00Z"
_RUN = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make build"}}
CODING_SESSION = [
    claude_code_row(1, None, "user", "Build the shop."),
    claude_code_row(2, 1, "assistant", [_RUN], reply="r1"),
    claude_code_row(3, 2, "user", [{"type": "tool_result", "tool_use_id": "t1", "content": "Built."}]),
]


def fill(engine, clock, home):
    """Something of every kind that a home holds."""
    engine.import_md()
    engine.remember("My editor is Vim", key="editor")
    engine.remember("My editor is Helix", key="editor")
    engine.lesson_add("Back up before a migration", category="devops", severity="high")
    turn(engine, "My cat is called Miso.", ("read", {"path": "vet.txt"}, "Vaccinated in January."), "Noted.")
    turn(engine, "From now on, always answer in metric units.", "I will.")
    chat(engine, "Our next book is The Leopard.", session="club", key=GROUP, sender=GUEST)
    engine.record(
        transcript(home / "old.jsonl", turn(engine, "The safe opens with 66-20-93.", session="old"))
    )
    engine.forget(query="66-20-93", yes=True)
    engine.remember("I live in Leeds")
    engine.remember("I live in Bristol")
    chat(engine, "The bins go out on Monday.")
    engine.remember("The bins go out on Tuesday.", replaces=engine.recall("bins").hits[0].ref)
    _rewind_a_chat(engine)
    (home.parent / "vault").mkdir()
    (home.parent / "vault/Garden.md").write_text("---\ntags: [outdoors]\n---\nThe rhubarb is by the wall.\n")
    engine.folder_add(home.parent / "vault")
    engine.import_(saved(home / "conversations.json", [chatgpt("c1", "I keep bees.", "How many hives?")]))
    engine.pause(session_key=GROUP)
    chat(engine, "Not for the minutes.", session="club", key=GROUP, sender=GUEST)
    engine.resume(session_key=GROUP)
    engine.import_(saved_lines(home / "coding.jsonl", CODING_SESSION))
    (engine.context.workspace / "memory/jobs.md").write_text("- [ ] Oil the shed door\n")
    engine.agenda_done(next(each.ref for each in engine.agenda().items if "shed" in each.text))
    engine.cleanse(session_id="s1")
    engine.trim("read", ["A long line. " * 50], max_chars=300)
    engine.delegate("agent:main:subagent:1")
    clock.advance(minutes=1)
    engine.reset("s1")
    engine.distill(mode="syns")
    engine.watch()
    engine.recall("editor")
    window = [WindowMessage("user", engine.store.now(), 10)]
    engine.context_engine(session_id="s1", query="What is my cat called?", window=window)
    engine.store.flush()


def _rewind_a_chat(engine):
    said = message("user", "Book the ferry.", engine.store.now(), idempotencyKey="ferry")
    events = [{"type": "message", "id": "e1", "parentId": None, "message": said}]
    engine.record(messages=events, session_id="before-rewind")
    events.append({"type": "leaf", "id": "e2", "parentId": "e1", "targetId": None})
    engine.record(messages=events, session_id="after-rewind")


def make():
    with TemporaryDirectory() as folder:
        home, clock = Path(folder, "home"), Clock(MOMENT)
        (workspace := home / "workspace").mkdir(parents=True)
        with Engine(home, workspace=workspace, environ={"HOME": folder}, clock=clock) as engine:
            fill(engine, clock, home)
            connection = engine.store.connection
            connection.execute("UPDATE workspaces SET path = ?, seen_from = NULL", [str(WORKSPACE)])
            for table in ("folders", "documents"):
                connection.execute(f"UPDATE {table} SET path = replace(path, ?, '')", [folder])
            connection.execute("UPDATE imports SET source = ?", [str(WORKSPACE / "conversations.json")])
            connection.execute("UPDATE transcripts SET path = ?", [str(WORKSPACE / "old.jsonl")])
            connection.execute("VACUUM INTO ?", [str(FOLDER / f"format-{latest_version()}.db")])


if __name__ == "__main__":
    make()
