"""A scripted language model that speaks OpenAI's and Anthropic's streaming formats."""

import json
from collections import deque
from dataclasses import dataclass, field
from itertools import chain

from tests.gateway.loopback import LoopbackServer


@dataclass
class Call:
    """A step of the script: call a tool. A string is said, and a function gives the step to take."""

    tool: str
    arguments: dict = field(default_factory=dict)


@dataclass
class Refusal:
    """A step of the script: answer with HTTP 400."""

    message: str
    code: str = "bad_request"


class CutOff(str):
    """A step of the script: say this, and stop as if at the token limit."""


OVERFLOW = Refusal("This model's maximum context length is exceeded.", "context_length_exceeded")


class Request(dict):
    """A request as the provider received it."""

    @property
    def tokens(self):
        return len(json.dumps(self)) // 4

    @property
    def system(self):
        return "\n".join(self.texts("system"))

    @property
    def conversation(self):
        """Every message after the system prompt, as one text."""
        return "\n".join(self.texts("user", "assistant", "tool"))

    @property
    def memory_tools(self):
        return [tool["function"]["name"] for tool in self["tools"] if "memory_" in tool["function"]["name"]]

    @property
    def packets(self):
        return [text for text in self.texts("user") if text.startswith("# Moon Active Context")]

    def texts(self, *roles):
        """The text blocks of the messages with these roles."""
        contents = [message["content"] or [] for message in self["messages"] if message["role"] in roles]
        blocks = [[{"text": content}] if isinstance(content, str) else content for content in contents]
        return [block.get("text", "") for block in chain.from_iterable(blocks)]


class ScriptedModel(LoopbackServer):
    """Plays `script`, then says "Noted." Like a real provider, it refuses what overflows its window."""

    def __init__(self, window):
        super().__init__()
        self.window = window
        self.script = deque()
        self.requests = []  # the agent's own, which offer tools
        self.side_requests = []  # summaries and the like
        self.side_reply = ""

    @property
    def last(self):
        return self.requests[-1]

    def respond(self, path, body):
        request = Request(body)
        step = self._next_step(request)
        if isinstance(step, Refusal):
            error = {"message": step.message, "code": step.code, "type": "invalid_request_error"}
            return 400, "application/json", json.dumps({"error": error})
        stream = _anthropic_stream if "/messages" in path else _openai_stream
        return 200, "text/event-stream", stream(step, request.tokens, f"call{len(self.requests)}")

    def _next_step(self, request):
        if not request.get("tools"):
            self.side_requests.append(request)
            return self.side_reply
        self.requests.append(request)
        if request.tokens > self.window:
            return OVERFLOW
        step = self.script.popleft() if self.script else "Noted."
        return step() if callable(step) else step


def _openai_stream(step, input_tokens, call_id):
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]}
    else:
        delta = {"content": step}
    finish = "tool_calls" if isinstance(step, Call) else "length" if isinstance(step, CutOff) else "stop"
    usage = {"prompt_tokens": input_tokens, "completion_tokens": len(str(step)) // 4}
    chunks = [
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ]
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


def _anthropic_stream(text, input_tokens, message_id):
    usage = {"input_tokens": input_tokens, "output_tokens": len(text) // 4}
    message = {"id": message_id, "type": "message", "role": "assistant", "content": [], "usage": usage}
    events = [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
