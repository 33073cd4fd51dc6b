import numpy as np
import pytest

from engine.index import clusters, passages, vectors
from engine.index.centroids import Centroids
from engine.index.quantize import quantize
from tests.support import message

COUNT = 900


class TopicModel:
    """Texts about the same topic lie close together."""

    identity = "topics"
    topics = np.random.default_rng(0).standard_normal((30, 64), np.float32)

    def embed_passage(self, text):
        number = int(text.split()[1])
        return quantize(
            self.topics[number % 30] + 0.3 * np.random.default_rng(number).standard_normal(64, np.float32)
        )


@pytest.fixture
def store(engine, monkeypatch):
    monkeypatch.setattr(clusters, "ONE_CLUSTER_UP_TO", 100)
    monkeypatch.setattr(clusters, "_BATCH", 300)
    engine.record(messages=[message("user", f"note {n}", n + 1) for n in range(COUNT)])
    vectors.adopt(engine.store, TopicModel())
    assert sum(vectors.embed_backlog(engine.store, TopicModel(), None, None)) == COUNT
    return engine.store


def nearest(store, number, probes):
    vector = TopicModel().embed_passage(f"note {number}")
    bounds = {"threads": None, "hidden_from": 0, "hidden_to": 0, "seeds": 30, "since": None, "until": None}
    probed = Centroids(store).nearest(vector, [1], probes)
    [(ids,)] = store.query("recall/by_vector", clusters=probed, code=vector.code, **bounds)
    return {int(passage_id) & 0xFFFFFF for passage_id in ids.strip("[]").split(",")}


def filed(store):
    joined = "vectors JOIN codes USING (cluster_id, passage_id) JOIN clusters ON id = cluster_id"
    return tuple(store.connection.execute(f"SELECT count(*) FROM {rows}").get for rows in (joined, "codes"))


def test_a_few_probes_find_the_whole_topic(store):
    assert nearest(store, 7, probes=1) == set(range(7, COUNT, 30))  # which leaves the one centroid in memory
    assert sum(clusters.retrain(store)) == COUNT
    assert store.connection.execute("SELECT count(*) FROM clusters").get > 30
    assert nearest(store, 7, probes=10) == set(range(7, COUNT, 30))
    assert list(clusters.retrain(store)) == []


def test_an_interrupted_retraining_loses_nothing_and_is_done_again(store):
    next(clusters.retrain(store))
    assert filed(store) == (COUNT, COUNT)
    with store.writing():
        passages.remove_messages(store, [1, 800])
    assert sum(clusters.retrain(store)) == COUNT - 2
    assert filed(store) == (COUNT - 2, COUNT - 2)
