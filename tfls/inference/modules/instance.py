"""A module inferred under one set of variable values, incrementally."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from tfls.inference.modules.evaluation import UNKNOWN, Memo, Result, evaluate
from tfls.inference.modules.units import Key, Unit
from tfls.syntax.tree import Node
from tfls.values.model import Value, is_same

if TYPE_CHECKING:
    from tfls.inference.modules.module import Module


class Instance:
    """The generic instance knows only each variable's type.

    Any other has a `base`, and values bound to some variables. It infers only their readers, and asks the base for
    the rest. `depth` counts the module calls that bound values on the way here.
    """

    def __init__(self, module: Module, base: Instance | None = None, depth: int = 0) -> None:
        self.module = module
        self.base = base
        self.depth = depth
        self._bindings: dict[Key, Result] = {}
        self._memos: dict[Key, Memo] = {}
        self._children: dict[Key, Instance] = {}
        self._own: set[Key] = set()
        self._fresh: dict[Key, Result] = {}
        self._outputs: dict[str, Result] | None = None
        self._revision: int | None = None
        self._shape: tuple[object, ...] = ()

    def bind(self, bindings: Mapping[str, Value]) -> None:
        earlier, self._bindings = self._bindings, {}
        for name, value in bindings.items():
            old = earlier.get(key := Key(f"var.{name}"))
            self._bindings[key] = old if old and is_same(old.value, value) else Result(value)
        if self._bindings != earlier:
            self._revision = None

    def value(self, address: str) -> Value:
        return self.result(Key(address)).value

    def result(self, key: Key) -> Result:
        """Infers what is stale among the unit and all that it reads. Chains run deeper than Python's stack."""
        self._refresh()
        fresh, graph = self._fresh, self.module.graph
        if key in fresh:
            return fresh[key]
        units, pending = graph.units, [key]
        while pending:
            current = pending[-1]
            if current in fresh:
                pending.pop()
            elif current in self._bindings:
                fresh[current] = self._bindings[current]
            elif self.base and current not in self._own:
                fresh[current] = self.base.result(current)
            elif missing := [need for need in graph.needs(units[current]) if need not in fresh and need in units]:
                pending += missing
            else:
                fresh[current] = self._update(units[current]).result
        return fresh[key]

    def memo(self, key: Key) -> Memo:
        self.result(key)
        return self._memos[key]

    def own_keys(self) -> list[Key]:
        """The units that this instance infers itself."""
        self._refresh()
        units = self.module.graph.units
        return [key for key in units if key in self._own and key not in self._bindings] if self.base else list(units)

    def outputs(self) -> dict[str, Result]:
        self._refresh()
        if self._outputs is None:
            outputs = [unit for unit in self.module.graph.of_kind("output") if unit.owns_address]
            self._outputs = {unit.name: self.result(unit.key) for unit in outputs}
        return self._outputs

    def trace(self, unit: Unit) -> dict[Node, Value]:
        """The value of every node in a unit, and in the templates that it renders."""
        trace: dict[Node, Value] = {}
        self.evaluate(unit, trace)
        return trace

    def evaluate(self, unit: Unit, trace: dict[Node, Value] | None = None) -> Memo:
        """Infers a unit, which need not be one of the module's own, and remembers nothing of it."""
        self._refresh()
        for key in self.module.graph.needs(unit):
            if key in self.module.graph.units:
                self.result(key)
        return evaluate(self, unit, self._reads(unit), trace)

    def specialize(self, call: Unit, child: Module, bindings: Mapping[str, Value]) -> Instance:
        instance = self._children.get(call.key)
        if instance is None or instance.module is not child:
            instance = self._children[call.key] = Instance(child, child.generic, self.depth + 1)
        instance.bind(bindings)
        return instance

    def _refresh(self) -> None:
        module = self.module
        if self._revision == module.host.revision:
            return
        module.refresh()
        self._revision, self._fresh, self._outputs = module.host.revision, {}, None
        if self._shape[:1] != (module.environment,):
            self._memos.clear()
        shape = module.environment, module.graph, list(self._bindings)
        if shape != self._shape:
            self._shape = shape
            self._own = module.graph.readers_of(self._bindings) if self.base else set()
            self._memos = {key: memo for key, memo in self._memos.items() if key in module.graph.units}
            self._children = {key: child for key, child in self._children.items() if key in module.graph.units}

    def _reads(self, unit: Unit) -> list[Result | None]:
        needs = self.module.graph.needs(unit)
        if needs is unit.reads:
            return list(map(self._fresh.get, needs))
        return [self._fresh.get(key) if key in needs else UNKNOWN for key in unit.reads]

    def _update(self, unit: Unit) -> Memo:
        reads, old = self._reads(unit), self._memos.get(unit.key)
        if old and old.unit is unit and old.reads == reads and all(ask() == seen for ask, seen in old.observations):
            return old
        memo = self._memos[unit.key] = evaluate(self, unit, reads)
        # Readers compare results by identity, so keeping an equal one is what spares them.
        if old and old.result.is_hearsay == memo.result.is_hearsay and is_same(old.result.value, memo.result.value):
            memo.result = old.result
        return memo
