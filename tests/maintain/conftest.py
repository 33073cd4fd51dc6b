import pytest

from engine import Engine


@pytest.fixture
def configured(home, workspace, clock):
    """Opens an engine with these lines in moon.toml, and without the embedder unless they name it."""
    opened = []

    def open_engine(settings=""):
        home.mkdir(exist_ok=True)
        (home / "moon.toml").write_text(
            settings if "[embed]" in settings else f'{settings}\n[embed]\nmode="off"'
        )
        opened.append(Engine(home, workspace=workspace, clock=clock))
        return opened[-1]

    yield open_engine
    for engine in opened:
        engine.close()


@pytest.fixture
def engine(configured):
    return configured()
