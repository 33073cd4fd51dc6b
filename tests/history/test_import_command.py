"""What holds for any import: a second run, a dry run, an interruption, bad input, and forgetting."""

import io
import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError, NotFound, TooLarge
from engine.imports import importing
from engine.imports.json_files import listed_objects
from tests.history.exports import (
    chatgpt,
    claude_code_row,
    claude_message,
    codex_item,
    codex_row,
    lossless_claw,
    said,
    saved,
    saved_lines,
    zipped,
)
from tests.support import message, report
from tests.trust.helpers import holds, texts, turn

CHATS = [chatgpt(f"c{number}", f"Parcel zq{number}x came.", "Good.") for number in range(3)]


@pytest.fixture
def export(tmp_path):
    return saved(tmp_path / "conversations.json", CHATS)


def test_a_dry_run_says_what_it_found_and_a_second_run_adds_only_what_is_new(engine, export):
    dry = report("import", export, "--dry-run")["data"]
    assert (dry["recorded"], dry["conversations"], dry["ref"]) == (6, {"ChatGPT": 3}, None) and said(
        engine
    ) == []

    assert [engine.import_(export).recorded for _ in range(2)] == [6, 0]

    saved(export, [*CHATS[1:], chatgpt("c0", "Parcel zq0x came.", "Good.", "It was damaged.")])
    again = engine.import_(export)
    assert (again.recorded, again.duplicates, again.ref) == (1, 6, "i2")


def test_an_interrupted_import_goes_on_as_the_same_one(engine, export, monkeypatch):
    def take_one(run, format, chat, take=importing._ImportRun.take):
        if run.found:
            raise KeyboardInterrupt
        take(run, format, chat)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(importing._ImportRun, "take", take_one)
        engine.import_(export)

    result = engine.import_(export)

    assert (result.recorded, result.ref) == (4, "i1") and engine.forget("i1").messages == 6


def test_one_import_is_forgotten_as_a_whole_and_stays_so(engine, export, home, tmp_path):
    turn(engine, "Parcel zq9x came.", "Good.")
    ref = engine.import_(export).ref
    engine.import_(saved(tmp_path / "other.json", [chatgpt("c7", "Buy milk")]))

    engine.forget(ref, plan=engine.forget(ref).token, yes=True)
    engine.import_(saved(export, [chatgpt("c0", "Parcel zq0x came.", "Good.", "A later word")]))

    assert texts(engine) == ["Parcel zq9x came.", "Good.", "Buy milk", "A later word"] and not holds(
        home, "zq0x"
    )
    with pytest.raises(NotFound, match="no import i9"):
        engine.forget("i9")


def test_what_is_damaged_is_named_and_the_rest_comes_in(engine, export):
    export.write_text(json.dumps([CHATS[0], {"mapping": {"a": {"message": {}}}}, CHATS[1], CHATS[2]])[:-40])

    result = engine.import_(export)

    assert result.recorded == 4 and len(result.issues) == 2
    assert "conversation 2" in result.issues[0] and "cut short" in result.issues[1]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"mapping": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "the limit is 100"),
        (b'{"mapping": {}, "title": "caf\xe9"}', "not UTF-8"),
        (b'{"mapping": {,}}', "not JSON"),
        (b'{"title": "Holiday", "mapping": 7}', "Holiday"),
        (b'{"mapping": {"a": {"message": {"author": {"role": "user"}, "create_time": []}}}, "id": 1}', "str"),
    ],
    ids=["deep", "bytes", "syntax", "named", "type"],
)
def test_one_unreadable_conversation_never_stops_the_rest(engine, export, bad, cause):
    export.write_bytes(b"[" + bad + b"," + json.dumps(CHATS).encode()[1:])
    result = engine.import_(export)
    [issue] = result.issues
    assert result.recorded == 6 and "conversation 1" in issue and cause in issue


@given(st.lists(st.dictionaries(st.text('a"\\[{}]'), st.lists(st.text('é"\\[{}]')))), st.integers(1, 9))
def test_a_list_reads_the_same_wherever_its_chunks_end(items, size):
    with patch("engine.imports.json_files._CHUNK_BYTES", size):
        found = listed_objects(io.BytesIO(json.dumps({"a[": items}).encode()), lambda _: None)
        assert [element.parse() for element in found] == items


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"Dear diary\n", "holds no chats"),
        (b"", "holds no chats"),
        (b'[{"name": "a recipe"}]', "holds no chats"),
        (b'{"data_files": [{"url": "x"}]}', "only lists the parts"),
        (b'{"type": "session", "id": "s1"}\n', "engine record"),
        ("[]".encode("utf-16"), "UTF-16"),
        (b"PK\x03\x04 and then nothing", "cannot read"),
    ],
)
def test_a_file_that_it_does_not_know_is_refused_by_name(engine, tmp_path, content, cause):
    (file := tmp_path / "mystery.json").write_bytes(content)

    with pytest.raises(InputError, match=cause) as refusal:
        engine.import_(file)

    assert "mystery.json" in str(refusal.value)


