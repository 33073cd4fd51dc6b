"""How much of a long chat's evidence is still in front of the model, with no language model to summarise.

Each BEAM chat is replayed as one session through a small window, with `context-engine` run before every
turn as the plugin runs it. Then each question is asked on its own, as the next turn, and scored by
packet recall over the whole assembled context.
"""

from collections import defaultdict
from statistics import fmean

from benchmarks.conversations import Conversation, as_the_host_sends, load
from benchmarks.embeddings import cached_vectors
from benchmarks.homes import open_engine, temporary_home
from benchmarks.suite import Options, Table
from engine import Engine
from engine.chats.compaction.cut import WindowMessage, first_kept
from engine.text.tokens import estimate_tokens
from engine.turn.plan import TurnPlan

WINDOW_TOKENS = 32_000
SESSION = "replay"


def run(options: Options) -> list[Table]:
    if options.data is None:
        return []
    scores = defaultdict(list)
    for chat in (chat for chat in load(options) if chat.corpus == "BEAM"):
        with (
            cached_vectors(options.cache),
            temporary_home(0, options.cache) as home,
            open_engine(home) as engine,
        ):
            window = replay(engine, chat)
            engine.embed(all=True)
            for question in chat.questions:
                plan = next_turn(engine, window, question.text)
                for name, context in contexts(chat, window, plan).items():
                    scores[name].append((chat.packet_recall(question, context), estimate_tokens(context)))
    rows = [[name, len(each), *map(fmean, zip(*each, strict=True))] for name, each in scores.items()]
    title = f"Retention: BEAM through a {WINDOW_TOKENS:,}-token window"
    return [Table(title, ["context", "questions", "evidence in it", "mean tokens"], rows)]


def replay(engine: Engine, chat: Conversation) -> list[WindowMessage]:
    """Gives the host's history at the end."""
    window: list[WindowMessage] = []
    for message in map(as_the_host_sends, chat.messages):
        role, text = message["role"], message["content"]
        if role == "user":
            next_turn(engine, window, text)
        engine.record(messages=[message], session_id=SESSION)
        window.append(WindowMessage(role, message["timestamp"], estimate_tokens(text)))
    return window


def next_turn(engine: Engine, window: list[WindowMessage], prompt: str) -> TurnPlan:
    return engine.context_engine(session_id=SESSION, query=prompt, window=window, max_tokens=WINDOW_TOKENS)


def contexts(chat: Conversation, window: list[WindowMessage], plan: TurnPlan) -> dict[str, str]:
    texts = [message["text"] for message in chat.messages]
    kept = texts[first_kept(window, plan.compaction.first_kept_at) :]
    packets = [packet.text for packet in plan.packets]
    return {
        "newest messages, filling the window": "\n".join(newest(texts)),
        "kept messages and summary": "\n".join([plan.summary, *kept]),
        "kept messages, summary and packets": "\n".join([plan.summary, *kept, *packets]),
    }


def newest(texts: list[str]) -> list[str]:
    kept, room = [], WINDOW_TOKENS
    for text in reversed(texts):
        room -= estimate_tokens(text)
        if room < 0:
            break
        kept.append(text)
    return kept[::-1]
