import base64
import json
import random

import pytest

from engine.errors import InputError
from tests.support import GROUP, GUEST, OWNER, chat, found, message, stored_bytes

AT = 1_772_000_000_000
TURN = [
    message("user", "Where is the spare key?", AT, idempotencyKey="k1:user", __openclaw=OWNER),
    message(
        "assistant",
        [{"type": "toolCall", "id": "c1", "name": "read", "arguments": {"path": "keys.txt"}}],
        AT + 1,
    ),
    message(
        "toolResult",
        [{"type": "text", "text": "Under the doormat."}],
        AT + 2,
        toolCallId="c1",
        toolName="read",
    ),
    message("assistant", [{"type": "text", "text": "It is by the café entrance."}], AT + 3),
]


def lines(*messages):
    return [json.dumps({"type": "message", "message": m}, ensure_ascii=False) for m in messages]


@pytest.fixture
def transcript(tmp_path):
    path = tmp_path / "my chat.jsonl"
    header = json.dumps({"type": "session", "version": 4, "id": "s1"})
    path.write_text("\n".join([header, *lines(*TURN)]) + "\n", encoding="utf-8")
    return path


def append(path, text):
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def test_a_turn_is_stored_once_by_either_route(engine, transcript):
    assert engine.record(messages=TURN, session_id="s1").recorded == 4
    assert engine.record(messages=TURN, session_id="s1").recorded == 0
    assert engine.record(transcript).recorded == 0


def test_a_real_repeat_is_stored_twice(engine):
    assert engine.record(messages=[message("user", "ok", AT), message("user", "ok", AT + 5)]).recorded == 2


def test_tool_calls_and_results_can_be_searched_but_are_never_injected(engine, transcript):
    engine.record(transcript)
    assert found(engine, "doormat") == ["Under the doormat."]
    assert found(engine, "keys.txt")[0] == '{"path": "keys.txt"}'
    assert engine.assemble("What did I put under my doormat?", session_id="new").packet == ""


def test_a_second_read_parses_only_the_new_lines(engine, transcript):
    engine.record(transcript)
    append(transcript, lines(message("user", "And the bike key?", AT + 9))[0] + "\n")
    result = engine.record(transcript)
    assert (result.recorded, result.duplicates) == (1, 0)


def test_a_rewritten_transcript_is_read_from_the_start(engine, transcript):
    engine.record(transcript)
    others = [message("user", f"rewritten line {n} " * 20, AT + 50 + n) for n in range(5)]
    transcript.write_text("\n".join(lines(*others)) + "\n")
    assert engine.record(transcript, session_id="s1").recorded == 5


def test_a_half_written_last_line_is_picked_up_next_time(engine, transcript):
    [line] = lines(message("user", "The gate code is 4471.", AT + 9))
    append(transcript, line[:30])
    first = engine.record(transcript)
    append(transcript, line[30:] + "\n")
    assert (first.ok, first.recorded, engine.record(transcript).recorded) == (True, 4, 1)


@pytest.mark.parametrize(
    "bad",
    ["{oops", "[1]", '{"type": "message"}', '{"role": "user", "content": 7}', "[" * 100_000,
     '{"role": "user", "content": "x", "timestamp": "4/3/2026"}'],
    ids=lambda bad: bad[:20],
)  # fmt: skip
def test_a_malformed_line_is_reported_by_number_and_the_rest_is_kept(engine, transcript, bad):
    append(transcript, f"{bad}\n{lines(message('user', 'after it', AT + 9))[0]}\n")
    result = engine.record(transcript)
    assert result.recorded == 5
    assert [issue.partition(":")[0] for issue in result.issues] == ["line 6"]


def test_a_file_as_windows_saves_it_gives_the_same_messages(engine, transcript):
    engine.record(transcript)
    untidy = transcript.with_name("untidy.jsonl")
    untidy.write_text(
        "\r\n\r\n".join(f" {line} " for line in transcript.read_text("utf-8").splitlines()), "utf-8-sig"
    )
    result = engine.record(untidy)
    assert (result.ok, result.recorded, result.duplicates) == (True, 0, 4)


