"""Claude Code's and Codex's session folders, and lossless-claw's database."""

import json

import pytest
import zstandard

from tests.history.exports import (
    MAY,
    claude_code_row,
    codex_item,
    codex_row,
    lossless_claw,
    said,
    saved_lines,
    zipped,
)
from tests.support import GROUP, found
from tests.trust.helpers import rows, turn

TALK = [("owner", "This repo uses pnpm."), ("assistant", "I will use pnpm.")]
HEADER = codex_row("session_meta", id="cx-1", cwd="/nowhere/shop")


def text(words):
    return [{"type": "text", "text": words}]


def test_claude_code_gives_what_was_said_on_the_branch_that_was_kept(engine, tmp_path):
    row = claude_code_row
    transcript = [
        {"type": "queue-operation", "sessionId": "cc-1", "content": "This repo uses pnpm."},
        row(1, None, "attachment", "Our own packet"),
        row(2, 1, "user", "This repo uses pnpm.", promptId="p1"),
        row(3, 2, "assistant", [{"type": "tool_use", "name": "Bash"}], reply="r1"),
        row(4, 3, "user", [{"type": "tool_result", "content": "output"}], promptId="p1"),
        row(5, 4, "assistant", text("I will"), reply="r2"),
        row(6, 5, "assistant", text("use pnpm."), reply="r2"),
        row(7, 6, "user", "A prompt that was rewound", promptId="p2"),
        row(8, 7, "assistant", text("And its answer"), reply="r3"),
        row(9, None, "system", "Compacted", logicalParentUuid="u6"),
        row(10, 9, "user", "A summary", isCompactSummary=True),
        row(11, 10, "user", "<command-name>/compact</command-name>"),
        row(13, 12, "user", [*text("<ide_opened_file>a.py</ide_opened_file>"), *text("Carry on.")]),
    ]
    saved_lines(tmp_path / "projects/-shop/cc-1.jsonl", transcript)
    saved_lines(
        tmp_path / "projects/-shop/cc-1/subagents/agent-1.jsonl",
        [row(1, None, "user", "Search", isSidechain=True)],
    )

    result = engine.import_(tmp_path / "projects")

    assert said(engine) == [TALK[0], ("assistant", "I will\nuse pnpm."), ("owner", "Carry on.")]
    assert result.left_out == {"a subagent's": 1}
    assert rows(engine, "SELECT DISTINCT audience LIKE 'project:shop-%' FROM messages") == [(1,)]


def model_item(role, words):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": words}]}


ROLLOUTS = {
    "items": [
        HEADER,
        codex_row("response_item", **model_item("user", "This repo uses pnpm.")),
        codex_item("t1", "UserMessage", "This repo uses pnpm."),
        codex_item("t1", "AgentMessage", "I will use pnpm."),
        codex_item("t2", "UserMessage", "A prompt that was taken back"),
        codex_row("event_msg", type="thread_rolled_back", num_turns=1),
        codex_row("compacted", message="A summary"),
    ],
    "events": [
        HEADER,
        codex_row("event_msg", type="user_message", message="This repo uses pnpm."),
        codex_row("event_msg", type="agent_message", message="I will use pnpm."),
    ],
    "the model's own": [
        {"id": "cx-1", "timestamp": "2024-05-01T10:00:00Z", "instructions": None},
        model_item("user", "<environment_context>bash</environment_context>"),
        model_item("user", "This repo uses pnpm."),
        model_item("assistant", "I will use pnpm."),
    ],
}


@pytest.mark.parametrize("layout", ROLLOUTS)
@pytest.mark.parametrize("form", ["plain", "compressed", "carriage returns"])
def test_each_layout_of_a_codex_rollout_gives_the_same_turn(engine, tmp_path, layout, form):
    file = saved_lines(tmp_path / "sessions/2024/05/01/rollout-1.jsonl", ROLLOUTS[layout])
    if form == "compressed":
        file.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(file.read_bytes()))
        file.unlink()
    elif form == "carriage returns":
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r"))

    assert engine.import_(tmp_path / "sessions").ok
    assert said(engine) == TALK and rows(engine, "SELECT min(at) FROM messages") == [(MAY * 1000,)]


@pytest.mark.parametrize(
    ("client", "session", "turn_field"), [("claude-code", "cc-1", "prompt_id"), ("codex", "cx-1", "turn_id")]
)
def test_a_turn_that_a_hook_recorded_is_the_same_turn(engine, tmp_path, client, session, turn_field):
    common = {"session_id": session, "cwd": "/nowhere/shop", turn_field: "t1"}
    for event in (
        {"hook_event_name": "UserPromptSubmit", "prompt": TALK[0][1]},
        {"hook_event_name": "Stop", "last_assistant_message": TALK[1][1]},
    ):
        engine.hook_record(client, json.dumps(common | event), engine.store.now())
    transcript = [
        claude_code_row(1, None, "user", TALK[0][1], promptId="t1"),
        claude_code_row(2, 1, "assistant", text(TALK[1][1])),
    ]

    result = engine.import_(
        saved_lines(tmp_path / "a.jsonl", ROLLOUTS["items"] if client == "codex" else transcript)
    )

    assert (result.recorded, result.duplicates) == (0, 2) and said(engine) == TALK


@pytest.mark.parametrize("is_zipped", [False, True])
def test_lossless_claw_keeps_each_chats_audience(engine, tmp_path, is_zipped):
    bob = {"senderId": "8", "senderName": "Bob"}
    own = [
        ("system", "Be brief", None),
        ("user", "I live in York.", None),
        ("tool", "output", None),
        ("assistant", "", None),
    ]
    database = lossless_claw(
        tmp_path / "lcm.db",
        [
            ("s1", "agent:main:main", "manual-reset", own),
            ("s2", GROUP, None, [("user", "I live in Leeds.", bob)]),
            ("s3", None, None, [("user", "I live in Hull.", bob)]),
            ("s4", "agent:main:main", "session-deleted", [("user", "I live in Bath.", None)]),
        ],
    )

    engine.import_(zipped(tmp_path / "a.zip", {"lcm.db": database.read_bytes()}) if is_zipped else database)

    assert said(engine) == [
        ("owner", "I live in York."),
        ("person", "I live in Leeds."),
        ("person", "I live in Hull."),
    ]
    assert found(engine, "live") == ["I live in York."]


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_lossless_claw_adds_nothing_that_openclaws_own_history_gave(engine, tmp_path, clock, is_forgotten):
    clock.set("2024-05-01T09:59:57Z")
    turn(engine, "I live in York.", "A fine city.")
    if is_forgotten:
        engine.forget("m1", yes=True)
    talk = [
        ("user", "I live in York.", None),
        ("assistant", "A fine city.", None),
        ("user", "Buy milk", None),
    ]

    result = engine.import_(lossless_claw(tmp_path / "lcm.db", [("s1", None, None, talk)], is_old=True))

    assert result.recorded == (0 if is_forgotten else 1)
