"""Plays the host's part in a long session: it keeps the window, records each turn and asks for compaction."""

from engine.chats.compaction.compactor import Request
from engine.chats.compaction.cut import WindowMessage
from engine.commands.recording import recorded_session
from engine.text.tokens import estimate_tokens
from engine.turn.prepare import compactor_for
from tests.support import OWNER, message

WINDOW = 16_000
SMALL_TALK = "The morning was mild, the trains ran late and the market on the square was busy. " * 12


class LongChat:
    def __init__(self, engine, clock, session="s1"):
        self.engine, self.clock, self.session = engine, clock, session
        self.messages = []

    def add(self, *messages):
        """Each is (role, content, other fields)."""
        turn = []
        for role, content, fields in messages:
            self.clock.advance(seconds=1)
            turn.append(message(role, content, self.engine.store.now(), **fields))
        self.engine.record(messages=turn, session_id=self.session)
        self.messages += turn

    def say(self, text, reply="Noted.", sender=OWNER):
        self.add(("user", text, {"__openclaw": sender}), ("assistant", reply, {}))

    def fill(self, tokens):
        for _ in range(tokens // estimate_tokens(SMALL_TALK) + 1):
            self.say(f"Tell me about town number {len(self.messages)}.", SMALL_TALK)

    def reset(self):
        self.clock.advance(seconds=1)
        self.engine.reset(self.session)
        self.messages = []

    def compact(self, audience="owner", **options):
        window = [
            WindowMessage(m["role"], m["timestamp"], estimate_tokens(str(m["content"])))
            for m in self.messages
        ]
        request = Request(**{"window": window, "max_tokens": WINDOW, **options})
        return compactor_for(self.engine.context).run(
            recorded_session(self.engine.context, self.session), audience, request
        )
