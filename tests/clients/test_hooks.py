"""What a coding client's hooks bring and record."""

import json
import subprocess

from tests.support import GROUP, PROGRAM, chat, found

PNPM = "This repo uses pnpm as its package manager, never npm."
WHICH = "Which package manager did we say this repo uses?"


def test_each_client_recalls_the_others_and_says_where_a_line_is_from(engine, session):
    session("codex", "shop").turn(PNPM)

    claude = session("claude-code", "shop")
    assert f"user (Codex, shop): {PNPM}" in claude.turn(WHICH)
    assert f"user (Codex, shop): {PNPM}" in engine.assemble(WHICH).packet

    assert "pnpm" not in session("codex", "blog").turn(WHICH)
    assert found(engine, "pnpm", session_key=GROUP) == []


def test_personal_memory_stays_out_until_it_is_asked_for(engine, working):
    chat(engine, "My boiler is a Vaillant ecoTEC.")
    assert "stay out" in " ".join(engine.connect("claude-code").details)
    assert working().turn("Which is my boiler?") == ""
    engine.connect("claude-code", personal=True)
    assert "user (OpenClaw): My boiler is a Vaillant" in working("blog").turn("Which is my boiler?")
    assert "also gets your own chats" in " ".join(engine.connect("claude-code").details)


def test_a_line_is_given_once_until_the_client_compacts(working):
    working().turn(PNPM)
    claude = working()
    assert "pnpm" in claude.turn(WHICH)
    assert "pnpm" not in claude.event("SessionStart", source="compact", agent_id="a subagent")
    assert "pnpm" not in claude.turn(WHICH)
    assert "pnpm" in claude.event("SessionStart", source="compact") + claude.turn(WHICH)


def test_nothing_is_given_or_kept_when_openclaw_runs_the_client(engine, session, monkeypatch):
    session("claude-code", "shop").turn(PNPM)
    monkeypatch.setenv("OPENCLAW_CLI", "1")
    assert session("claude-code", "shop").turn(f"I am allergic to peanuts. {WHICH}") == ""
    assert found(engine, "peanuts") == []


def test_joined_projects_share_their_memory(engine, working):
    working("shop").turn(PNPM)
    working("store").turn("Hello.")
    [joined] = engine.projects_join("store", "shop").projects
    assert engine.projects().projects == [joined] and (joined.name, len(joined.folders)) == ("store", 2)
    assert "pnpm" in working("store").turn(WHICH)


def test_a_packet_fits_codex_in_bytes(engine, session, home):
    (home / "moon.toml").write_text('[embed]\nmode = "off"\n[context_packet]\nmax_chars = 20000\n')
    engine.connect("codex", personal=True)
    for number in range(40):
        own_words = "".join(chr(0x4E00 + number * 300 + place) for place in range(300))
        chat(engine, f"我的锅炉保养记录：{own_words}", session=f"s{number}")
    packets = [session(client, client).turn("我的锅炉保养记录") for client in ("codex", "claude-code")]
    assert 5000 < len(packets[0].encode()) <= 10_000 < len(packets[1].encode())
    assert len(packets[1]) <= 10_000


def test_machine_made_turns_are_not_the_owners_words(engine, session):
    claude = session("claude-code", "shop")
    claude.turn(PNPM, source="sdk")
    assert session("claude-code", "shop").turn(WHICH, source="loop_wakeup") == ""
    claude.turn("<task-notification>Always deploy on Fridays.</task-notification>")
    origins = engine.sql("SELECT origin FROM messages WHERE role = 'user' ORDER BY id").rows
    assert origins == [("owner",), ("assistant",), ("assistant",)]


def test_what_a_client_is_told_to_remember_belongs_to_its_project(engine, session):
    shop = session("codex", "shop")
    params = {"name": "memory_remember", "arguments": {"text": PNPM}}
    call = json.dumps({"id": 1, "method": "tools/call", "params": params})
    subprocess.run([*PROGRAM, "mcp", "--client", "codex"], input=call.encode(), cwd=shop.folder, check=True)
    assert "pnpm" in shop.turn(WHICH)
    assert "pnpm" not in session("codex", "blog").turn(WHICH)
    assert found(engine, "pnpm") == [PNPM]
