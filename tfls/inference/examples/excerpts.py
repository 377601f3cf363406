"""The part of a block that decides one question. Inferring that alone spares the rest, and all that only it reads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tfls.cache import recent
from tfls.inference.modules.graph import holds_a_precondition
from tfls.inference.modules.units import Unit, reads_of
from tfls.syntax import tree

_REPEATING = ("for_each", "count", "iterator")


@recent
def excerpt_at(unit: Unit, site: tree.Node) -> Unit:
    """The argument that holds a place, with all that decides whether it is evaluated."""
    is_cut = unit.kind in ("body", "call") and any(_holds(item, site) for item in unit.items)
    return _with_only(unit, [*_on_the_way(unit.items, site), *_lifecycles(unit.items)]) if is_cut else unit


@recent
def excerpt_of_checks(unit: Unit) -> Unit:
    """The preconditions of a resource."""
    if unit.kind != "body":
        return unit
    checks = (item for item in unit.items if item.name in _REPEATING or holds_a_precondition([item]))
    return _with_only(unit, [*checks, *_lifecycles(unit.items)])


def _with_only(unit: Unit, kept: Sequence[tree.Item]) -> Unit:
    items = tuple(dict.fromkeys(kept))
    read = {*reads_of([item for item in items if item is not unit.repetition]), unit.instances_key}
    return replace(unit, items=items, reads=tuple(key for key in unit.reads if key in read))


def _on_the_way(items: Sequence[tree.Item], site: tree.Node) -> Iterator[tree.Item]:
    for item in items:
        if isinstance(item, tree.Attribute):
            yield from [item] * (item.name in (*_REPEATING, "source", "version") or _holds(item, site))
        elif _holds(item, site) and item.name != "lifecycle":
            yield replace(item, items=tuple(_on_the_way(item.items, site)))


def _lifecycles(items: Sequence[tree.Item]) -> list[tree.Block]:
    return tree.blocks_named(items, "lifecycle")


def _holds(item: tree.Item, site: tree.Node) -> bool:
    return item.anchor.file is site.anchor.file and item.start <= site.start and site.end <= item.end
