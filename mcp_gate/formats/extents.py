"""A locator for formats whose positions are all worked out in one pass."""

from collections.abc import Callable
from functools import cache

from mcp_gate.model.documents import DocPath, Extent, Locator


def table_locator(scan: Callable[[], dict[DocPath, Extent]]) -> Locator:
    """`scan` runs once, and only if a position is ever asked for."""
    table = cache(scan)

    def locate(path: DocPath) -> Extent:
        while path and path not in table():
            path = path[:-1]
        return table().get(path, Extent(0, 0, 0, 0))

    return locate
