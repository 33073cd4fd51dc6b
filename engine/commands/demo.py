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

# The example is in English, so only the model can answer the first.
_QUESTION = "¿Cuándo vienen a revisar mi caldera?"
_QUESTION_FOR_KEYWORDS = "When is my boiler being serviced?"


@dataclass
class Demonstrated(Assembled):
    prompt: str

    def show(self) -> list[str]:
        return [f"Prompt: {self.prompt}\n", *super().show()]


@command("Recall", "demo", 'demo --query "Who is coming to Vienna?"', only="cli")
def demo(
    context: Context, query: Annotated[str | None, "The prompt. By default, one in Spanish."] = None
) -> Demonstrated:
    """Print a real packet from a small bundled example. Your own memory is not touched."""
    model_cache = {name: value for name, value in context.settings.env.items() if name.startswith("HF_")}
    with (
        TemporaryDirectory() as home,
        closing(Runtime(Settings.load(home, {**model_cache, "HOME": home}), time.time)) as runtime,
    ):
        example = Context(runtime, Caller(workspace=EXAMPLE / "workspace"))
        import_md(example)
        for transcript in sorted(EXAMPLE.glob("*.jsonl")):
            record(example, transcript)
        no_model = embed(example, all=True).keywords_only
        query = query or (_QUESTION_FOR_KEYWORDS if no_model else _QUESTION)
        built = assemble(example, query)
    return Demonstrated(built.packet, built.ref, built.method, query, details=built.details)
