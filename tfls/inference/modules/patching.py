"""A graph's tables after an edit, made by copying them whole, which is fast, and changing the few entries."""

from collections.abc import Iterable
from typing import TypeVar

from tfls.inference.modules.units import Key, Unit

_Name = TypeVar("_Name")
# What is read, and by which unit.
_Read = tuple[Key, Key]


def spliced(
    old: dict[_Name, Unit], after: _Name | None, gone: list[_Name], come: dict[_Name, Unit]
) -> dict[_Name, Unit]:
    """In the order that a cold start would give."""
    if gone == list(come):
        return old | come
    if not come or next(reversed(old), None) == (gone[-1] if gone else after):
        kept = old.copy()
        for name in gone:
            del kept[name]
        kept.update(come)
        return kept
    names, units = list(old), list(old.values())
    start = names.index(after) + 1 if after else 0
    names[start : start + len(gone)], units[start : start + len(gone)] = come, come.values()
    return dict(zip(names, units, strict=True))


def reads_by(units: Iterable[Unit]) -> set[_Read]:
    return {(read, unit.key) for unit in units for read in unit.reads}


def with_other_reads(old: dict[Key, list[Key]], gone: set[_Read], come: set[_Read]) -> dict[Key, list[Key]]:
    readers = old | {read: list(old.get(read, ())) for read in {read for read, _ in (*gone, *come)}}
    for read, reader in sorted(come):
        readers[read].append(reader)
    for read in {read for read, _ in gone}:
        readers[read] = [reader for reader in readers[read] if (read, reader) not in gone]
        if not readers[read]:
            del readers[read]
    return readers
