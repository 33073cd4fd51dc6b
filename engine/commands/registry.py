"""The one way in. A command's signature is the declaration that the CLI, RPC, tools and Python follow."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, cast

from engine.clients.projects import in_project
from engine.common.declared import REQUIRED, Declared, Positive, converted, declared_in, require_known
from engine.common.report import Result
from engine.context import Caller, Context
from engine.errors import InvalidArguments
from engine.seeds.names import as_named_now
from engine.text.unicode import storable

# The modules that declare commands, under their headings in help. The last have none.
SUBJECTS = {
    "Finding": "commands/search commands/browse commands/examples",
    "Remembering and forgetting": "commands/facts commands/forget commands/changes",
    "Plans": "commands/agenda",
    "Notes": "commands/notes commands/learning",
    "Chats": "commands/recording commands/turn commands/tools commands/slash_memory",
    "Set-up": "commands/setup commands/linking",
    "Coding clients": "commands/clients",
    "Upkeep": "commands/checks commands/backups commands/maintenance",
    "": "seeds/commands",
}
FAMILIES = ("agenda", "folder", "lesson", "profile", "projects", "skill")  # `lesson_add` is `lesson add`

# The parameters that several commands share.
DryRun = Annotated[bool, "Show what would be done, and change nothing."]
PageNumber = Annotated[Positive, "Which page of the list."]
PageSize = Annotated[Positive, "How many to a page."]
Reason = Annotated[str, "Why, for `engine history`."]
SessionId = Annotated[str | None, "The host's id of the session."]
# `invoke` makes it the caller's, so a command reads `Context.key`.
SessionKeyText = Annotated[str | None, "The host's key of the session, which decides the audience."]
Source = Annotated[Path | None, "A JSONL transcript."]

FrontEnd = Literal["cli", "rpc"]
Function = TypeVar("Function", bound=Callable[..., Result])

_CALLER = declared_in(Caller)
_DECLARATION = re.compile(r"^@command\(.*?^def (\w+)", re.MULTILINE | re.DOTALL)
_loaded: dict[str, "Command"] = {}


@dataclass(frozen=True)
class Command:
    function: Callable[..., Result]
    examples: tuple[str, ...]
    not_flags: tuple[str, ...] = ()  # the parameters that the command line does not offer
    only: FrontEnd | None = None  # the one front end that offers it; Python has them all
    guests: bool = False  # callers other than the owner may run it, so it must apply `Context.viewer` itself
    ordered: bool = False  # a short write, which `serve` runs in the order of arrival
    embeds: bool = False  # it needs the model, so the command line sends it to a warm engine if there is one
    local: bool = False  # it reads this machine's files, so it runs here even when the memory is on another

    @property
    def name(self) -> str:
        words = self.function.__name__.rstrip("_").split("_")
        return (" " if words[0] in FAMILIES else "-").join(words)

    @property
    def subject(self) -> str:
        return method_names()[self.function.__name__][0]

    @property
    def help(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def arguments(self) -> list[str]:
        """The parameters before the `*`. On the command line too, they may be given without their names."""
        return inspect.getfullargspec(self.function).args[1:]

    @cached_property
    def parameters(self) -> dict[str, Declared]:
        _context, *declared = inspect.signature(self.function).parameters.values()
        return {p.name: Declared.from_annotation(p.name, p.annotation, p.default) for p in declared}


def command(*examples: str, **traits: Any) -> Callable[[Function], Function]:
    """Declares a command, named after its function. `traits` are `Command`'s fields."""

    def register(function: Function) -> Function:
        _loaded[function.__name__] = Command(function, examples, **traits)
        return function

    return register


def invoke(context: Context, command: Command, arguments: Mapping[str, object]) -> Result:
    """Converts the arguments, resolves the caller, authorises them, and runs the command."""
    context.runtime.refresh()
    given = _converted(command.parameters, as_named_now(arguments))
    for name, parameter in command.parameters.items():
        if parameter.default is REQUIRED and name not in given:
            raise InvalidArguments(f"{command.name} needs {name}")
    context = context.as_caller(session_key=given.get("session_key") or context.caller.session_key)
    if link := context.settings.link:
        from engine.frontends.link import invoke_linked  # which imports this module

        if result := invoke_linked(context, link, command, given):
            return result
    context = in_project(context)
    if not command.guests:
        context.access.require_owner()
    return command.function(context, **given)


def run(context: Context, name: str, /, **arguments: object) -> Any:
    return invoke(context, command_named(name), arguments)


def invoke_with_caller(context: Context, command: Command, params: Mapping[str, object]) -> Result:
    """Invokes a command whose parameters have `Caller`'s fields among them, as RPC's do."""
    caller = {name: value for name, value in params.items() if name in _CALLER}
    arguments = {name: value for name, value in params.items() if name not in _CALLER}
    return invoke(context.as_caller(**_converted(_CALLER, caller)), command, arguments)


@cache
def method_names() -> dict[str, tuple[str, str]]:
    """Every command as Python spells it, with its subject and module. Importing all would treble start-up."""
    return {
        name: (subject, f"engine.{module.replace('/', '.')}")
        for subject, modules in SUBJECTS.items()
        for module in modules.split()
        for name in _DECLARATION.findall((Path(__file__).parents[1] / f"{module}.py").read_text("utf-8"))
    }


def find_command(name: str, front_end: FrontEnd | None = None) -> Command | None:
    """Loads a command, spelled with spaces, dashes or underscores, if this front end offers it."""
    spelled = name.replace(" ", "_").replace("-", "_")
    for method in {spelled, f"{spelled}_"} & method_names().keys():
        import_module(method_names()[method][1])
        if front_end is None or _loaded[method].only in (None, front_end):
            return _loaded[method]
    return None


def command_named(name: str) -> Command:
    if not (found := find_command(name)):
        require_known("command", [name], [known.name for known in all_commands()])
    return cast(Command, found)


def all_commands() -> list[Command]:
    return list(map(command_named, method_names()))


def _converted(declared: Mapping[str, Declared], given: Mapping[str, object]) -> dict[str, Any]:
    fit = {name: storable(value) if isinstance(value, str) else value for name, value in given.items()}
    return converted(declared, fit, "parameter")