def test_utf_16_is_refused_by_name(engine, transcript):
    transcript.write_text(transcript.read_text("utf-8"), "utf-16")
    with pytest.raises(InputError, match="UTF-16"):
        engine.record(transcript)


def test_nothing_is_cut_short(engine):
    text = "".join(f"Sentence number {n} of a long story. " for n in range(3000)) + "The heron closed it."
    chat(engine, text)
    assert engine.sql("SELECT text FROM messages").rows == [(text,)]
    assert found(engine, "heron")[0].endswith("The heron closed it.")


def test_a_nul_or_half_an_emoji_does_not_hide_the_rest(engine):
    engine.record(messages=[message("user", "before \0 and \ud83d then the heron", AT)])
    assert found(engine, "heron") == ["before \ufffd and \ufffd then the heron"]


def test_incognito_is_never_stored(engine, home):
    key = "agent:main:dashboard:incognito-1"
    chat(engine, "The surprise party is at Marlowe's.", key=key)
    engine.assemble("Where is the surprise party?", session_key=key)
    engine.close()
    assert b"surprise" not in stored_bytes(home)


def test_a_channel_that_is_only_named_incognito_is_recorded(engine):
    key = "agent:main:slack:channel:incognito-mode-launch"
    chat(engine, "The launch is at Marlowe's.", key=key)
    assert found(engine.as_caller(session_key=key), "launch") == ["The launch is at Marlowe's."]


@pytest.mark.parametrize(
    ("tool", "is_indexed"),
    [("process_invoice", True), ("memory_usage", True), ("process", False), ("moon__memory_get", False)],
)
def test_only_polling_and_memory_tools_stay_out_of_the_index(engine, tool, is_indexed):
    engine.record(messages=[message("toolResult", "Invoice from Heron Ltd", AT, toolName=tool)])
    assert bool(found(engine, "heron")) is is_indexed


def test_heartbeats_silence_and_base64_stay_out_of_the_index(engine):
    engine.record(
        messages=[message("user", "poll", AT), message("assistant", "All quiet.", AT + 1)], heartbeat=True
    )
    chat(engine, "[OpenClaw heartbeat poll]", "Checked the inbox.", "/compact keep names", "NO_REPLY")
    chat(engine, base64.b64encode(random.Random(0).randbytes(600)).decode())
    assert engine.sql("SELECT count(*) FROM messages").rows == [(7,)]
    assert engine.sql("SELECT text FROM passage_texts").rows == []


def test_a_reply_recorded_later_has_the_audience_of_its_own_turn(engine):
    engine.record(messages=[message("user", "private question", AT, __openclaw=OWNER)])
    engine.record(messages=[message("user", "a guest speaks", AT + 10, __openclaw=GUEST)])
    engine.record(messages=[message("assistant", "private answer", AT + 1)])
    assert engine.sql("SELECT audience FROM messages WHERE role = 'assistant'").rows == [("owner",)]


def test_a_known_session_keeps_its_key(engine):
    chat(engine, "hello all", key=GROUP, sender=GUEST, session="g")
    engine.record(messages=[message("user", "the heron is back", AT)], session_id="g")
    assert found(engine, "heron") == []
    assert found(engine, "heron", session_key=GROUP) == found(engine, "heron", all_chats=True) != []


def test_a_dry_run_counts_and_stores_nothing(engine, transcript):
    assert engine.record(transcript, dry_run=True).recorded == 4
    assert engine.record(transcript).recorded == 4


def test_project_names_the_collection_that_recall_takes(engine, transcript):
    chat(engine, "The shed key is lost.", session="other")
    projected = engine.project(transcript)
    assert (projected.collection, projected.passages) == ("history_hot_s1", 4)
    assert "The shed key is lost." not in found(engine, "key", name=projected.collection)
    assert "The shed key is lost." in found(engine, "key", name="history_lib")
