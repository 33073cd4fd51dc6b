"""The probes that read, from an embedding, what a text is about and whether it reports a change."""

from typing import NamedTuple

from engine.index.probes import Probe, load_probes
from engine.store.database import Store

CHANGE, CHANGE_BY_PHRASING = "change", "change, by phrasing"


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
    probes = dict(load_probes(store, "changes"))
    if CHANGE_BY_PHRASING not in probes:
        return None
    change, by_phrasing, state = map(probes.pop, (CHANGE, CHANGE_BY_PHRASING, "state"))
    return ChangeProbes(change, by_phrasing, state, list(probes.values()))
