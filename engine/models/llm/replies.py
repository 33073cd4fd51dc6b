"""The text in each service's reply. A refused or cut-off answer is an error, never half a result."""

import json
from collections.abc import Iterator
from typing import Any

import httpx

from engine.errors import ProviderError
from engine.models.llm.model import CUT_OFF, FAILED, REFUSED, Prompt
from engine.text.tokens import estimate_tokens

LEAST_SHARE_READ = 0.6  # of our estimate, which a thrifty tokenizer can undercut by a third
FEWEST_TOKENS_KEPT = 1000  # no context is smaller, so a lower figure is a placeholder or a cache hit


def read_anthropic(response: httpx.Response) -> str:
    message = response.json()
    if message["stop_reason"] == "refusal":
        raise ProviderError(REFUSED)
    if message["stop_reason"] not in ("end_turn", "stop_sequence"):
        raise ProviderError(CUT_OFF)
    return "".join(block["text"] for block in message["content"] if block["type"] == "text")


def read_gemini(response: httpx.Response) -> str:
    reply = response.json()
    if reply.get("promptFeedback", {}).get("blockReason"):
        raise ProviderError(REFUSED)
    candidate = reply["candidates"][0]
    reason = candidate.get("finishReason", "STOP")
    if reason != "STOP":
        raise ProviderError(CUT_OFF if reason == "MAX_TOKENS" else REFUSED)
    parts = candidate.get("content", {}).get("parts", [])
    return "".join(part.get("text", "") for part in parts if not part.get("thought"))


def read_chat_completion(prompt: Prompt, response: httpx.Response) -> str:
    reply = response.json()
    choice = reply["choices"][0]
    reason = choice.get("finish_reason") or "stop"
    if choice["message"].get("refusal") or reason == "content_filter":
        raise ProviderError(REFUSED)
    if reason != "stop":
        raise ProviderError(CUT_OFF if reason == "length" else FAILED)
    _require_whole_prompt(prompt, (reply.get("usage") or {}).get("prompt_tokens") or 0)
    content: str | list[dict[str, str]] = choice["message"].get("content") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    return content.rpartition("</think>")[2]  # some servers leave the reasoning in front of the answer


def _require_whole_prompt(prompt: Prompt, tokens_read: int) -> None:
    """Ollama drops what does not fit its context, and only the usage that it reports shows that."""
    tokens_sent = estimate_tokens(prompt.system + prompt.text)
    if FEWEST_TOKENS_KEPT <= tokens_read < tokens_sent * LEAST_SHARE_READ:
        raise ProviderError(
            f"the server read only {tokens_read} of about {tokens_sent} tokens; raise its context length"
        )


def read_response_stream(response: httpx.Response) -> str:
    deltas: list[str] = []
    in_commentary = False
    for event in _events(response.text):
        match event.get("type"):
            case "response.output_item.added":
                in_commentary = _is_commentary(event["item"])
            case "response.output_text.delta" if not in_commentary:
                deltas.append(event["delta"])
            case "response.refusal.delta" | "response.refusal.done":
                raise ProviderError(REFUSED)
            case "error" | "response.failed":
                raise ProviderError(FAILED)
            case "response.completed" | "response.done":
                # With `store: false` the closing event may list no output.
                return response_text(event.get("response", {})) or "".join(deltas)
    raise ProviderError(CUT_OFF)


def response_text(reply: dict[str, Any]) -> str:
    status = reply.get("status", "completed")
    if status == "incomplete":
        filtered = (reply.get("incomplete_details") or {}).get("reason") == "content_filter"
        raise ProviderError(REFUSED if filtered else CUT_OFF)
    if status != "completed":
        raise ProviderError(FAILED)
    messages = [item for item in reply.get("output") or [] if item["type"] == "message"]
    parts = [part for message in messages if not _is_commentary(message) for part in message["content"]]
    if any(part["type"] == "refusal" for part in parts):
        raise ProviderError(REFUSED)
    return "".join(part["text"] for part in parts if part["type"] == "output_text")


def _is_commentary(item: dict[str, Any]) -> bool:
    """Whether this is a remark that the model made on the way to its answer."""
    return item.get("phase") == "commentary"


def _events(stream: str) -> Iterator[dict[str, Any]]:
    """The JSON data of each server-sent event."""
    for block in stream.replace("\r\n", "\n").split("\n\n"):
        lines = [line.removeprefix("data:") for line in block.split("\n") if line.startswith("data:")]
        data = "\n".join(lines).strip()
        if data and data != "[DONE]":
            yield json.loads(data)
