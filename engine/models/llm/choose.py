"""From the environment's variables to a model."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from engine.errors import ProviderError
from engine.models.llm.model import CUT_OFF, FAILED, Deadline, Model, Prompt

# A request to the plugin: method, parameters and a time-out in seconds give the result,
# or a ProviderError that is safe to log.
HostCall = Callable[[str, dict[str, Any], float], dict[str, Any]]

DEFAULT_MODELS = {
    "anthropic": "claude-haiku-4-5",
    "gemini": "gemini-3.1-flash-lite",
    "openai": "gpt-4.1-mini",
    "openai-codex": "gpt-6-luna",
    "openai-compatible": "deepseek-flash",
    "openclaw": "",  # whichever the agent uses
    "local": "",
}
ALIASES = {  # each is a pattern for another name of the provider, or for the names of its models
    "openai-codex": ".*codex",
    "anthropic": "claude",
    "gemini": "google|gemini|gemma",
    "openai": "gpt|o[134]",
    "openai-compatible": "deepseek",
}


def choose_model(
    role: str, env: Mapping[str, str], home: Path, host: HostCall | None = None, agent: str = ""
) -> Model | None:
    """The model that MOON_<role>_PROVIDER and MOON_<role>_MODEL name, else the agent's own, else None.

    A key alone selects nothing: a conversation goes only where someone has asked for it to go.
    """
    provider, model = _named(role, env)
    if provider == "local" or (not provider and host is None):
        return None
    if provider in ("", "openclaw"):
        if host is None:
            raise ProviderError("the openclaw provider works only when the plugin starts the engine")
        return Model(f"openclaw:{model or 'default'}", partial(_ask_host, host, agent, model))

    from engine.models.llm.services import connect  # loads httpx

    model = model or DEFAULT_MODELS[provider]
    return Model(f"{provider}:{model}", connect(provider, model, env, home))


def _named(role: str, env: Mapping[str, str]) -> tuple[str, str]:
    provider = _canonical(env.get(f"MOON_{role}_PROVIDER", ""))
    model = env.get(f"MOON_{role}_MODEL", "").strip()
    prefix, colon, rest = model.partition(":")
    if colon and _canonical(prefix) in DEFAULT_MODELS:  # not "llama3:8b"
        provider, model = provider or _canonical(prefix), rest.strip()
    if model and not provider:
        provider = _infer_provider(role, model)
    if provider and provider not in DEFAULT_MODELS:
        raise ProviderError(f"MOON_{role}_PROVIDER is {provider!r}; use one of {', '.join(DEFAULT_MODELS)}")
    return provider, model


def _canonical(name: str) -> str:
    name = name.strip().lower().replace("_", "-")
    return next((provider for provider, alias in ALIASES.items() if re.fullmatch(alias, name)), name)


def _infer_provider(role: str, model: str) -> str:
    for provider, alias in ALIASES.items():
        if re.match(alias, model.lower()):
            return provider
    raise ProviderError(f"cannot tell who serves {model!r}; set MOON_{role}_PROVIDER")


def _ask_host(host: HostCall, agent: str, model: str, prompt: Prompt, deadline: Deadline) -> str:
    params = {
        "agent": agent,
        "system": prompt.system,
        "prompt": prompt.text,
        "max_tokens": prompt.output_limit,
    }
    reply = host("complete", params | ({"model": model} if model else {}), deadline.remaining)
    # The host returns the text of a cut-off or failed reply without raising anything.
    if (reason := reply.get("stop_reason") or "stop") != "stop":
        raise ProviderError(CUT_OFF if reason == "length" else FAILED)
    return str(reply.get("text") or "")
