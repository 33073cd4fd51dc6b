"""Programs written against a release keep working."""

import ast
import inspect
from collections import Counter
from pathlib import Path

import pytest

import engine
from engine import errors
from engine.registry import all_commands, method_names
from tests.released.surface import surface

RELEASES = sorted(Path(__file__).parent.glob("*.txt"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_nothing_that_was_released_has_gone(release):
    assert sorted(set(release.read_text("utf-8").splitlines()) - surface()) == []


def test_every_result_and_error_is_exported():
    returned = [command.function.__annotations__["return"] for command in all_commands()]
    results = {kind for union in returned for kind in getattr(union, "__args__", [union])}
    kinds = [*results, *dict(inspect.getmembers(errors, inspect.isclass)).values()]
    assert [kind.__name__ for kind in kinds if getattr(engine, kind.__name__, None) is not kind] == []
    assert {kind.__name__ for kind in kinds} <= set(engine.__all__)


def test_a_type_checker_sees_every_command():
    source = Path(engine.__file__).with_name("typed_methods.pyi").read_text("utf-8")
    assert [name for name in method_names() if f" {name} = _method({name}.{name})" not in source] == []


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in Path(engine.__file__).parent.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
