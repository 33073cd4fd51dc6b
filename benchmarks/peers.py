"""The searches that the engine is measured against. Each embeds its query with the engine's model."""

import re
from collections import Counter
from pathlib import Path

import apsw
import lancedb
import numpy as np
import pyarrow as pa

from benchmarks.embeddings import default_model
from benchmarks.filler import Filler
from engine import Engine
from engine.index.draft import searched_text
from engine.store.connection import configure

RESULTS = 60  # what it takes to fill a packet
_FUSION_OFFSET = 60  # the usual constant of reciprocal rank fusion
_REFINE_FACTOR = 5


class PlainHybrid:
    """The usual SQLite recipe: an FTS5 OR query, a scan of float vectors in vec0, and rank fusion."""

    def __init__(self, filler: Filler, folder: Path) -> None:
        self._db = apsw.Connection(str(folder / "plain.db"))
        configure(self._db)
        self._db.pragma("mmap_size", 1 << 32)  # a scan of a file that nobody writes is faster so
        with self._db:
            self._db.execute(
                "CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = 'porter unicode61');"
                f"CREATE VIRTUAL TABLE vectors USING vec0(vector float[{filler.vectors.shape[1]}])"
            )
            self._db.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(filler.texts))
            rows = enumerate(vector.tobytes() for vector in _unit(filler.vectors))
            self._db.executemany("INSERT INTO vectors (rowid, vector) VALUES (?, ?)", rows)

    def search(self, query: str) -> list[str]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        legs = (
            ("SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?", words),
            ("SELECT rowid FROM vectors WHERE vector MATCH ? AND k = ?", _embed(query).tobytes()),
        )
        scores: Counter[int] = Counter()
        for sql, needle in legs:
            for rank, (row,) in enumerate(self._db.execute(sql, (needle, RESULTS)), 1):
                scores[row] += 1 / (_FUSION_OFFSET + rank)
        best = [(row,) for row, _ in scores.most_common(RESULTS)]
        return [text for (text,) in self._db.executemany("SELECT text FROM texts WHERE rowid = ?", best)]


class LanceHybrid:
    """LanceDB in this process, with its default full-text index, ANN index and fusion."""

    def __init__(self, filler: Filler, folder: Path) -> None:
        vectors = pa.FixedSizeListArray.from_arrays(_unit(filler.vectors).ravel(), filler.vectors.shape[1])
        rows = pa.table({"text": filler.texts, "vector": vectors})
        self._table = lancedb.connect(folder / "lance").create_table("passages", rows)
        self._table.create_index("text", config=lancedb.index.FTS())
        self._table.create_index("vector", config=lancedb.index.IvfPq())

    def search(self, query: str) -> list[str]:
        hybrid = self._table.search(query_type="hybrid").vector(_embed(query)).text(query)
        return hybrid.refine_factor(_REFINE_FACTOR).limit(RESULTS).to_arrow()["text"].to_pylist()


class LanceExact:
    """LanceDB's hybrid search over a home's own passages and vectors. With no ANN index, it misses none."""

    def __init__(self, engine: Engine, folder: Path) -> None:
        stored = "SELECT context, text, vector FROM passage_texts JOIN vectors ON passage_id = id"
        passages = [
            {
                "text": text,
                "searched": searched_text(context, text),
                "vector": _unit(np.frombuffer(vector, np.int8)),
            }
            for context, text, vector in engine.store.connection.execute(stored)
        ]
        self._table = lancedb.connect(folder).create_table("passages", passages)
        self._table.create_index("searched", config=lancedb.index.FTS())

    def search(self, query: str) -> list[str]:
        words = query.replace('"', " ")  # it would take quotation marks for a phrase query
        hybrid = self._table.search(query_type="hybrid").vector(_embed(query)).text(words)
        return hybrid.limit(RESULTS).to_arrow()["text"].to_pylist()


def _embed(query: str) -> np.ndarray:
    return _unit(np.frombuffer(default_model().embed_query(query).values, np.int8))


def _unit(vectors: np.ndarray) -> np.ndarray:
    floats = vectors.astype(np.float32)
    floats /= np.linalg.norm(floats, axis=-1, keepdims=True)
    return floats
