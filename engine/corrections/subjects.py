"""The probes that read, from an embedding, what a text is about and whether it reports a change."""

from typing import NamedTuple

from engine.index.probes import Probe, load_probes
from engine.store.database import Store


class ChangeProbes(NamedTuple):
    change: Probe  # the speaker reports that something in their life has changed for good
    state: Probe  # the speaker says how something in their life is
    subjects: list[Probe]  # home, work, a date, a price and so on


def load_change_probes(store: Store) -> ChangeProbes | None:
    """Gives None until the store has been embedded."""
    probes = dict(load_probes(store, "changes"))
    return ChangeProbes(probes.pop("change"), probes.pop("state"), list(probes.values())) if probes else None


def as_parameter(probe: Probe) -> tuple[str, float, float]:
    """Spells a probe for a JSON parameter."""
    return probe.direction.hex(), probe.scale, probe.bias
