"""Finds the messages that hold a target, by reading them all: echoes and noise are in no index."""

import re
from collections.abc import Iterator, Sequence

from engine.forget.target import PEOPLE, Target, all_text
from engine.forget.wording import NO_PROMPT, Matcher, Reading
from engine.sessions.blanking import FORGET_TOOL
from engine.store.models import Message, Session

_ASKS_TO_FORGET = re.compile(
    r"(?:^|[.,!?] |\b(?:please|you|you to|now|just|and) )(?:forget|erase)\b|忘掉|请忘记|забудь",
    re.IGNORECASE | re.MULTILINE,
)


class Conversations:
    """Call `find_quotes`, then `find_echoes`. Both need an open transaction."""

    def __init__(self, target: Target, matcher: Matcher, agents: Sequence[str]) -> None:
        self._target = target
        self._matcher = matcher
        self._sessions = list(Session.select().where(Session.agent.in_(agents)))
        self._sources = {fact.source for fact in target.facts.values()}
        self.doomed = set(target.messages)
        self.kept: list[int] = []  # people's messages that are like the target, and stay

    def find_quotes(self) -> None:
        for session in self._sessions:
            for prompt, *replies in _turns(session):
                if prompt.origin not in PEOPLE or prompt.id in self.doomed:
                    continue
                text = Reading(prompt.text)
                is_own = session.agent == self._target.agent
                if is_own and (self._matcher.quotes(text) or self._led_to_it(prompt, text, replies)):
                    self.doomed.add(prompt.id)
                    continue
                self._matcher.keep(text)
                if is_own and self._matcher.resembles(text, questions=False):
                    self.kept.append(prompt.id)

    def find_echoes(self) -> None:
        for turn in (turn for session in self._sessions for turn in _turns(session)):
            prompt = Reading(turn[0].text)
            for message in turn:
                if message.origin in PEOPLE or message.id in self.doomed:
                    continue
                context = prompt if message.role == "assistant" else NO_PROMPT
                if self._matcher.echoes(Reading(all_text(message)), context):
                    self.doomed.add(message.id)

    def _led_to_it(self, prompt: Message, text: Reading, replies: list[Message]) -> bool:
        """Whether a prompt that is only like the statement told it, or asked for it to be forgotten."""
        if not self._matcher.resembles(text):
            return False
        requests = (sentence for sentence in text.sentences if _ASKS_TO_FORGET.search(sentence.text))
        if f"m{prompt.id}" in self._sources or any(map(self._matcher.resembles, requests)):
            return True
        answers = [reply for reply in replies if reply.role == "assistant"]
        if any(FORGET_TOOL in (answer.blocks or "") for answer in answers):
            return True
        return self._matcher.resembles(text, questions=False) and any(
            answer.id in self._target.messages or self._matcher.quotes(Reading(all_text(answer)))
            for answer in answers
        )


def words_of_people(agent: str) -> Iterator[str]:
    own = Session.select(Session.id).where(Session.agent == agent)
    said = Message.select(Message.text).where(Message.origin.in_(PEOPLE), Message.session_id.in_(own))
    return (text for (text,) in said.tuples().iterator())


def _turns(session: Session) -> Iterator[list[Message]]:
    turn: list[Message] = []
    messages = Message.select().filter(session_id=session.id, forgotten=0).order_by(Message.at, Message.id)
    for message in messages.iterator():
        if message.role == "user" and turn:
            yield turn
            turn = []
        turn.append(message)
    if turn:
        yield turn
