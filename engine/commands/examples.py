"""Trying it on an example, and opening the memory browser."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import msgspec

from engine.commands.maintenance import embed
from engine.commands.notes import import_md
from engine.commands.recording import record
from engine.commands.registry import command
from engine.commands.search import Assembled, assemble
from engine.common.report import Result
from engine.common.resources import EXAMPLE
from engine.context import Caller, Context
from engine.frontends.browser.example import StoryClock, play_story
from engine.runtime import Runtime
from engine.settings import Settings

# The example is in English, so only the model can answer the first.
_QUESTION = "¿Cuándo vienen a revisar mi caldera?"
_QUESTION_FOR_KEYWORDS = "When is my boiler being serviced?"

Port = Annotated[int, msgspec.Meta(ge=0, le=65535, description="a number from 0 to 65535")]
PortFlag = Annotated[Port | None, "The port to listen on. By default, a free one."]
NoOpen = Annotated[bool, "Only print the address; open no browser."]


class Demonstrated(Assembled):
    prompt: str

    def show(self) -> list[str]:
        return [f"Prompt: {self.prompt}\n", *super().show()] if self.prompt else []


@command("demo", "demo --ui", 'demo --query "Who is coming to Vienna?"', only="cli")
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
            _open_browser(example, port, no_open)
            return Demonstrated("", "", "", "")
        example = Context(runtime, Caller(workspace=EXAMPLE / "workspace"))
        import_md(example)
        for transcript in sorted(EXAMPLE.glob("*.jsonl")):
            record(example, transcript)
        no_model = embed(example, all=True).keywords_only
        query = query or (_QUESTION_FOR_KEYWORDS if no_model else _QUESTION)
        built = assemble(example, query)
    return Demonstrated(built.packet, built.ref, built.method, query, details=built.details)


@command("ui", "ui --port 8321 --no-open", only="cli")
def ui(context: Context, *, port: PortFlag = None, no_open: NoOpen = False) -> Result:
    """Open the memory browser: search, correct and forget, and see what the model was shown."""
    _open_browser(context, port, no_open)
    return Result()


def _open_browser(context: Context, port: int | None, no_open: bool) -> None:
    from engine.frontends.browser.app import serve  # `engine help` need not wait for Flask

    serve(context, port or 0, opens_browser=not no_open)
