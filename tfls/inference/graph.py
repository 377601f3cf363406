"""A module's units, and which of them each one reads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from tfls.inference.units import Unit, address_of, assignment_unit, declarations_in, detached, units_of
from tfls.syntax.document import Document
from tfls.syntax.tree import Attribute, Item


class Graph:
    """Takes from a `previous` graph every unit whose declaration has not changed, and with it what was inferred."""

    def __init__(self, documents: Sequence[Document], tfvars: Sequence[Document], previous: "Graph | None") -> None:
        self._earlier = previous._built if previous else {}
        self._built: dict[object, list[Unit]] = {}
        self.units: dict[str, Unit] = {}
        self.duplicates: list[tuple[Unit, Unit]] = []
        self.cycles: list[list[Unit]] = []
        self._declare(documents)
        for item in (item for document in tfvars for item in document.items if isinstance(item, Attribute)):
            self._add(item, self._earlier.get(item) or [assignment_unit(item)])
        self._broken: dict[str, frozenset[str]] = {}
        self._untangle()
        self._earlier = {}

    def needs(self, unit: Unit) -> Sequence[str]:
        """What must be inferred before the unit. Reads that close a cycle are left out, and are unknown."""
        cycle = self._broken.get(unit.key)
        return [key for key in unit.reads if key not in cycle] if cycle else unit.reads

    def of_kind(self, *kinds: str) -> list[Unit]:
        return [unit for unit in self.units.values() if unit.kind in kinds]

    def readers_of(self, keys: Iterable[str]) -> set[str]:
        """These units, and all that read them through any number of others."""
        found = set(keys)
        pending = list(found)
        while pending:
            fresh = [reader for reader in self.readers.get(pending.pop(), ()) if reader not in found]
            found.update(fresh)
            pending += fresh
        return found

    @cached_property
    def readers(self) -> dict[str, list[str]]:
        readers: dict[str, list[str]] = {}
        for unit in self.units.values():
            for key in unit.reads:
                readers.setdefault(key, []).append(unit.key)
        return readers

    def _declare(self, documents: Sequence[Document]) -> None:
        overrides: dict[str | None, list[Item]] = {}
        declarations: list[Item] = []
        for document in documents:
            for item in declarations_in(document.items):
                if _is_override(document.path):
                    overrides.setdefault(address_of(item), []).append(item)
                else:
                    declarations.append(item)
        unnamed = 0
        for item in declarations:
            address = address_of(item)
            first = self.units.get(address or "")
            if not address or first:
                unnamed += 1
            key = f"{address or item.name}#{unnamed}" if not address or first else address
            identity = (item, key, *overrides.get(key, ()))
            self._add(identity, self._earlier.get(identity) or units_of(item, key, overrides.get(key, ())))
            if first:
                self.duplicates.append((self.units[key], first))

    def _add(self, identity: object, units: list[Unit]) -> None:
        self._built[identity] = units
        for unit in units:
            self.units[unit.key] = unit

    def _untangle(self) -> None:
        edges = {key: unit.reads for key, unit in self.units.items() if unit.reads and unit.kind != "validation"}
        for unit in self.of_kind("body"):
            # Terraform orders whole resources, so a cycle through their arguments is one too.
            others = (key for key in unit.reads if key != unit.address)
            edges[unit.address] = (*edges.get(unit.address, ()), *others)
        for component in _cycles_in(edges):
            for call in [self.units[key] for key in component if self.units[key].kind == "call"]:
                self._add(call, self._earlier.get(call) or detached(call))
                edges[call.key] = self.units[call.key].reads
            for cycle in _cycles_in({key: edges[key] for key in component}):
                self._broken |= dict.fromkeys(cycle, frozenset(cycle))
                self.cycles.append([self.units[key] for key in sorted(cycle)])


def _is_override(path: Path) -> bool:
    stem = path.name.removesuffix(".json").rpartition(".")[0]
    return stem == "override" or stem.endswith("_override")


def _cycles_in(edges: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """The strongly connected components that hold a cycle, by Tarjan's method with an explicit stack."""
    lowest: dict[str, int] = {}
    stack: list[str] = []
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
