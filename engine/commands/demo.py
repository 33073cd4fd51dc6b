from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from engine.commands.assemble import Assembled, assemble
from engine.commands.embed import embed
from engine.commands.import_md import import_md
from engine.commands.record import record
from engine.commands.ui import NoOpen, PortFlag
from engine.commands.ui import ui as open_browser
from engine.context import Caller, Context, Runtime
from engine.registry import command
from engine.resources import EXAMPLE
from engine.settings import Settings
from engine.ui.example import StoryClock, play_story

# The example is in English, so only the model can answer the first.
_QUESTION = "¿Cuándo vienen a revisar mi caldera?"
_QUESTION_FOR_KEYWORDS = "When is my boiler being serviced?"


@dataclass
class Demonstrated(Assembled):
    prompt: str

    def show(self) -> list[str]:
        return [f"Prompt: {self.prompt}\n", *super().show()] if self.prompt else []


@command("Recall", "demo", "demo --ui", 'demo --query "Who is coming to Vienna?"', only="cli")
def demo(
    context: Context,
    query: Annotated[str | None, "The prompt. By default, one in Spanish."] = None,
    *,
    ui: Annotated[bool, "Open the memory browser instead, on a larger example."] = False,
    port: PortFlag = None,
    no_open: NoOpen = False,
) -> Demonstrated:
    """Print a real packet from a small bundled example. Your own memory is not touched."""
    model_cache = {name: value for name, value in context.settings.env.items() if name.startswith("HF_")}
    clock = StoryClock()
    with (
        TemporaryDirectory() as home,
        closing(Runtime(Settings.load(home, {**model_cache, "HOME": home}), clock)) as runtime,
    ):
        if ui:
            example = Context(runtime, Caller(workspace=Path(home) / "workspace"))
            play_story(example, clock)
            open_browser(example, port=port, no_open=no_open)
            return Demonstrated("", "", "", "")
        example = Context(runtime, Caller(workspace=EXAMPLE / "workspace"))
        import_md(example)
        for transcript in sorted(EXAMPLE.glob("*.jsonl")):
            record(example, transcript)
        no_model = embed(example, all=True).keywords_only
        query = query or (_QUESTION_FOR_KEYWORDS if no_model else _QUESTION)
        built = assemble(example, query)
    return Demonstrated(built.packet, built.ref, built.method, query, details=built.details)
