"""A model on loopback for both clients. It answers "Noted.", and keeps what it was sent."""

import json

from tests.gateway.loopback import LoopbackServer
from tests.gateway.model import _anthropic_stream


class ClientModel(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.last = ""  # the latest request that offered tools, as JSON

    def respond(self, path, body):
        if body.get("tools"):
            self.last = json.dumps(body, ensure_ascii=False)
        route = path.partition("?")[0]
        if route.endswith("/messages"):
            return 200, "text/event-stream", _anthropic_stream("Noted.", 100, "msg_1")
        if route.endswith("/responses"):
            return 200, "text/event-stream", _responses_stream("Noted.")
        return 404, "application/json", "{}"


def _responses_stream(text):
    message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    events = [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "output_index": 0, "item": message},
        {"type": "response.completed", "response": {"id": "resp_1"}},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
