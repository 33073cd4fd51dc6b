"""A scripted model on loopback for both clients. It plays `script`, then answers "Noted."."""

import json
import threading
from collections import deque
from itertools import count

from tests.gateway.loopback import LoopbackServer
from tests.gateway.model import Call


class ClientModel(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.script = deque()  # a text, a `Call`, or an event to wait for
        self.sent = []  # the requests that offered tools, as JSON
        self._ids = count()

    @property
    def last(self):
        return self.sent[-1] if self.sent else ""

    def respond(self, path, body):
        step = "Noted."
        if body.get("tools"):
            self.sent.append(json.dumps(body, ensure_ascii=False))
            step = self.script.popleft() if self.script else step
        if isinstance(step, threading.Event):
            step = str(step.wait(120))
        stream = {"messages": _messages, "responses": _responses}.get(path.partition("?")[0].split("/")[-1])
        if not stream:
            return 404, "application/json", "{}"
        events = stream(step, next(self._ids))
        return (
            200,
            "text/event-stream",
            "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events),
        )


def _messages(step, number):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    usage = {"input_tokens": 100, "output_tokens": 5}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    stop_reason = "tool_use" if isinstance(step, Call) else "end_turn"
    return [
        {"type": "message_start", "message": message | {"model": "claude-sonnet-5"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(step, number):
    if isinstance(step, Call):
        namespace, _, name = step.tool.rpartition("__")
        item = {"type": "function_call", "call_id": f"call_{number}", "arguments": json.dumps(step.arguments)}
        item |= {"name": name, "namespace": namespace or None}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}"}},
    ]
