import pytest

from engine import Engine
from tests.support import GROUP, GUEST
from tests.trust.helpers import rows, turn

MESSAGES = """SELECT s.name, identity, at, role, origin, m.audience, speaker, noise, forgotten, tool_call_id,
                     is_error, blocks, text
              FROM messages m JOIN sessions s ON s.id = session_id WHERE NOT noise ORDER BY at"""


@pytest.fixture
def exported(engine, tmp_path, clock):
    turn(engine, "Zoë's boiler\nis a Vaillant.", ("read", {"path": "a.txt"}, "Serial 99-A"), "Noted.")
    turn(engine, "My password is hunter2-quokka", "Keep it safe.")
    turn(engine, "The safe is behind the zanzibar print")
    engine.forget(query="zanzibar", yes=True)
    engine.cleanse(session_id="s1")
    clock.advance(seconds=1)
    engine.reset("s1")
    turn(engine, "[OpenClaw heartbeat poll]", "HEARTBEAT_OK")
    turn(engine, "I am bringing the tent.", "Good.", session="../G 1", key=GROUP, sender=GUEST)
    engine.assemble("Which boiler does Zoë have?", session_id="s1")
    engine.store.flush()
    assert engine.export_md(to=tmp_path / "out", all=True).ok
    return tmp_path / "out"


def test_a_session_has_each_of_moons_files(exported):
    openings = {
        "mds/history_hot_s1/session.md": "- [2026-03-04T12:00:01Z] Zoë's boiler is a Vaillant.",
        "mlib/s1.md": "result=Serial 99-A",
        "cleanse/s1.md": "moon_cleanse: 1",
        "mce/s1.md": "# MOON Assembly Context",
        "mcp/s1.md": "# Moon Active Context",
    }
    for path, text in openings.items():
        assert text in (exported / path).read_text()


def test_a_transcript_records_again_as_the_same_messages(engine, exported, tmp_path):
    files = sorted((exported / "raw").iterdir())
    assert [engine.record(file).recorded for file in files] == [0, 0]

    with Engine(tmp_path / "elsewhere") as fresh:
        assert all(fresh.record(file).ok for file in files)
        assert rows(fresh, MESSAGES) == rows(engine, MESSAGES)
        for query in ("SELECT at FROM resets", "SELECT name, key FROM sessions ORDER BY 1"):
            assert rows(fresh, query) == rows(engine, query)


def test_it_replaces_its_own_files_and_never_moons(engine, exported):
    (exported / "raw" / "s1.jsonl").write_text("Moon's own")
    turn(engine, "The gutter leaks.")

    assert engine.export_md(to=exported, all=True).kept == ["raw/s1.jsonl"]
    assert (exported / "raw" / "s1.jsonl").read_text() == "Moon's own"
    assert "gutter" in (exported / "mlib" / "s1.md").read_text()
