import json
import threading
import time
from types import SimpleNamespace

import pytest

from engine.errors import ProviderError
from engine.models.llm import Model, Prompt, choose_model, transport
from tests.providers.service import Reply, Service, chat_reply

PROMPT = Prompt("Be brief.", "Say hello.", 100)
KEY = "made-up-key"
URL_VARIABLES = {
    "anthropic": "ANTHROPIC_BASE_URL",
    "gemini": "GEMINI_BASE_URL",
    "openai": "OPENAI_BASE_URL",
    "openai-codex": "OPENAI_CODEX_BASE_URL",
    "openai-compatible": "AI_BASE_URL",
}


def anthropic(text, stop_reason="end_turn"):
    blocks = [{"type": "thinking", "thinking": "hmm"}, {"type": "text", "text": text}]
    return Reply({"content": blocks, "stop_reason": stop_reason})


def gemini(text, reason="STOP"):
    parts = [{"text": "hmm", "thought": True}, {"text": text}]
    return Reply({"candidates": [{"content": {"parts": parts}, "finishReason": reason}]})


def openai(part, status="completed"):
    return Reply(
        {"status": status, "output": [{"type": "reasoning"}, {"type": "message", "content": [part]}]}
    )


def output(text):
    return {"type": "output_text", "text": text}


def stream(*events):
    return Reply(": ping\r\n\r\n" + "".join(f"event: x\r\ndata: {json.dumps(e)}\r\n\r\n" for e in events))


def delta(text):
    return {"type": "response.output_text.delta", "delta": text}


COMPLETED = {"type": "response.completed", "response": {"status": "completed", "output": []}}


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.setattr(transport, "PAUSES", (0, 0))

    def ask(provider, service, timeout=20, model="m1", prompt=PROMPT, **variables):
        env = {
            "MOON_CLEANSE_MODEL": f"{provider}:{model}",
            URL_VARIABLES[provider]: service.url,
            "AI_API_KEY": KEY,
            "OPENAI_OAUTH_TOKEN": KEY,
        }
        return choose_model("CLEANSE", env | variables, tmp_path).complete(prompt, timeout)

    return ask


RESPONSES_BODY = {
    "model": "m1",
    "instructions": "Be brief.",
    "input": [{"role": "user", "content": [{"type": "input_text", "text": "Say hello."}]}],
    "store": False,
}
USER = {"role": "user", "content": "Say hello."}
BEARER = {"authorization": f"Bearer {KEY}"}
EXCHANGES = {
    "anthropic": (
        "/v1/messages",
        {"x-api-key": KEY, "anthropic-version": "2023-06-01"},
        {"model": "m1", "system": "Be brief.", "messages": [USER], "max_tokens": 4196},
        anthropic("Hello"),
    ),
    "gemini": (
        "/v1beta/models/m1:generateContent",
        {"x-goog-api-key": KEY},
        {
            "systemInstruction": {"parts": [{"text": "Be brief."}]},
            "contents": [{"role": "user", "parts": [{"text": "Say hello."}]}],
            "generationConfig": {"maxOutputTokens": 4196},
        },
        gemini("Hello"),
    ),
    "openai": (
        "/v1/responses",
        BEARER,
        RESPONSES_BODY | {"max_output_tokens": 4196},
        openai(output("Hello")),
    ),
    "openai-codex": (
        "/codex/responses",
        BEARER,
        RESPONSES_BODY | {"stream": True},
        stream(delta("Hel"), delta("lo"), COMPLETED),
    ),
    "openai-compatible": (
        "/v1/chat/completions",
        BEARER,
        {"model": "m1", "messages": [{"role": "system", "content": "Be brief."}, USER], "max_tokens": 4196},
        chat_reply("<think>hmm</think>\nHello"),
    ),
}


@pytest.mark.parametrize("provider", EXCHANGES)
def test_each_service_gets_its_own_shape_of_request(ask, provider):
    path, headers, body, reply = EXCHANGES[provider]
    with Service(reply) as service:
        assert ask(provider, service) == "Hello"
    [request] = service.requests
    assert (request.path, request.json) == (path, body)
    assert headers.items() <= request.headers.items()


@pytest.mark.parametrize(
    ("provider", "reply", "cause"),
    [
        ("anthropic", anthropic("Hel", "max_tokens"), "cut off"),
        ("anthropic", anthropic("No", "refusal"), "refused"),
        ("anthropic", anthropic(" "), "empty"),
        ("gemini", gemini("Hel", "MAX_TOKENS"), "cut off"),
        ("gemini", gemini("", "SAFETY"), "refused"),
        ("gemini", Reply({"promptFeedback": {"blockReason": "OTHER"}}), "refused"),
        ("gemini", Reply({"candidates": [{"finishReason": "STOP"}]}), "empty"),
        ("openai", openai(output("Hel"), "incomplete"), "cut off"),
        ("openai", openai({"type": "refusal", "refusal": "No"}), "refused"),
        ("openai", openai(output(""), "failed"), "failure"),
        ("openai-codex", stream(delta("Hel")), "cut off"),
        ("openai-codex", stream(delta("Hel"), {"type": "response.incomplete"}), "cut off"),
        ("openai-codex", stream({"type": "response.refusal.delta", "delta": "No"}, COMPLETED), "refused"),
        ("openai-codex", stream(delta("Hel"), {"type": "error", "message": "x"}), "failure"),
        ("openai-codex", stream(COMPLETED), "empty"),
        ("openai-compatible", chat_reply("Hel", "length"), "cut off"),
        ("openai-compatible", chat_reply(None, "content_filter"), "refused"),
        ("openai-compatible", chat_reply("Hel", "insufficient_system_resource"), "failure"),
        ("openai-compatible", chat_reply("Hel", "error"), "failure"),
        ("openai-compatible", chat_reply(None), "empty"),
        ("openai-compatible", Reply("<html>a captive portal</html>"), "unexpected shape"),
    ],
)
def test_half_an_answer_is_an_error(ask, provider, reply, cause):
    with Service(reply) as service, pytest.raises(ProviderError, match=cause):
        ask(provider, service)


