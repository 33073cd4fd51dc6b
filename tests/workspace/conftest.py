import pytest


class Files:
    """The workspace as a person with an editor sees it."""

    def __init__(self, root):
        self.root = root

    def __setitem__(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)

    def __getitem__(self, path):
        return (self.root / path).read_bytes().decode()

    def edit(self, path, old, new):
        assert old in self[path]
        self[path] = self[path].replace(old, new)

    def all(self):
        found = (file for file in self.root.rglob("*") if file.is_file())
        return {file.relative_to(self.root).as_posix(): file.read_bytes() for file in found}


@pytest.fixture
def files(workspace):
    return Files(workspace)


@pytest.fixture
def held(engine):
    """The texts of the facts that hold."""
    return lambda **filters: [fact.text for fact in engine.facts(**filters).facts]
