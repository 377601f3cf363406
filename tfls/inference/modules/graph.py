"""A module's units, and which of them each one reads."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

from tfls.inference.modules.cycles import cycles_in
from tfls.inference.modules.patching import GraphVersion, change_reads, reads_by, spliced
from tfls.inference.modules.units import (
    Key,
    Part,
    Unit,
    assignment_unit,
    detached,
    reads_in_order,
    reads_of,
    setting_key,
    setting_unit,
    units_of,
)
from tfls.language.addresses import address_of, declarations_in
from tfls.language.file_kinds import is_override, may_be_for_terragrunt
from tfls.language.overrides import overriding_key
from tfls.reachability import reachable
from tfls.syntax.differences import difference
from tfls.syntax.document import Document, items_of
from tfls.syntax.tree import Attribute, Block, Item, blocks_named

_LATER_PARTS: tuple[Part, ...] = ("body", "validation")


class Graph:
    """`declared` has the unit that each address refers to.

    From a `previous` graph it takes every unit whose declaration has not changed, and with it what was inferred.
    It takes that graph's tables too, which must not be used afterwards.
    """

    def __init__(self, documents: Sequence[Document], tfvars: Sequence[Document], previous: "Graph | None") -> None:
        self._items = items_of(documents)
        self._tfvars = tfvars
        self._earlier = previous._built if previous else {}
        self._built: dict[object, list[Unit]] = {}
        self.units: dict[Key, Unit] = {}
        self.declared: dict[str, Unit] = {}
        self.duplicates: list[tuple[Unit, Unit]] = []
        self.cycles: list[list[Unit]] = []
        self._broken: dict[Key, frozenset[Key]] = {}
        self._by_kind: dict[tuple[str, ...], list[Unit]] = {}
        self._readers: dict[Key, list[Key]] | None = None
        self._upstream: dict[Key, list[Key]] = {}
        self._with_arguments: WeakKeyDictionary[Unit, Unit] = (
            previous._with_arguments if previous else WeakKeyDictionary()
        )
        self._ranks: dict[Key, int] | None = None
        self._changed: set[Key] = set()
        self._is_terragrunts = any(may_be_for_terragrunt(document.path.name) for document in documents)
        self._is_plain = not self._is_terragrunts and not any(is_override(one.path.name) for one in documents)
        if not (previous and self._is_plain and previous._is_plain and self._patch(previous)):
            self._build(documents, previous)
        self.version: GraphVersion = previous.version.followed_by(self._changed) if previous else GraphVersion()
        self._earlier = {}

    def needs(self, unit: Unit) -> Sequence[Key]:
        """What must be inferred before the unit. Reads that close a cycle are left out, and are unknown."""
        cycle = self._broken and self._broken.get(unit.key)
        return [key for key in unit.reads if key not in cycle] if cycle else unit.reads

    def of_kind(self, *kinds: str) -> list[Unit]:
        if kinds not in self._by_kind:
            self._by_kind[kinds] = [unit for unit in self.units.values() if unit.kind in kinds]
        return self._by_kind[kinds]

    def in_order(self, keys: Collection[Key]) -> list[Key]:
        if len(keys) > 1 and self._ranks is None:
            self._ranks = dict(zip(self.units, itertools.count()))
        return sorted(filter(self.units.__contains__, keys), key=self._ranks.__getitem__ if self._ranks else None)

    def readers_of(self, keys: Iterable[Key]) -> set[Key]:
        """These units, and all that read them through any number of others."""
        found, readers = set(keys), self.readers
        level = found
        while level:
            level = {reader for key in level for reader in readers.get(key, ())} - found
            found |= level
        return found

    def upstream_of(self, key: Key) -> list[Key]:
        """All that Terraform must get through before a unit, including the bodies of the resources that it reads."""

        def before(later: Key) -> Iterable[Key]:
            reads = self._reads_of_block(later)
            wholes = (one.of_part(part) for one in reads if one.address != key.address for part in _LATER_PARTS)
            return filter(self.units.__contains__, (*reads, *wholes))

        if key not in self._upstream:
            self._upstream[key] = reachable([key], before)[1:]
        return self._upstream[key]

    def _reads_of_block(self, key: Key) -> Sequence[Key]:
        """Terraform starts on a block's `count` or `for_each` only when it has all that the arguments read."""
        parts = (key.of_part(part) for part in ("value", "body") if key.part == "instances")
        arguments = (read for part in parts if part in self.units for read in self.units[part].reads)
        return [*self.units[key].reads, *(read for read in arguments if read.address != key.address)]

    def downstream_of(self, keys: Iterable[Key]) -> set[Key]:
        """These units, and all that have one of them upstream."""
        readers = self.readers

        def next_to(key: Key) -> tuple[Key, ...]:
            return *readers.get(key, ()), Key(key.address, "value", key.copy), Key(key.address, "instances", key.copy)

        return set(reachable(keys, next_to))

    @cached_property
    def with_arguments(self) -> dict[Key, Unit]:
        """The units, where a resource's value reads all that its body does."""
        units = dict(self.units)
        for body in self.of_kind("body"):
            if body not in self._with_arguments:
                own = units[body.key.of_part("value")]
                self._with_arguments[body] = replace(own, reads=tuple(key for key in body.reads if key != own.key))
            units[self._with_arguments[body].key] = self._with_arguments[body]
        return units

    @cached_property
    def unlike_in_scenarios(self) -> list[Key]:
        return [unit.key for unit in self.units.values() if unit.is_unlike_in_scenarios]

    @cached_property
    def with_preconditions(self) -> list[Key]:
        return [unit.key for unit in self.of_kind("body", "output", "other") if holds_a_precondition(unit.items)]

    @cached_property
    def call_count(self) -> int:
        return len(self.of_kind("call"))

    @property
    def readers(self) -> dict[Key, list[Key]]:
        if self._readers is None:
            self._readers = {}
            for unit in self.units.values():
                for key in unit.reads:
                    self._readers.setdefault(key, []).append(unit.key)
        return self._readers

    def _patch(self, previous: "Graph") -> bool:
        """Replaces only the declarations that differ. It gives up on those that are not simply named, and on cycles."""
        start, old_end, new_end = difference(previous._items, self._items)
        gone, come = [*declarations_in(previous._items[start:old_end])], [*declarations_in(self._items[start:new_end])]
        freed, addresses = set(map(address_of, gone)), [address_of(item) or "" for item in come]
        is_named = None not in freed and all(addresses) and len(set(addresses)) == len(come)
        if not is_named or self._tfvars != previous._tfvars or any(map(previous.declared.get, set(addresses) - freed)):
            return False
        self._built = previous._built
        earlier = {item: self._built.pop(item) for item in gone}
        old = [unit for units in earlier.values() for unit in units]
        for item, address in zip(come, addresses, strict=True):
            self._built[item] = earlier.get(item) or units_of(item, Key(address))
        new = [unit for item in come for unit in self._built[item]]
        before = next((address for at in reversed(range(start)) for address in _last_address(self._items[at])), None)
        return before != "" and self._replace(previous, old, new, previous.declared[before] if before else None)

    def _replace(self, previous: "Graph", old: list[Unit], new: list[Unit], after: Unit | None) -> bool:
        """`after` is the declared unit that comes before the old ones."""
        last = self._built[after.declaration][-1].key if after else None
        self._readers = previous.readers
        self.units = spliced(previous.units, last, [unit.key for unit in old], {unit.key: unit for unit in new})
        if previous._ranks and self.units is previous.units:
            self._ranks = ranks = previous._ranks
            first = ranks[old[0].key] if old else ranks[last] + 1 if last else 0
            for unit in old:
                del ranks[unit.key]
            ranks.update(zip((unit.key for unit in new), itertools.count(first)))
        owners = {unit.address: unit for unit in new if unit.owns_address}
        addresses = [unit.address for unit in old if unit.owns_address]
        self.declared = spliced(previous.declared, after.address if after else None, addresses, owners)
        changed = set(old) ^ set(new)
        kinds = {unit.kind for unit in (*old, *new)}
        self._by_kind = {asked: units for asked, units in previous._by_kind.items() if kinds.isdisjoint(asked)}
        was, now = reads_by(changed.intersection(old)), reads_by(changed.intersection(new))
        change_reads(self._readers, was - now, now - was)
        self._changed = {unit.key for unit in changed}
        self._upstream = previous._upstream
        for key in self.downstream_of(self._changed) if self._upstream else ():
            self._upstream.pop(key, None)
        # Whether a resource waits for an action depends on more than what it reads.
        rewired = (reader for read, reader in now if (read, reader) not in was or read.address.startswith("action."))
        return not any(cycles_in(self._edges(self.downstream_of(rewired))))

    def _build(self, documents: Sequence[Document], previous: "Graph | None") -> None:
        self._built, self.units, self.declared, self._by_kind, self._upstream = {}, {}, {}, {}, {}
        self._readers = self._ranks = None
        self._declare(documents)
        self._add_settings(self._items if self._is_terragrunts else (), ())
        for item in (item for document in self._tfvars for item in document.items if isinstance(item, Attribute)):
            self._add(item, self._earlier.get(item) or [assignment_unit(item)])
        self._is_plain &= not self.duplicates
        self._untangle()
        if previous:
            self._changed.update(dict(self.units.items() ^ previous.units.items()), self._broken, previous._broken)

    def _declare(self, documents: Sequence[Document]) -> None:
        overrides: dict[str | None, list[Item]] = {}
        declarations: list[Item] = []
        for document in documents:
            declaring = blocks_named(document.items, "locals") if self._is_terragrunts else document.items
            for item in declarations_in(declaring):
                if is_override(document.path.name):
                    overrides.setdefault(overriding_key(item), []).append(item)
                else:
                    declarations.append(item)
        unnamed = 0
        for item in declarations:
            address = address_of(item)
            first = self.declared.get(address or "")
            if not address or first:
                unnamed += 1
            key = Key(address or item.name, copy=unnamed) if not address or first else Key(address)
            overriding = overrides.get(target, ()) if not first and (target := overriding_key(item)) else ()
            identity = (item, key, *overriding) if key.copy or overriding else item
            self._add(identity, self._earlier.get(identity) or units_of(item, key, overriding))
            if first:
                self.duplicates.append((self.units[key], first))

    def _add_settings(self, items: Sequence[Item], around: tuple[Block, ...]) -> None:
        for item in items:
            if isinstance(item, Attribute):
                identity = item, setting_key(around, item.name)
                self._add(identity, self._earlier.get(identity) or [setting_unit(item, around)])
            elif item.name != "locals":
                self._add_settings(item.items, (*around, item))

    def _add(self, identity: object, units: list[Unit]) -> None:
        self._built[identity] = units
        for unit in units:
            self.units[unit.key] = unit
            if unit.owns_address:
                self.declared[unit.address] = unit

    def _edges(self, keys: Iterable[Key]) -> dict[Key, Sequence[Key]]:
        units = [unit for unit in map(self.units.get, keys) if unit and unit.reads and unit.kind != "validation"]
        edges: dict[Key, Sequence[Key]] = {unit.key: unit.reads for unit in units}
        for body in (unit for unit in units if unit.kind == "body"):
            # Terraform orders whole resources, so a cycle through their arguments is one too.
            own = body.key.of_part("value")
            edges[own] = (*edges.get(own, ()), *(key for key in reads_in_order(body) if key != own))
        return edges

    def _untangle(self) -> None:
        edges = self._edges(self.units)
        for component in cycles_in(edges):
            self._is_plain = False
            for call in [self.units[key] for key in component if self.units[key].kind == "call"]:
                waiting = frozenset(item.name for item in call.items if not set(reads_of([item])).isdisjoint(component))
                self._add((call, waiting), self._earlier.get((call, waiting)) or detached(call, waiting))
                edges[call.key] = self.units[call.key].reads
            for cycle in cycles_in({key: edges[key] for key in component}):
                self._broken |= dict.fromkeys(cycle, frozenset(cycle))
                self.cycles.append([self.units[key] for key in sorted(cycle)])


def _last_address(item: Item) -> list[str]:
    """That of the last declaration in a top-level item, if it has any. It is empty if that has no address."""
    return [address_of(last) or "" for last in [*declarations_in([item])][-1:]]


def holds_a_precondition(items: Sequence[Item]) -> bool:
    blocks = (item for item in items if not isinstance(item, Attribute))
    return any(block.name == "precondition" or holds_a_precondition(block.items) for block in blocks)
