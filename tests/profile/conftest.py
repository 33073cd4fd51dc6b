import pytest

from engine import Engine
from engine.models.embedding.catalog import MULTILINGUAL
from engine.models.embedding.model import load_model


@pytest.fixture(scope="session")
def model():
    return load_model(MULTILINGUAL, download=True)


@pytest.fixture(params=["meaning", "wording"])
def either(request, model, home, workspace, clock):
    """An engine with the model, and one without."""
    home.mkdir()
    (home / "moon.toml").write_text('[embed]\nmode = "off"' if request.param == "wording" else "")
    with Engine(home, workspace=workspace, clock=clock) as engine:
        yield engine


@pytest.fixture
def keywords_only(home, workspace, clock):
    home.mkdir()
    (home / "moon.toml").write_text('[embed]\nmode = "off"')
    with Engine(home, workspace=workspace, clock=clock) as engine:
        yield engine
