"""What a coding client's hooks bring and record."""

import json
import subprocess

import pytest

from engine.clients.sessions import project_of
from tests.support import GROUP, PROGRAM, chat, found

PNPM = "This repo uses pnpm as its package manager, never npm."
WHICH = "Which package manager did we say this repo uses?"


def test_each_client_recalls_the_others_and_says_where_a_line_is_from(engine, session):
    chat(engine, "My boiler is a Vaillant ecoTEC.")
    session("codex", "shop").turn(PNPM)

    claude = session("claude-code", "shop")
    assert f"user (Codex, shop): {PNPM}" in claude.turn(WHICH)
    assert "user (OpenClaw): My boiler is a Vaillant" in claude.turn("Which is my boiler?")
    assert f"user (Codex, shop): {PNPM}" in engine.assemble(WHICH).packet

    assert "pnpm" not in session("codex", "blog").turn(WHICH)
    assert found(engine, "pnpm", session_key=GROUP) == []


def test_a_setting_keeps_personal_memory_out(engine, session, home):
    engine.remember("My boiler is a Vaillant ecoTEC")
    assert "Vaillant" in session("codex", "shop").turn("Which is my boiler?")
    session("codex", "shop").turn(PNPM)

    (home / "moon.toml").write_text('[embed]\nmode = "off"\n[clients]\npersonal_memory = false\n')
    codex = session("codex", "shop")
    assert "Vaillant" not in codex.turn("Which is my boiler?")
    assert "pnpm" in codex.turn(WHICH)


def test_a_line_is_given_once_until_the_client_compacts(engine, session):
    engine.remember("My boiler is a Vaillant ecoTEC")
    claude = session("claude-code", "shop")
    assert "Vaillant" in claude.turn("Which is my boiler?")
    assert "Vaillant" not in claude.turn("What is my boiler?")
    claude.event("SessionStart", source="compact")
    assert "Vaillant" in claude.turn("What is my boiler?")


def test_a_new_or_compacted_session_gets_its_projects_unfinished_work(session):
    first = session("claude-code", "shop")
    first.turn("Please migrate the checkout page to the new payment API.", "Next I will update the tests.")
    assert "migrate the checkout page" in session("codex", "shop").event("SessionStart", source="startup")
    assert "migrate the checkout page" in first.event("SessionStart", source="compact")
    assert first.event("SessionStart", source="resume") == ""
    assert session("codex", "blog").event("SessionStart", source="startup") == ""


def test_a_packet_fits_codex_in_bytes(engine, session, home):
    (home / "moon.toml").write_text('[embed]\nmode = "off"\n[context_packet]\nmax_chars = 20000\n')
    for number in range(40):
        own_words = "".join(chr(0x4E00 + number * 300 + place) for place in range(300))
        chat(engine, f"我的锅炉保养记录：{own_words}", session=f"s{number}")
    packets = [session(client, client).turn("我的锅炉保养记录") for client in ("codex", "claude-code")]
    assert 5000 < len(packets[0].encode()) <= 10_000 < len(packets[1].encode())
    assert len(packets[1]) <= 10_000


def test_machine_made_turns_are_not_the_owners_words(engine, session):
    claude = session("claude-code", "shop")
    claude.turn(PNPM)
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


@pytest.mark.parametrize(
    "remote",
    ["git@example.com:ada/shop.git", "https://ada:token@example.com/ada/shop", "ssh://example.com/ada/shop/"],
)
def test_clones_and_work_trees_are_one_project_and_namesakes_are_not(tmp_path, remote):
    def clone(name, url):
        (git := tmp_path / name / ".git").mkdir(parents=True)
        (git / "config").write_text(f'[core]\n\tbare = false\n[remote "origin"]\n\turl = {url}\n')
        return git.parent

    shop = project_of(clone("a", "https://example.com/ada/shop.git") / "src")
    assert shop.startswith("shop-") and project_of(clone("b", remote)) == shop
    (tree := tmp_path / "tree").mkdir()
    (tree / ".git").write_text(f"gitdir: {tmp_path}/a/.git/worktrees/tree\n")
    assert project_of(tree) == shop
    assert project_of(clone("c", "https://example.com/bob/shop.git")) != shop
    assert project_of(tmp_path / "x/app") != project_of(tmp_path / "y/app")
