from tests.maintain.conftest import configured, engine  # noqa: F401
