"""The request each service expects."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from engine.errors import ProviderError
from engine.models.llm import replies
from engine.models.llm.codex_auth import CodexAuth
from engine.models.llm.model import Deadline, Prompt
from engine.models.llm.transport import post

OPENAI_MODEL = re.compile(r"(?:gpt-|o)[0-9]")  # not gpt-oss, which other servers run
THINKING_DEEPSEEKS = ("deepseek-flash", "deepseek-v4")  # they think at high effort unless told not to


@dataclass(frozen=True)
class Account:
    model: str
    base_url: str
    key: str = field(repr=False)


def connect(
    provider: str, model: str, env: Mapping[str, str], home: Path
) -> Callable[[Prompt, Deadline], str]:
    if provider == "openai-codex":
        base_url = _first(env, "OPENAI_CODEX_BASE_URL") or "https://chatgpt.com/backend-api"
        return partial(_ask_codex, model, base_url.rstrip("/"), CodexAuth(env, home))

    ask, prefixes, default_url = SERVICES[provider]
    is_deepseek = provider == "openai-compatible" and model.startswith("deepseek")
    key_variables = [f"{prefix}_API_KEY" for prefix in prefixes + ["DEEPSEEK"] * is_deepseek]
    key = _first(env, *key_variables, "AI_API_KEY")
    base_url = _first(env, f"{prefixes[0]}_BASE_URL", *["GOOGLE_GEMINI_BASE_URL"] * (provider == "gemini"))
    if not key and not base_url:  # a server of one's own may need no key
        raise ProviderError(f"{provider} needs a key: set {' or '.join(key_variables)}")
    if not base_url and provider == "openai-compatible" and not is_deepseek:
        raise ProviderError(f"set AI_BASE_URL to the server of {model!r}")
    return partial(ask, Account(model, (base_url or default_url).rstrip("/"), key))


def _first(env: Mapping[str, str], *names: str) -> str:
    values = (env.get(name, "").strip() for name in names)
    return next(filter(None, values), "")


def _ask_anthropic(account: Account, prompt: Prompt, deadline: Deadline) -> str:
    body = {
        "model": account.model,
        "system": prompt.system,
        "messages": [{"role": "user", "content": prompt.text}],
        "max_tokens": prompt.output_limit,
    }
    url = account.base_url.removesuffix("/v1") + "/v1/messages"
    headers = {"x-api-key": account.key, "anthropic-version": "2023-06-01"}
    return post(url, replies.read_anthropic, deadline, json=body, headers=headers)


def _ask_gemini(account: Account, prompt: Prompt, deadline: Deadline) -> str:
    body = {
        "systemInstruction": {"parts": [{"text": prompt.system}]},
        "contents": [{"role": "user", "parts": [{"text": prompt.text}]}],
        "generationConfig": {"maxOutputTokens": prompt.output_limit},
    }
    model = quote(account.model.removeprefix("models/"), safe="")
    url = account.base_url.removesuffix("/v1beta") + f"/v1beta/models/{model}:generateContent"
    return post(url, replies.read_gemini, deadline, json=body, headers={"x-goog-api-key": account.key})


def _ask_chat_completions(account: Account, prompt: Prompt, deadline: Deadline) -> str:
    # OpenAI's reasoning models refuse the older name, and many other servers know no other.
    limit_name = "max_completion_tokens" if OPENAI_MODEL.match(account.model) else "max_tokens"
    body = {
        "model": account.model,
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.text}],
        limit_name: prompt.output_limit,
    }
    if account.model.startswith(THINKING_DEEPSEEKS):
        body["thinking"] = {"type": "disabled"}
    url = _versioned(account.base_url) + "/chat/completions"
    read = partial(replies.read_chat_completion, prompt)
    return post(url, read, deadline, json=body, headers=_bearer(account.key))


def _ask_responses(account: Account, prompt: Prompt, deadline: Deadline) -> str:
    body = _responses_body(account.model, prompt) | {"max_output_tokens": prompt.output_limit}
    url, headers = _versioned(account.base_url) + "/responses", _bearer(account.key)
    return post(url, lambda reply: replies.response_text(reply.json()), deadline, json=body, headers=headers)


def _ask_codex(model: str, base_url: str, auth: CodexAuth, prompt: Prompt, deadline: Deadline) -> str:
    """The Responses API again, but it must stream and takes no output limit."""
    tokens = auth.current(deadline)
    headers = _bearer(tokens.access_token) | {"accept": "text/event-stream"}
    if tokens.account_id:
        headers["chatgpt-account-id"] = tokens.account_id
    body = _responses_body(model, prompt) | {"stream": True}
    url = base_url.removesuffix("/codex") + "/codex/responses"
    return post(url, replies.read_response_stream, deadline, json=body, headers=headers)


def _responses_body(model: str, prompt: Prompt) -> dict[str, Any]:
    return {
        "model": model,
        "instructions": prompt.system,
        "input": [{"role": "user", "content": [{"type": "input_text", "text": prompt.text}]}],
        "store": False,
    }


def _versioned(base_url: str) -> str:
    """A bare host means its /v1. A URL with a path is taken as it stands."""
    has_path = "/" in base_url.partition("://")[2]
    return base_url if has_path else f"{base_url}/v1"


def _bearer(key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if key else {}


# How each is asked, the starts of its variables' names, and its own address.
SERVICES = {
    "anthropic": (_ask_anthropic, ["ANTHROPIC"], "https://api.anthropic.com"),
    "gemini": (_ask_gemini, ["GEMINI", "GOOGLE"], "https://generativelanguage.googleapis.com"),
    "openai": (_ask_responses, ["OPENAI"], "https://api.openai.com"),
    "openai-compatible": (_ask_chat_completions, ["AI"], "https://api.deepseek.com"),
}
