"""One page of a list."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, TypeVar

from engine.common.declared import Positive

PageNumber = Annotated[Positive, "Which page of the list."]
PageSize = Annotated[Positive, "How many to a page."]

Item = TypeVar("Item")


def page_of(items: Iterable[Item], page: int, size: int) -> tuple[list[Item], bool]:
    """Gives a page's items, and whether more follow. It reads no further than it must."""
    start = min((page - 1) * size, 1 << 62)
    found = list(islice(items, start, start + size + 1))
    return found[:size], len(found) > size
