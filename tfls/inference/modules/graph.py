"""A module's units, and which of them each one reads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from tfls.inference.modules.units import Key, Part, Unit, assignment_unit, detached, reads_in_order, units_of
from tfls.language.addresses import address_of, declarations_in
from tfls.language.file_kinds import is_override
from tfls.syntax.document import Document
from tfls.syntax.tree import Attribute, Item

_LATER_PARTS: tuple[Part, ...] = ("body", "validation")


class Graph:
    """`declared` has the unit that each address refers to.

    From a `previous` graph it takes every unit whose declaration has not changed, and with it what was inferred.
    """

    def __init__(self, documents: Sequence[Document], tfvars: Sequence[Document], previous: "Graph | None") -> None:
        self._earlier = previous._built if previous else {}
        self._built: dict[object, list[Unit]] = {}
        self.units: dict[Key, Unit] = {}
        self.declared: dict[str, Unit] = {}
        self.duplicates: list[tuple[Unit, Unit]] = []
        self.cycles: list[list[Unit]] = []
        self._declare(documents)
        for item in (item for document in tfvars for item in document.items if isinstance(item, Attribute)):
            self._add(item, self._earlier.get(item) or [assignment_unit(item)])
        self._broken: dict[Key, frozenset[Key]] = {}
        self._untangle()
        self._earlier = {}

    def needs(self, unit: Unit) -> Sequence[Key]:
        """What must be inferred before the unit. Reads that close a cycle are left out, and are unknown."""
        cycle = self._broken.get(unit.key)
        return [key for key in unit.reads if key not in cycle] if cycle else unit.reads

    def of_kind(self, *kinds: str) -> list[Unit]:
        return [unit for unit in self.units.values() if unit.kind in kinds]

    def readers_of(self, keys: Iterable[Key]) -> set[Key]:
        """These units, and all that read them through any number of others."""
        found = set(keys)
        pending = list(found)
        while pending:
            fresh = [reader for reader in self.readers.get(pending.pop(), ()) if reader not in found]
            found.update(fresh)
            pending += fresh
        return found

    def upstream_of(self, key: Key) -> list[Key]:
        """All that Terraform must get through before a unit, including the bodies of the resources that it reads."""
        found = {key: None}
        pending = [key]
        while pending:
            reads = self._reads_of_block(pending.pop())
            wholes = (
                read._replace(part=part) for read in reads if read.address != key.address for part in _LATER_PARTS
            )
            fresh = [read for read in (*reads, *wholes) if read in self.units and read not in found]
            found |= dict.fromkeys(fresh)
            pending += fresh
        return list(found)[1:]

    def _reads_of_block(self, key: Key) -> Sequence[Key]:
        """Terraform starts on a block's `count` or `for_each` only when it has all that the arguments read."""
        parts = (key._replace(part=part) for part in ("value", "body") if key.part == "instances")
        arguments = (read for part in parts if part in self.units for read in self.units[part].reads)
        return [*self.units[key].reads, *(read for read in arguments if read.address != key.address)]

    def downstream_of(self, keys: Iterable[Key]) -> set[Key]:
        """These units, and all that have one of them upstream."""
        found: set[Key] = set()
        pending = list(keys)
        while pending:
            if (key := pending.pop()) not in found:
                found.add(key)
                pending += (*self.readers.get(key, ()), key._replace(part="value"), key._replace(part="instances"))
        return found

    @cached_property
    def with_arguments(self) -> dict[Key, Unit]:
        """The units, where a resource's value reads all that its body does."""
        units = dict(self.units)
        for body in self.of_kind("body"):
            own = units[body.key._replace(part="value")]
            units[own.key] = replace(own, reads=tuple(key for key in body.reads if key != own.key))
        return units

    @cached_property
    def call_count(self) -> int:
        return len(self.of_kind("call"))

    @cached_property
    def readers(self) -> dict[Key, list[Key]]:
        readers: dict[Key, list[Key]] = {}
        for unit in self.units.values():
            for key in unit.reads:
                readers.setdefault(key, []).append(unit.key)
        return readers

    def _declare(self, documents: Sequence[Document]) -> None:
        overrides: dict[str | None, list[Item]] = {}
        declarations: list[Item] = []
        for document in documents:
            for item in declarations_in(document.items):
                if is_override(document.path.name):
                    overrides.setdefault(address_of(item), []).append(item)
                else:
                    declarations.append(item)
        unnamed = 0
        for item in declarations:
            address = address_of(item)
            first = self.declared.get(address or "")
            if not address or first:
                unnamed += 1
            key = Key(address or item.name, copy=unnamed) if not address or first else Key(address)
            overriding = () if key.copy else overrides.get(address, ())
            identity = (item, key, *overriding)
            self._add(identity, self._earlier.get(identity) or units_of(item, key, overriding))
            if first:
                self.duplicates.append((self.units[key], first))

    def _add(self, identity: object, units: list[Unit]) -> None:
        self._built[identity] = units
        for unit in units:
            self.units[unit.key] = unit
            if unit.owns_address:
                self.declared[unit.address] = unit

    def _untangle(self) -> None:
        edges = {key: unit.reads for key, unit in self.units.items() if unit.reads and unit.kind != "validation"}
        for unit in self.of_kind("body"):
            # Terraform orders whole resources, so a cycle through their arguments is one too.
            own = unit.key._replace(part="value")
            edges[own] = (*edges.get(own, ()), *(key for key in reads_in_order(unit) if key != own))
        for component in _cycles_in(edges):
            for call in [self.units[key] for key in component if self.units[key].kind == "call"]:
                self._add(call, self._earlier.get(call) or detached(call))
                edges[call.key] = self.units[call.key].reads
            for cycle in _cycles_in({key: edges[key] for key in component}):
                self._broken |= dict.fromkeys(cycle, frozenset(cycle))
                self.cycles.append([self.units[key] for key in sorted(cycle)])


def _cycles_in(edges: Mapping[Key, Sequence[Key]]) -> Iterator[list[Key]]:
    """The strongly connected components that hold a cycle, by Tarjan's method with an explicit stack."""
    lowest: dict[Key, int] = {}
    stack: list[Key] = []
    done = len(edges) + 1
    for root in edges:
        if root in lowest:
            continue
        lowest[root] = len(stack)
        path = [(root, len(stack), iter(edges[root]))]
        stack.append(root)
        while path:
            key, position, targets = path[-1]
            for target in targets:
                if target in edges and target not in lowest:
                    lowest[target] = len(stack)
                    path.append((target, len(stack), iter(edges[target])))
                    stack.append(target)
                    break
                lowest[key] = min(lowest[key], lowest.get(target, done))
            else:
                path.pop()
                if lowest[key] < position:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[key])
                    continue
                component = stack[position:]
                del stack[position:]
                lowest |= dict.fromkeys(component, done)
                if len(component) > 1 or key in edges[key]:
                    yield component
