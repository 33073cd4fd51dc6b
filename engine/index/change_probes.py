"""The probes that read, from an embedding, what a text is about and whether it reports a change."""

from typing import NamedTuple

from engine.models.classifier import Probe, classifier_for
from engine.store.database import Store
from engine.store.state import read_state


class ChangeProbes(NamedTuple):
    change: Probe  # the speaker reports that something in their life has changed for good
    change_by_phrasing: Probe
    state: Probe  # the speaker says how something in their life is
    subjects: list[Probe]  # home, work, a date, a price and so on

    def change_odds(self, vector: bytes, phrasing: bytes) -> float:
        """The two vectors err on different texts, so their mean is surer than either."""
        return (self.change.log_odds(vector) + self.change_by_phrasing.log_odds(phrasing)) / 2


def load_change_probes(store: Store) -> ChangeProbes | None:
    """Gives None until the store has been embedded."""
    if not (changes := classifier_for(read_state(store, "embedding_model"), "changes")):
        return None
    probes = dict(changes.by_meaning)
    change, state = probes.pop("change"), probes.pop("state")
    return ChangeProbes(change, changes.by_phrasing["change"], state, list(probes.values()))
