import json

import pytest

from engine.chats.compaction.trimming import TOOL_LIMITS
from engine.errors import NotFound
from engine.store.models import TrimmedResult
from engine.text.tokens import estimate_tokens
from tests.sessions.long_chat import LongChat
from tests.support import GROUP, found, stored_bytes

LOG = "\n".join(f"line {number}: {'wombat' if number == 4000 else 'nothing'} seen" for number in range(8000))


def whole(engine, ref):
    return "".join(engine.expand(ref, page=page + 1).text for page in range(engine.expand(ref).pages))


def test_a_small_result_is_left_alone(engine):
    result = engine.trim("read", ["short"])
    assert (result.texts, result.trimmed) == (["short"], False)


@pytest.mark.parametrize(
    "text", [LOG, "日志没有异常。" * 9000, "x" * 90_000], ids=["lines", "chinese", "one word"]
)
def test_both_ends_are_shown_within_the_tools_limits_and_the_whole_is_kept(engine, text):
    result = engine.trim("read", [text], tool_call_id="c1")
    [shown] = result.texts
    head, marker, tail = shown.split("\n\n[moon: ")[0], *shown.split("[moon: ")[1].split("]\n\n")
    assert TOOL_LIMITS["read"].tokens * 0.9 < estimate_tokens(shown) <= TOOL_LIMITS["read"].tokens
    assert text.startswith(head) and text.endswith(tail)
    assert len(head) / (len(head) + len(tail)) == pytest.approx(0.62, abs=0.01)
    assert marker.startswith(f"{len(text) - len(head) - len(tail):,} of")
    assert f"expand {result.ref}" in marker
    assert whole(engine, result.ref) == text


def test_each_block_has_its_own_limit(engine):
    result = engine.trim("exec", ["short", LOG], max_chars=1000)
    assert result.texts[0] == "short"
    assert len(result.texts[1]) <= 1000


def test_json_from_a_reading_tool_becomes_an_outline(engine):
    [shown] = engine.trim("web_fetch", [json.dumps([{"id": number} for number in range(9000)])]).texts
    heading, *items = shown.split("\n")
    assert "array of 9,000 items" in heading
    assert items == [json.dumps({"id": number}) for number in range(20)]


def test_once_recorded_the_whole_is_in_the_message_alone_and_searchable(engine, clock):
    result = engine.trim("exec", [LOG], tool_call_id="c1")
    assert "wombat" not in result.texts[0]
    call = {"type": "toolCall", "id": "c1", "name": "exec", "arguments": {}}
    LongChat(engine, clock).add(
        ("user", "Check the log.", {}),
        ("assistant", [call], {}),
        ("toolResult", result.texts[0], {"toolCallId": "c1", "toolName": "exec"}),
    )
    assert whole(engine, result.ref) == whole(engine, "m3") == LOG
    assert "line 4000: wombat seen" in found(engine, "wombat")[0]
    with engine.store.reading():
        assert TrimmedResult.get().text is None


def test_the_whole_is_for_its_own_audience(engine):
    ref = engine.trim("exec", [LOG]).ref
    with pytest.raises(NotFound):
        engine.expand(ref, session_key=GROUP)


def test_no_credential_and_nothing_incognito_is_kept(engine, home):
    key = "ghp_" + "a1B2" * 9
    engine.trim("exec", [f"{LOG}\ntoken {key}"])
    incognito = engine.as_caller(session_key="agent:main:dashboard:incognito-1")
    result = incognito.trim("exec", [f"{LOG} platypus"])
    assert result.trimmed and "expand" not in result.texts[0]
    stored = stored_bytes(home)
    assert b"wombat" in stored and key.encode() not in stored and b"platypus" not in stored
