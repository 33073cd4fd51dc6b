"""Enough of Telegram's Bot API to bring the gateway senders other than its operator."""

import json
import time
from itertools import count

from tests.gateway.loopback import LoopbackServer, eventually

BOT = {"id": 1, "is_bot": True, "first_name": "Moon", "username": "moon_test_bot"}
OWNER = {"id": 7, "is_bot": False, "first_name": "Ada"}
GUEST = {"id": 8, "is_bot": False, "first_name": "Bob"}
GROUP = {"id": -42, "type": "group", "title": "Book club"}


class Telegram(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.updates = []
        self.replies = []
        self._ids = count(100)

    def channel_config(self, allowed):
        return {
            "enabled": True,
            "botToken": f"{BOT['id']}:test",
            "apiRoot": self.url,
            "dmPolicy": "allowlist",
            "allowFrom": [str(sender["id"]) for sender in allowed],
            "groupPolicy": "open",
            "groups": {"*": {"requireMention": False}},
            "streaming": {"mode": "off"},
        }

    def send(self, text, sender, chat=None, **fields):
        """Write to the bot, directly or in a group, and return its reply. `fields` are the Bot API's."""
        chat = chat or {"id": sender["id"], "type": "private", "first_name": sender["first_name"]}
        replies_before = len(self.replies)
        message = self._message(text, sender, chat) | fields
        self.updates.append({"update_id": message["message_id"], "message": message})
        return eventually(lambda: self.replies[replies_before:])[0]

    def respond(self, path, body):
        return 200, "application/json", json.dumps({"ok": True, "result": self._result(path, body)})

    def _result(self, path, body):
        match path.rpartition("/")[2]:
            case "getMe":
                return BOT
            case "getUpdates":
                time.sleep(0.2)
                return [update for update in self.updates if update["update_id"] >= body.get("offset", 0)]
            case "sendMessage":
                self.replies.append(body["text"])
                return self._message(body["text"], BOT, {"id": int(body["chat_id"]), "type": "private"})
            case _:
                return True

    def _message(self, text, sender, chat):
        now = int(time.time())
        return {"message_id": next(self._ids), "date": now, "from": sender, "chat": chat, "text": text}
