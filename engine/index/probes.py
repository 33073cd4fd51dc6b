"""The classifier's probes, by store."""

from engine.models.classifier import Probe, as_parameters, blend, classifier_for
from engine.store.database import Store
from engine.store.state import read_state

__all__ = ["Probe", "as_parameters", "blend", "load_probes"]


def load_probes(store: Store, examples: str) -> dict[str, Probe]:
    found = classifier_for(read_state(store, "embedding_model"), examples)
    return (found.by_meaning or found.by_phrasing) if found else {}
