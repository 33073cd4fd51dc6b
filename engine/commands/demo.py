import time
from contextlib import closing
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Annotated

from engine.commands.assemble import Assembled, assemble
from engine.commands.embed import embed
from engine.commands.import_md import import_md
from engine.commands.record import record
from engine.context import Caller, Context, Runtime
from engine.registry import command
from engine.resources import EXAMPLE
from engine.settings import Settings


@dataclass
class Demonstrated(Assembled):
    prompt: str

    def show(self) -> list[str]:
        return [f"Prompt: {self.prompt}\n", *super().show()]


@command("Recall", "demo", 'demo --query "Who is coming to Vienna?"', only="cli")
def demo(
    context: Context, query: Annotated[str, "The prompt."] = "When is my boiler being serviced?"
) -> Demonstrated:
    """Print a real packet from a small bundled example. Your own memory is not touched."""
    with (
        TemporaryDirectory() as home,
        closing(Runtime(Settings.load(home, {"HOME": home}), time.time)) as runtime,
    ):
        example = Context(runtime, Caller(workspace=EXAMPLE / "workspace"))
        import_md(example)
        for transcript in sorted(EXAMPLE.glob("*.jsonl")):
            record(example, transcript)
        embed(example, all=True)
        built = assemble(example, query)
    return Demonstrated(built.packet, built.ref, built.method, query, details=built.details)