def test_an_archive_or_a_conversation_past_its_limit_is_refused(engine, tmp_path, monkeypatch):
    archive = zipped(tmp_path / "a.zip", {"conversations.json": [chatgpt("c9", "x" * 300_000), *CHATS]})

    monkeypatch.setattr("engine.common.limits.JSON_LINE_BYTES", 100_000)
    result = engine.import_(archive)
    assert "conversation 1: it is too large" in result.issues[0] and result.recorded == 6
    monkeypatch.setattr("engine.common.limits.IMPORT_BYTES", 100_000)
    with pytest.raises(TooLarge, match="the limit is 100,000"):
        engine.import_(archive)


def test_record_points_to_import_for_what_it_cannot_read(engine, tmp_path):
    for file in (
        zipped(tmp_path / "a.zip", {"conversations.json": CHATS}),
        lossless_claw(tmp_path / "lcm.db", []),
        saved_lines(
            tmp_path / "a.jsonl", [codex_row("session_meta", id="x"), codex_item("t", "UserMessage", "Hi")]
        ),
    ):
        with pytest.raises(InputError, match="engine import"):
            engine.record(file)


def test_record_reads_carriage_returns_and_names_a_lone_line_that_is_not_json(engine, tmp_path):
    file = tmp_path / "s1.jsonl"
    file.write_text(
        "".join(json.dumps(message("user", text, 1)) + "\r" for text in ("One", "Two")), newline=""
    )
    assert [engine.record(file).recorded for _ in range(2)] == [2, 0]

    file.write_text("Dear diary")
    assert "not JSON" in engine.record(file).issues[0]


def test_an_unknown_role_is_reported_in_every_format_and_the_rest_comes_in(engine, tmp_path):
    folder, tree = tmp_path / "all", chatgpt("c1", "One", "Aside", "Prompt of the system")
    for id, role in [("c1-2", "critic"), ("c1-3", "system")]:
        tree["mapping"][id]["message"]["author"]["role"] = role
    linear = [claude_message("1", "human", "Two", 1), claude_message("2", "narrator", "Aside", 2)]
    saved(folder / "conversations.json", [tree, {"uuid": "c2", "chat_messages": linear}])
    rows = [claude_code_row(1, None, "user", "Three"), claude_code_row(2, 1, "teammate", "Aside")]
    saved_lines(folder / "a.jsonl", rows)
    items = [
        codex_row("response_item", type="message", role=role, content="Aside")
        for role in ("judge", "developer")
    ]
    saved_lines(
        folder / "b.jsonl",
        [codex_row("session_meta", id="x"), codex_item("t", "UserMessage", "Four"), *items],
    )
    lossless_claw(folder / "lcm.db", [("s", None, None, [("user", "Five", None), ("critic", "Aside", None)])])

    result = engine.import_(folder)
    assert result.unknown_roles == {"critic": 2, "narrator": 1, "teammate": 1, "judge": 1}
    assert "Left out 1 message of the unknown role 'judge'" in result.details
    assert {text for _, text in said(engine)} == {"One", "Two", "Three", "Four", "Five"}


def test_a_conversation_with_no_readable_text_is_counted(engine, tmp_path):
    unread = claude_message("1", "human", "Hello", 1, content=[{"type": "prose", "text": "Hello"}])
    file = saved(tmp_path / "conversations.json", [{"uuid": "c", "chat_messages": [unread]}])
    assert engine.import_(file).left_out == {"no text to read": 1}


def test_a_transcript_whose_first_line_is_damaged_is_still_read(engine, tmp_path):
    file = saved_lines(tmp_path / "sessions" / "a.jsonl", [claude_code_row(1, None, "user", "Use pnpm")])
    file.write_text('of a row"}\n' + file.read_text())
    result = engine.import_(file.parent)
    assert result.recorded == 1 and "line 1 is not JSON" in result.issues[0]
