"""The text in each service's reply. A refused or cut-off answer is an error, never half a result."""

import json
from collections.abc import Iterator
from typing import Any

import httpx

from engine.errors import ProviderError

REFUSED = "the model refused"
CUT_OFF = "the reply was cut off"
FAILED = "the service reported a failure"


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


def read_chat_completion(response: httpx.Response) -> str:
    choice = response.json()["choices"][0]
    if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
        raise ProviderError(REFUSED)
    if choice.get("finish_reason") == "length":
        raise ProviderError(CUT_OFF)
    text: str = choice["message"].get("content") or ""
    return text.rpartition("</think>")[2]  # some servers leave the reasoning in front of the answer


def read_response(response: httpx.Response) -> str:
    return _response_text(response.json())


def read_response_stream(response: httpx.Response) -> str:
    deltas: list[str] = []
    for event in _events(response.text):
        match event.get("type"):
            case "response.output_text.delta":
                deltas.append(event["delta"])
            case "response.refusal.delta" | "response.refusal.done":
                raise ProviderError(REFUSED)
            case "error" | "response.failed":
                raise ProviderError(FAILED)
            case "response.completed" | "response.done":
                # With `store: false` the closing event may list no output.
                return _response_text(event.get("response", {})) or "".join(deltas)
    raise ProviderError(CUT_OFF)


def _response_text(reply: dict[str, Any]) -> str:
    status = reply.get("status", "completed")
    if status == "incomplete":
        filtered = (reply.get("incomplete_details") or {}).get("reason") == "content_filter"
        raise ProviderError(REFUSED if filtered else CUT_OFF)
    if status != "completed":
        raise ProviderError(FAILED)
    messages = [item for item in reply.get("output") or [] if item["type"] == "message"]
    parts = [part for message in messages for part in message["content"]]
    if any(part["type"] == "refusal" for part in parts):
        raise ProviderError(REFUSED)
    return "".join(part["text"] for part in parts if part["type"] == "output_text")


def _events(stream: str) -> Iterator[dict[str, Any]]:
    """The JSON data of each server-sent event."""
    for block in stream.replace("\r\n", "\n").split("\n\n"):
        lines = [line.removeprefix("data:") for line in block.split("\n") if line.startswith("data:")]
        data = "\n".join(lines).strip()
        if data and data != "[DONE]":
            yield json.loads(data)
