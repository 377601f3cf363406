"""What `moved` blocks, and the moves that Terraform implies, do to the addresses in a state."""

import contextlib
import graphlib
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.language.instances import ANY_KEY, Address, Leg, blocks_of, may_hold, with_key
from tfls.language.static_references import target_of
from tfls.syntax import tree
from tfls.syntax.document import items_of


class Move(NamedTuple):
    """It holds in every instance of the module that the calls `within` lead to."""

    within: tuple[str, ...]
    source: Address
    target: Address
    block: tree.Block | None = None

    @property
    def is_of_whole_blocks(self) -> bool:
        """Whether every instance moves, and keeps its key."""
        return self.source[-1].key is None and self.target[-1].key is None

    def pattern(self, end: Address) -> Address:
        return (
            *(Leg(call, ANY_KEY) for call in self.within),
            *(with_key(end, ANY_KEY) if self.is_of_whole_blocks else end),
        )

    def applied_to(self, address: Address) -> Address | None:
        start, end = len(self.within), len(self.within) + len(self.source)
        if len(address) < end or blocks_of(address[:start]) != self.within:
            return None
        key = address[end - 1].key
        source, target = (with_key(one, key) if self.is_of_whole_blocks else one for one in (self.source, self.target))
        return (*address[:start], *target, *address[end:]) if address[start:end] == source else None


class Configuration:
    """What a root module and all below it declare, whatever instances they have."""

    def __init__(self, root: Module) -> None:
        self.modules = dict(_modules_from(root, ()))
        self.moves = [move for within, module in self.modules.items() for move in moves_in(module, within)]

    def block_at(self, blocks: tuple[str, ...]) -> Unit | None:
        module = self.modules.get(blocks[:-1])
        return module.graph.declared.get(blocks[-1]) if module and blocks else None

    def blocks_named(self, name: str, end: str) -> Iterator[tuple[tuple[str, ...], tree.Block, Address]]:
        """Each with the calls that lead to its module, and the address that its argument `end` names."""
        for within, module in self.modules.items():
            for block in _blocks(module, name):
                if address := _address_in(block, end):
                    yield within, block, address


def moves_in(module: Module, within: tuple[str, ...]) -> Iterator[Move]:
    for block in _blocks(module, "moved"):
        if (source := _address_in(block, "from")) and (target := _address_in(block, "to")) and source != target:
            yield Move(within, source, target, block)


def after_moves(
    state: Collection[Address], configuration: Configuration, more: Sequence[Move] = ()
) -> dict[Address, Address]:
    """The new address of each instance. Nothing moves to where something is already."""
    stated = [*configuration.moves, *more]
    earlier = {address: address for address in state}
    for move in _in_order([*stated, *_implied(state, configuration, stated)]):
        moving = {address: new for address in earlier if (new := move.applied_to(address))}
        length = len(move.within) + len(move.target)
        taken = {_place_of(address, length, move) for address in earlier if moving and len(address) >= length}
        free = {old: new for old, new in moving.items() if _place_of(new, length, move) not in taken}
        earlier = {free.get(address, address): first for address, first in earlier.items()}
    return {first: address for address, first in earlier.items()}


def _place_of(address: Address, length: int, move: Move) -> Address:
    return with_key(address[:length], None) if move.is_of_whole_blocks else address[:length]


def _implied(state: Collection[Address], configuration: Configuration, stated: Sequence[Move]) -> Iterator[Move]:
    """A resource that gains or loses its `count` keeps its one instance, unless a `moved` block names it."""
    named = {(*move.within, *blocks_of(end)) for move in stated for end in (move.source, move.target)}
    for address in (one for one in state if one and not one[-1].block.startswith("module.")):
        unit = configuration.block_at(blocks_of(address))
        has_count = unit and unit.repetition and unit.repetition.name == "count"
        key = address[-1].key
        if (
            unit
            and blocks_of(address) not in named
            and (key is None if has_count else key == 0 and not unit.repetition)
        ):
            yield Move((), address, with_key(address, 0 if has_count else None))


def _in_order(moves: list[Move]) -> list[Move]:
    """What leads to a move's source comes first, and so do the moves inside a module that is about to leave."""
    ends = [(move.pattern(move.source), move.pattern(move.target)) for move in moves]
    by_start: dict[str, list[int]] = {}
    for position, pair in enumerate(ends):
        for start in {end[0].block for end in pair}:
            by_start.setdefault(start, []).append(position)
    sorter = graphlib.TopologicalSorter[int]()
    for position, pair in enumerate(ends):
        near = {other for end in pair for other in by_start[end[0].block]} - {position}
        sorter.add(position, *(other for other in sorted(near) if _waits_for(pair, ends[other])))
    with contextlib.suppress(graphlib.CycleError):
        return [moves[position] for position in sorter.static_order()]
    return moves


def _waits_for(move: tuple[Address, Address], other: tuple[Address, Address]) -> bool:
    def lies_in(inner: Address, outer: Address) -> bool:
        return len(inner) > len(outer) and may_hold(outer, inner)

    (source, target), (other_source, other_target) = move, other
    if len(source) == len(other_target) and may_hold(source, other_target):
        return True
    is_in_what_arrives = lies_in(source, other_target) or lies_in(target, other_target)
    takes_it_along = lies_in(other_source, source) or lies_in(other_target, source)
    # A move inside a call whose keys change is the same before and after.
    keeps_its_call = blocks_of(source) == blocks_of(target) and lies_in(other_source, target)
    return is_in_what_arrives or (takes_it_along and not keeps_its_call)


def _modules_from(module: Module, within: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Module]]:
    yield within, module
    for call, child in module.children():
        yield from _modules_from(child, (*within, call.address))


def _blocks(module: Module, name: str) -> list[tree.Block]:
    return tree.blocks_named(items_of([one for one in module.sources.documents if one.file.holds(name)]), name)


def _address_in(block: tree.Block, name: str) -> Address | None:
    """A key that is worked out, as in an `import` block, may be any."""
    attribute = tree.attribute_named(block.items, name)
    target = attribute and target_of(attribute.value)
    if not target:
        return None
    return tuple(Leg(at, key if key is None or isinstance(key, str | int) else ANY_KEY) for at, key in target.legs)
