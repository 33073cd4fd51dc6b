"""Packet recall with the shipped defaults, beside LanceDB hybrid with the same passages and model."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks import memories
from benchmarks.conversations import CORPORA, packet_by
from benchmarks.embeddings import cached_vectors
from benchmarks.memories import SMALL_PACKET, Memory, Outcome, Outcomes
from benchmarks.peers import LanceExact
from benchmarks.suite import Options, Table
from engine import Engine


def run(options: Options) -> list[Table]:
    if options.data is None:
        return []
    contenders = ("default", f"within {SMALL_PACKET:,}", "no model", "LanceDB hybrid")
    outcomes: Outcomes = {name: [] for name in contenders}
    top_ten = defaultdict(list)
    with cached_vectors(options.cache):
        for memory in memories.load(options):
            with memories.filled(memory, options) as engine:
                without_model = _packets(engine, memory)
                engine.embed(all=True)
                small = [packet_by(engine, q.text, max_chars=SMALL_PACKET) for q in memory.questions]
                packets = (_packets(engine, memory), small, without_model, _lance_packets(engine, memory))
                for name, own in zip(contenders, packets, strict=True):
                    outcomes[name] += map(Outcome.of, [memory] * len(own), memory.questions, own)
                if memory.corpus in CORPORA.values():
                    for question in memory.questions:
                        refs = [hit.ref for hit in engine.recall(question.text, limit=10).hits]
                        top_ten[memory.corpus].append(memory.ranked_recall(question, refs))
    at_ten = Table("Recall@10", ["", "default"], [[name, fmean(own)] for name, own in top_ten.items()])
    return [*memories.tables("Packet recall", outcomes), at_ten]


def _packets(engine: Engine, memory: Memory) -> list[str]:
    return [engine.assemble(q.text, session_id="new", dry_run=True).packet for q in memory.questions]


def _lance_packets(engine: Engine, memory: Memory) -> list[str]:
    """Its results in order, without labels, cut off at the size of a packet."""
    with TemporaryDirectory() as folder:
        lance = LanceExact(engine, Path(folder))
        limit = engine.settings.context_packet.max_chars
        return ["\n".join(lance.search(question.text))[:limit] for question in memory.questions]
