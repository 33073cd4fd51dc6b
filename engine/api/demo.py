"""The command that shows a packet before there is any memory to make one from."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from engine.api.command import command
from engine.api.embedding import EmbeddingCommands
from engine.api.search import Assembled, SearchCommands
from engine.resources import EXAMPLE


@dataclass
class Demonstrated(Assembled):
    prompt: str

    def show(self) -> list[str]:
        return [f"Prompt: {self.prompt}\n", *super().show()]


class DemoCommands(SearchCommands, EmbeddingCommands):
    @command("Recall", "demo", 'demo --query "Who is coming to Vienna?"', only="cli")
    def demo(
        self, query: Annotated[str, "The prompt."] = "When is my boiler being serviced?"
    ) -> Demonstrated:
        """Print a real packet from a small bundled example. Your own memory is not touched."""
        with (
            TemporaryDirectory() as home,
            type(self)(Path(home), workspace=EXAMPLE / "workspace", environ={"HOME": home}) as example,
        ):
            example.import_md()
            for transcript in sorted(EXAMPLE.glob("*.jsonl")):
                example.record(transcript)
            example.embed(all=True)
            built = example.assemble(query)
        return Demonstrated(built.packet, built.ref, built.method, query, details=built.details)
