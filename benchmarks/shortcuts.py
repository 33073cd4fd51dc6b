"""What the bounded search loses against scoring every passage, in a large store.

All the conversations are recorded first, as the owner's, and then buried under the filler. Each is also
recorded as a group of its own: a small audience in the same store.
"""

from collections import defaultdict
from statistics import fmean

from benchmarks.conversations import Conversation, load, packet_by
from benchmarks.embeddings import cached_vectors
from benchmarks.filler import Filler
from benchmarks.homes import open_engine, temporary_home
from benchmarks.suite import Options, Table
from engine import Engine
from engine.recall.weights import Effort

# Top hits are part of the score, not a shortcut.
EXHAUSTIVE = Effort(**{bound: 10**9 for bound in vars(Effort()) if bound != "top_hits"})


def run(options: Options) -> list[Table]:
    if options.data is None:
        return []
    conversations, filler = list(load(options)), 1_000 if options.quick else 100_000
    recalls = defaultdict(list)
    with cached_vectors(options.cache), temporary_home(0, options.cache) as home, open_engine(home) as engine:
        bury(engine, conversations, Filler(filler, options.cache))
        for conversation in conversations:
            group = engine.as_caller(session_key=group_of(conversation))
            for place, asker in (("buried", engine), ("a small audience", group)):
                for question in conversation.questions:
                    packets = (packet_by(asker, question.text, effort=e) for e in (Effort(), EXHAUSTIVE))
                    recalls[place, conversation.corpus].append(
                        [conversation.packet_recall(question, packet) for packet in packets]
                    )
    rows = []
    for (place, corpus), pairs in sorted(recalls.items()):
        bounded, exhaustive = map(fmean, zip(*pairs, strict=True))
        rows.append([place, corpus, bounded, exhaustive, f"{100 * (exhaustive - bounded):.1f}"])
    columns = ["where", "corpus", "shipped", "exhaustive", "points lost"]
    return [Table(f"Packet recall among {filler:,} other passages", columns, rows)]


def bury(engine: Engine, conversations: list[Conversation], filler: Filler) -> None:
    for conversation in conversations:
        for key in (None, group_of(conversation)):
            conversation.record(engine, key)
            engine.embed(all=True)
    filler.add_to(engine)


def group_of(conversation: Conversation) -> str:
    return f"agent:main:benchmark:group:{conversation.name}"
