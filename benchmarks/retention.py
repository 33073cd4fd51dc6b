"""How much of a long chat's evidence is still in front of the model, with no language model to summarise.

Each BEAM chat is replayed turn by turn, as one session, through a small window. Then each question
is asked on its own, as the next turn, and scored by packet recall over the whole assembled context.
"""

from collections import defaultdict
from dataclasses import dataclass
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.conversations import Conversation, _as_the_host_sends, load
from benchmarks.suite import Options, Table
from engine import Engine
from engine.recall.packet import PacketRequest, Window
from engine.sessions.compaction import Compaction, Request
from engine.sessions.cut import WindowMessage
from engine.text.tokens import estimate_tokens

WINDOW_TOKENS = 32_000
SESSION = "replay"


@dataclass(frozen=True)
class Score:
    evidence: float
    tokens: int


def run(options: Options) -> list[Table]:
    if options.data is None:
        return []
    chats = [chat for chat in load(options.data) if chat.corpus == "BEAM"]
    scores = defaultdict(list)
    for chat in chats[:1] if options.quick else chats:
        with TemporaryDirectory() as home, Engine(home, environ={}) as engine:
            compaction = replay(engine, chat)
            engine.embed(all=True)
            for question in chat.questions:
                for name, context in contexts(engine, chat, compaction, question.text).items():
                    scores[name].append(
                        Score(chat.packet_recall(question, context), estimate_tokens(context))
                    )
    rows = [
        (name, mean(score.evidence for score in scored), round(mean(score.tokens for score in scored)))
        for name, scored in scores.items()
    ]
    questions = len(next(iter(scores.values())))
    title = f"Retention: {questions} BEAM questions, {WINDOW_TOKENS:,}-token window"
    return [Table(title, ["Context", "Evidence in it", "Tokens"], rows)]


def replay(engine: Engine, chat: Conversation) -> Compaction:
    """Record the chat, compacting before each turn as the plugin does. Gives the state for the next turn."""
    window: list[WindowMessage] = []
    for message in map(_as_the_host_sends, chat.messages):
        if window and message["role"] == "user":
            compact(engine, window)
        engine.record(messages=[message], session_id=SESSION)
        window.append(
            WindowMessage(message["role"], message["timestamp"], estimate_tokens(message["content"]))
        )
    return compact(engine, window)


def compact(engine: Engine, window: list[WindowMessage]) -> Compaction:
    request = Request(window, max_tokens=WINDOW_TOKENS)
    return engine.compactor.run(engine.session(SESSION), engine.viewer().audience, request)


def contexts(engine: Engine, chat: Conversation, compaction: Compaction, question: str) -> dict[str, str]:
    texts = [message["text"] for message in chat.messages]
    kept = "\n".join(texts[compaction.kept_from :])
    summary = compaction.summary
    visible = Window(SESSION, since=summary.first_kept_at)
    packet = engine.packet_for(PacketRequest(engine.viewer(), question, visible, log=False)).text
    return {
        "Newest messages, filling the window": newest(texts),
        "Kept messages": kept,
        "Kept messages and summary": f"{summary.text}\n{kept}",
        "Kept messages and packet": f"{kept}\n{packet}",
        "Kept messages, summary and packet": f"{summary.text}\n{kept}\n{packet}",
    }


def newest(texts: list[str]) -> str:
    kept, room = [], WINDOW_TOKENS
    for text in reversed(texts):
        room -= estimate_tokens(text)
        if room < 0:
            break
        kept.append(text)
    return "\n".join(reversed(kept))
