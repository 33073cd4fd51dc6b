"""Where an attached folder holds what is being forgotten. Those files are listed, and never edited."""

from collections.abc import Iterator, Sequence

from engine.forget.traces import Holds
from engine.store.database import Store
from engine.store.folder_models import Folder
from engine.workspace.page import read_lines


def matches_in_folders(store: Store, agents: Sequence[str], holds: Holds) -> Iterator[str]:
    """Names each file with its matching lines, and quotes nothing. Needs an open transaction."""
    for folder in list(Folder.select().where(Folder.agent.in_(agents))):
        for path, content in store.query("workspace/stored_files", workspace=folder.workspace):
            lines = read_lines(content)
            if holds("\n".join([path.removeprefix(folder.path), *lines])):
                numbers = ",".join(str(number) for number, line in enumerate(lines, 1) if holds(line))
                place = f"{path}:{numbers}" if numbers else path
                yield f"{place}, in an attached folder; it is served until you edit it there"
