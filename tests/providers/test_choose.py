from pathlib import Path

import pytest

from engine.errors import ProviderError
from engine.models.llm import Prompt, choose_model

HOME = Path("unused")


def choose(provider="", model="", host=None, **env):
    env |= {"MOON_WISDOM_PROVIDER": provider, "MOON_WISDOM_MODEL": model}
    return choose_model("WISDOM", env, HOME, host, "kid")


@pytest.mark.parametrize(
    ("provider", "model", "name"),
    [
        (" Google ", "", "gemini:gemini-3.1-flash-lite"),
        ("deepseek", "", "openai-compatible:deepseek-flash"),
        ("codex", "", "openai-codex:gpt-6-luna"),
        ("codex", "gpt-5.4", "openai-codex:gpt-5.4"),
        ("", "claude:some-model", "anthropic:some-model"),
        ("", "gpt-4.1-mini", "openai:gpt-4.1-mini"),
        ("", "gpt-5.3-codex", "openai-codex:gpt-5.3-codex"),
        ("", "deepseek-chat", "openai-compatible:deepseek-chat"),
    ],
)
def test_providers_are_named_as_in_moon(provider, model, name):
    assert choose(provider, model, AI_API_KEY="made-up").name == name


def test_a_server_of_ones_own_needs_no_key_and_keeps_a_colon_in_the_model():
    model = choose("openai-compatible", "llama3:8b", AI_BASE_URL="http://127.0.0.1:1")
    assert model.name == "openai-compatible:llama3:8b"


def test_a_key_alone_sends_nothing_anywhere():
    assert choose(GEMINI_API_KEY="made-up") is None


@pytest.mark.parametrize(
    ("provider", "model", "env", "advice"),
    [
        ("acme", "", {}, "use one of"),
        ("", "mystery", {}, "set MOON_WISDOM_PROVIDER"),
        ("gemini", "", {}, "set GEMINI_API_KEY"),
        ("openai-compatible", "llama3", {"AI_API_KEY": "made-up"}, "set AI_BASE_URL"),
        ("openclaw", "", {}, "when the plugin starts"),
    ],
)
def test_a_mistake_in_the_variables_is_explained(provider, model, env, advice):
    with pytest.raises(ProviderError, match=advice):
        choose(provider, model, **env)


def test_the_hosts_model_is_the_default_and_local_declines_it():
    calls = []

    def host(method, params, timeout):
        calls.append((method, params))
        return {"text": "Hello"}

    assert choose(host=host).complete(Prompt("system", "text", 9), 20) == "Hello"
    assert calls == [("complete", {"agent": "kid", "system": "system", "prompt": "text", "max_tokens": 4105})]
    assert choose("local", host=host) is None


@pytest.mark.parametrize(
    ("reason", "cause"), [("length", "cut off"), ("error", "failure"), ("aborted", "failure")]
)
def test_half_an_answer_from_the_host_is_an_error(reason, cause):
    model = choose(host=lambda *_: {"text": "We must never", "stop_reason": reason})
    with pytest.raises(ProviderError, match=cause):
        model.complete(Prompt("system", "text", 9), 20)
