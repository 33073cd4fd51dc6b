from typing import Annotated

import msgspec

from engine.context import Context
from engine.registry import command
from engine.report import Result

Port = Annotated[int, msgspec.Meta(ge=0, le=65535, description="a number from 0 to 65535")]
PortFlag = Annotated[Port | None, "The port to listen on. By default, a free one."]
NoOpen = Annotated[bool, "Only print the address; open no browser."]


@command("Recall", "ui", "ui --port 8321 --no-open", only="cli")
def ui(context: Context, *, port: PortFlag = None, no_open: NoOpen = False) -> Result:
    """Open the memory browser: search, correct and forget, and see what the model was shown."""
    from engine.ui.server import serve  # `engine --help` loads every command, and need not wait for Flask

    serve(context, port or 0, opens_browser=not no_open)
    return Result()
