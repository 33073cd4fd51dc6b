"""Packet recall on LoCoMo and BEAM, through the public API with the shipped defaults."""

from collections import defaultdict
from statistics import fmean

from benchmarks.conversations import load, recorded
from benchmarks.suite import Options, Table


def run(options: Options) -> list[Table]:
    if options.data is None:
        return []
    measured: dict[tuple[str, str], list[float]] = defaultdict(list)
    for conversation in load(options):
        for embedded, setting in ((False, "no embedder"), (True, "default")):
            with recorded(conversation, options.cache, embedded=embedded) as engine:
                for number, question in enumerate(conversation.questions):
                    packet = engine.assemble(question.text, session_id=f"question-{number}").packet
                    top_ten = [hit.ref for hit in engine.recall(question.text, limit=10).hits]
                    row = (conversation.corpus, setting)
                    measured[row].append(
                        (
                            conversation.packet_recall(question, packet),
                            conversation.ranked_recall(question, top_ten),
                            len(packet),
                            bool(packet),
                        )
                    )
    columns = [
        "corpus",
        "setting",
        "questions",
        "packet recall",
        "recall@10",
        "mean characters",
        "got a packet",
    ]
    rows = [
        [*row, len(values), *map(fmean, zip(*values, strict=True))]
        for row, values in sorted(measured.items(), reverse=True)
    ]
    return [Table("Recall", columns, rows)]
