from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.compat.moon_layout import export_layout
from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.workspace.agents import follow_agent
from engine.workspace.export import export_documents


@dataclass
class ExportedFiles(Result):
    folder: Path
    written: int
    identical: int
    kept: list[str]


@command("Markdown memory", "export-md", "export-md --to ~/memory-copy --all")
def export_md(
    context: Context,
    *,
    to: Annotated[
        Path | None, "A folder to copy to. By default, missing files are restored in place."
    ] = None,
    all: Annotated[bool, "Also write sessions, summaries and packets in Moon's layout."] = False,
) -> ExportedFiles:
    """Write out the stored Markdown, byte for byte. No existing file is overwritten."""
    follow_agent(context.agent, context.notes)
    notes = context.notes
    folder = Path(to).expanduser().resolve() if to else notes.root
    done = export_documents(notes, folder)
    details = [f"{folder}: {done.written} written, {done.identical} already there"]
    if all:
        moon_folder = folder if to else context.settings.home
        moon = export_layout(context.store, context.agent, moon_folder)
        done.written += moon.written
        done.kept += moon.kept
        details.append(f"{moon_folder}: {moon.written} written in Moon's layout")
    issues = [f"{path} is already there with other content, and was left alone" for path in done.kept]
    return ExportedFiles(folder, done.written, done.identical, done.kept, details=details, issues=issues)
