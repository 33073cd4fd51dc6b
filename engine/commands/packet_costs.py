import json
from dataclasses import dataclass
from datetime import date, timedelta

from engine.context import Context
from engine.registry import command
from engine.report import Result

DAYS = 30
_BYTES_PER_TOKEN = 4  # UTF-8 spends more bytes on the scripts that tokenizers spend more tokens on


@dataclass(frozen=True)
class DayCost:
    day: date
    prompts: int
    packets: int
    tokens: int  # estimated from the packets' size


@dataclass
class PacketCosts(Result):
    days: list[DayCost]  # oldest first


@command("Recall", only="rpc")
def packet_costs(context: Context) -> PacketCosts:
    """Add up, for each of the last 30 days, the tokens that packets added to prompts."""
    store = context.store
    store.flush(1)
    days = [store.today() - timedelta(back) for back in reversed(range(DAYS))]
    spans = [(store.start_of(day), store.end_of(day) + 1) for day in days]
    with store.reading():
        totals = [
            json.loads(row) for (row,) in store.query("browse/packet_costs", agent=context.agent, days=spans)
        ]
    return PacketCosts(
        [
            DayCost(day, prompts, packets, round(size / _BYTES_PER_TOKEN))
            for day, (prompts, packets, size) in zip(days, totals, strict=True)
        ]
    )
