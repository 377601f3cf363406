"""A graph's tables after an edit, which are changed in place where that keeps their order, and what has changed."""

from collections.abc import Iterable
from typing import TypeVar

from tfls.inference.modules.units import Key, Unit

_Name = TypeVar("_Name")
# What is read, and by which unit.
_Read = tuple[Key, Key]


class GraphVersion:
    """A graph's place among the edits of its module. Whoever keeps one can later ask what it has missed."""

    def __init__(self) -> None:
        self._next: tuple[set[Key], GraphVersion] | None = None

    def followed_by(self, changed: set[Key]) -> "GraphVersion":
        self._next = changed, GraphVersion()
        return self._next[1]

    def changed_since(self) -> set[Key]:
        """The keys whose units are new, gone or other, or may have other needs."""
        found, version = set[Key](), self
        while version._next:
            changed, version = version._next
            found |= changed
        return found


def spliced(
    table: dict[_Name, Unit], after: _Name | None, gone: list[_Name], come: dict[_Name, Unit]
) -> dict[_Name, Unit]:
    """In the order that a cold start would give. It is the same table, unless a name must go in between others."""
    if gone == list(come):
        table.update(come)
        return table
    if not come or next(reversed(table), None) == (gone[-1] if gone else after):
        for name in gone:
            del table[name]
        table.update(come)
        return table
    names, units = list(table), list(table.values())
    start = names.index(after) + 1 if after else 0
    names[start : start + len(gone)], units[start : start + len(gone)] = come, come.values()
    return dict(zip(names, units, strict=True))


def reads_by(units: Iterable[Unit]) -> set[_Read]:
    return {(read, unit.key) for unit in units for read in unit.reads}


def change_reads(readers: dict[Key, list[Key]], gone: set[_Read], come: set[_Read]) -> None:
    for read, reader in sorted(come):
        readers.setdefault(read, []).append(reader)
    for read in {read for read, _ in gone}:
        readers[read] = [reader for reader in readers[read] if (read, reader) not in gone]
        if not readers[read]:
            del readers[read]
