"""`Engine`'s methods. Each is imported when it is first used, so that a short program starts quickly."""

import inspect
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.registry import command_named, invoke, method_names

_HELPERS = """
    actor cause compactor embed_until import_everything import_plan key key_of language_model last_prompt
    maintain norm notes owner_named packet_for ranker recorder require_in_bounds require_owner session
    sessions_folder sql_shell synced_notes synthesise viewer workspace_of
"""


class _Lazy:
    """A class attribute that is replaced by the real one on first use."""

    def __init__(self, name: str, load: Callable[[str], Any]) -> None:
        self._name, self._load = name, load

    def __get__(self, engine: object, owner: type) -> Any:
        member = self._load(self._name)
        setattr(_Methods, self._name, member)
        return member.__get__(engine, owner)


def _load_command(name: str) -> Callable[..., Any]:
    command = command_named(name)
    signature = inspect.signature(command.function)

    @wraps(command.function)
    def method(engine: Any, /, *args: object, **kwargs: object) -> Any:
        arguments = signature.bind(engine.context, *args, **kwargs).arguments
        return invoke(arguments.pop("context"), command, arguments)

    return method


def _load_helper(name: str) -> Any:
    return vars(import_module("engine.helpers").Helpers)[name]


class _Methods:
    pass


for _name in method_names():
    setattr(_Methods, _name, _Lazy(_name, _load_command))
for _name in _HELPERS.split():
    setattr(_Methods, _name, _Lazy(_name, _load_helper))

if TYPE_CHECKING:
    from engine.typed_methods import TypedMethods

    Methods = TypedMethods
else:
    Methods = _Methods
