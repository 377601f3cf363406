"""Walks a graph that is given by each node's neighbours."""

from collections.abc import Callable, Iterable
from typing import TypeVar

_Node = TypeVar("_Node")


def reachable(starts: Iterable[_Node], neighbours: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """The starts themselves, and then all that any number of steps lead to, the nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:
        found += (fresh := [other for other in dict.fromkeys(neighbours(node)) if other not in seen])
        seen.update(fresh)
    return found