def test_an_error_gives_status_and_request_id_but_no_body_or_key(ask):
    refusal = Reply({"error": f"bad key {KEY}"}, 401, {"request-id": "req_7"})
    with Service(refusal) as service, pytest.raises(ProviderError) as caught:
        ask("anthropic", service)
    assert str(caught.value) == "anthropic:m1: the request failed (HTTP 401, request id req_7)"
    assert len(service.requests) == 1


@pytest.mark.parametrize(
    ("refusal", "pause"),
    [
        (Reply(status=429, headers={"Retry-After": "2"}), 2),
        (Reply(status=429, headers={"Retry-After": "Mon, 01 Jan 2001 00:00:00 GMT"}), 0),
        (Reply(status=429, headers={"Retry-After": "soon"}), 0),
        (Reply(status=429, headers={"Retry-After": "2", "retry-after-ms": "1250"}), 1.25),
        (Reply({"error": {"details": [{"retryDelay": "7s"}]}}, 429), 7),
        (Reply(status=400, headers={"x-should-retry": "true"}), 0),
        (Reply(drops=True), 0),
    ],
)
def test_a_passing_failure_is_waited_out(ask, monkeypatch, refusal, pause):
    pauses = []
    # Not `time.sleep` itself, which other threads call too.
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=pauses.append, time=time.time))
    with Service(refusal, chat_reply("Hello")) as service:
        assert ask("openai-compatible", service) == "Hello"
    assert pauses == [pause]


@pytest.mark.parametrize(
    "refusal",
    [Reply({"error": {"code": "insufficient_quota"}}, 429), Reply("", 503, {"x-should-retry": "false"})],
)
def test_a_lasting_failure_is_not_tried_again(ask, refusal):
    with Service(refusal) as service, pytest.raises(ProviderError, match="the request failed"):
        ask("openai", service)
    assert len(service.requests) == 1


def test_a_wait_past_the_deadline_is_not_begun(ask):
    limited = Reply(status=429, headers={"Retry-After": "3600"})
    with Service(limited) as service, pytest.raises(ProviderError, match="HTTP 429"):
        ask("openai", service)
    assert len(service.requests) == 1


def test_a_server_error_is_tried_three_times(ask):
    with Service(Reply(status=503)) as service, pytest.raises(ProviderError, match="HTTP 503"):
        ask("gemini", service)
    assert len(service.requests) == 3


def test_a_silent_server_times_out(ask):
    with Service(Reply(hangs=True)) as service, pytest.raises(ProviderError, match="timed out"):
        ask("openai-codex", service, timeout=0.3)


def test_the_deadline_holds_even_if_the_call_ignores_it():
    release = threading.Event()
    with pytest.raises(ProviderError, match="timed out"):
        Model("stuck", lambda prompt, deadline: release.wait()).complete(PROMPT, 0.05)
    release.set()


COMMENTARY = {"type": "message", "phase": "commentary", "content": [output("I will look at [1, 2].")]}
FINAL = {"type": "message", "phase": "final_answer", "content": [output("[7]")]}


def added(item):
    return {"type": "response.output_item.added", "item": item}


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("openai", Reply({"output": [COMMENTARY, FINAL]})),
        ("openai-codex", stream(added(COMMENTARY), delta("[1, 2]"), added(FINAL), delta("[7]"), COMPLETED)),
        ("openai-compatible", chat_reply([{"type": "thinking"}, {"type": "text", "text": "[7]"}], None)),
    ],
)
def test_only_the_answer_is_taken_from_a_reply_in_parts(ask, provider, reply):
    with Service(reply) as service:
        assert ask(provider, service) == "[7]"


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("o4-mini", {"max_completion_tokens": 4196}),
        ("gpt-oss:20b", {"max_tokens": 4196}),
        ("deepseek-flash", {"max_tokens": 4196, "thinking": {"type": "disabled"}}),
    ],
)
def test_a_compatible_server_gets_the_options_that_its_model_takes(ask, model, expected):
    with Service(chat_reply("Hello")) as service:
        ask("openai-compatible", service, model=model)
    assert {k: v for k, v in service.requests[0].json.items() if k not in ("model", "messages")} == expected


def test_an_answer_to_part_of_the_prompt_is_an_error(ask):
    long = Prompt("Summarise.", "The pump was checked again today. " * 2000, 100)
    replies = [chat_reply("Pumps", usage={"prompt_tokens": tokens}) for tokens in (14_000, 4096)]
    with Service(*replies) as service:
        assert ask("openai-compatible", service, prompt=long) == "Pumps"
        with pytest.raises(ProviderError, match="read only 4096 of about"):
            ask("openai-compatible", service, prompt=long)


def test_a_vendors_own_key_goes_only_to_its_models(ask):
    keys = {"AI_API_KEY": "", "DEEPSEEK_API_KEY": "deep", "GOOGLE_API_KEY": "goo"}
    with Service(chat_reply("Hello"), chat_reply("Hello"), gemini("Hello")) as service:
        ask("openai-compatible", service, model="deepseek-flash", **keys)
        ask("openai-compatible", service, model="llama3", **keys)
        ask("gemini", service, **keys)
    deepseek, llama, google = (request.headers for request in service.requests)
    assert (deepseek["authorization"], google["x-goog-api-key"]) == ("Bearer deep", "goo")
    assert "authorization" not in llama
