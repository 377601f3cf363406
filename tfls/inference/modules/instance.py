"""A module inferred under one set of variable values, incrementally."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from tfls import limits
from tfls.inference.context import Context
from tfls.inference.host import Unavailable
from tfls.inference.modules.evaluation import UNKNOWN, Declarations, Memo, evaluate
from tfls.inference.modules.exact import make_exact
from tfls.inference.modules.graph import Graph
from tfls.inference.modules.module_calls import Result
from tfls.inference.modules.repetition import InstanceKey
from tfls.inference.modules.sharing import SharedWork
from tfls.inference.modules.units import Key, Unit, variable_key
from tfls.syntax.tree import Node
from tfls.values.model import Value, is_same


class InferredModule(Declarations, Protocol):
    """What an instance needs of its module."""

    graph: Graph
    generic: "Instance"
    shared: SharedWork

    def refresh(self) -> None: ...

    def child(self, call: Unit) -> "InferredModule | Unavailable": ...


class Mode(NamedTuple):
    """How the instances of one tree of calls are inferred.

    A scenario goes through every call and every instance of a block. `short_circuits` overrides the version in use.
    Below a call, `working_folder` is that of the module at the top, from which Terraform takes relative paths.
    """

    is_scenario: bool = False
    short_circuits: bool | None = None
    working_folder: Path | None = None
    terraform_workspace: str | None = None

    @property
    def is_exact(self) -> bool:
        """Whether it is one run of Terraform, in a known workspace, whose values are to be shown."""
        return self.terraform_workspace is not None


class Instance:
    """The generic instance knows only each variable's type.

    Any other has a `base`, and values bound to some variables. It infers only what those may change, and asks the
    base for the rest. The calls below it share its `allowance` of instances, so that they cannot multiply.
    """

    def __init__(self, module: InferredModule, base: "Instance | None" = None, mode: Mode | None = None) -> None:
        self.module = module
        self.base = base
        self.mode = mode or Mode()
        self.allowance = limits.EXACT_CALLS if self.mode.is_exact else limits.SPECIALIZED_CALLS
        self._given: Mapping[str, Value] = {}
        self._watch: Callable[[Node, Value], None] | None = None
        self._bindings: dict[Key, Result] = {}
        self._memos: dict[Key, Memo] = {}
        self._children: dict[Key, dict[InstanceKey, Instance]] = {}
        self._own: set[Key] = set()
        self._fresh: dict[Key, Result] = {}
        self._outputs: dict[str, Result] | None = None
        self._revision: int | None = None
        self._shape: tuple[object, ...] = ()

    @property
    def is_generic(self) -> bool:
        return self.base is None

    @property
    def may_specialize(self) -> bool:
        return self.allowance > 0

    def bind(self, bindings: Mapping[str, Value]) -> None:
        earlier, self._bindings = self._bindings, {}
        for name, given in bindings.items():
            old = earlier.get(key := variable_key(name))
            new = old if old and self._given.get(name) is given else self.module.shared.binding(key, given)
            self._bindings[key] = old if old and is_same(old.value, new.value) else new
        self._given = bindings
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
        units, pending = graph.with_arguments if self.mode.is_exact else graph.units, [key]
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
        is_own = not self.base or (key in self._own and key not in self._bindings)
        return self._memos[key] if is_own or not self.base else self.base.memo(key)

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

    def children(self, call: Key) -> "list[Instance]":
        """The child of a call, as inferred with the arguments of each of its instances."""
        keys = self.memo(call).specialized
        return [self._children[call][key] for key in keys] if not self.base or call in self._own else []

    def trace(self, unit: Unit) -> dict[Node, Value]:
        """The value of every node in a unit, and in the templates that it renders."""
        memo = self.memo(unit.key)
        if memo.trace is None:
            memo.trace = {}
            (self if self._memos.get(unit.key) is memo else self.base or self).evaluate(unit, memo.trace)
        return memo.trace

    def evaluate(self, unit: Unit, trace: dict[Node, Value] | None = None) -> Memo:
        """Infers a unit, which need not be one of the module's own, and remembers nothing of it."""
        self._refresh()
        for key in self.module.graph.needs(unit):
            if key in self.module.graph.units:
                self.result(key)
        return evaluate(self, unit, self._reads(unit), trace)

    def watched(self, unit: Unit, watch: Callable[[Node, Value], None]) -> None:
        """Calls `watch` each time that a node of the unit is evaluated. Only an exact instance does."""
        self.result(unit.key)
        self._watch = watch
        try:
            self.evaluate(unit)
        finally:
            self._watch = None

    def prepare(self, context: Context) -> None:
        context.is_scenario = self.mode.is_scenario
        context.work_in(self._working_folder)
        if self.mode.terraform_workspace is not None:
            context.watch = self._watch
            make_exact(context, self.mode.terraform_workspace)
        if self.mode.short_circuits is not None:
            context.short_circuits = self.mode.short_circuits

    def child(self, call: Unit) -> InferredModule | Unavailable:
        return self.module.child(call)

    def specialize(self, call: Unit, key: InstanceKey, bindings: Mapping[str, Value]) -> None:
        child, instances = self.child(call), self._children.setdefault(call.key, {})
        assert not isinstance(child, Unavailable)
        count = self.result(call.instances_key).value if key is not None else None
        share = (
            self.allowance // (self.module.graph.call_count * int((count and (count.number or count.length)) or 1)) - 1
        )
        instance = instances.get(key)
        if instance is None or instance.module is not child or instance.allowance != share:
            mode = self.mode._replace(working_folder=self._working_folder)
            instance = instances[key] = Instance(child, child.generic, mode)
            instance.allowance = share
        instance.bind(bindings)

    def outputs_of(self, call: Unit, key: InstanceKey, is_specialized: bool) -> dict[str, Result]:
        if is_specialized:
            return self._children[call.key][key].outputs()
        child = self.child(call)
        return {} if isinstance(child, Unavailable) else child.generic.outputs()

    @property
    def _working_folder(self) -> Path:
        return self.mode.working_folder or self.module.environment.folder

    def _refresh(self) -> None:
        module = self.module
        if self._revision == module.host.revision:
            return
        module.refresh()
        graph = module.graph
        self._revision, self._fresh, self._outputs = module.host.revision, {}, None
        if self._shape[:2] != (module.environment, graph.call_count):
            self._memos.clear()
        shape = module.environment, graph.call_count, graph, list(self._bindings)
        if shape != self._shape:
            self._shape = shape
            self._own = graph.readers_of([*self._bindings, *self._unlike_in_a_scenario()]) if self.base else set()
            self._memos = {key: memo for key, memo in self._memos.items() if key in graph.units}
            self._children = {key: children for key, children in self._children.items() if key in graph.units}

    def _unlike_in_a_scenario(self) -> list[Key]:
        if self.mode.is_exact:
            return list(self.module.graph.units)
        units = self.module.graph.units.values() if self.mode.is_scenario else ()
        return [unit.key for unit in units if unit.kind in ("call", "repetition") or unit.looks_for_files]

    def _reads(self, unit: Unit) -> list[Result | None]:
        needs = self.module.graph.needs(unit)
        if needs is unit.reads:
            return list(map(self._fresh.get, needs))
        return [self._fresh.get(key) if key in needs else UNKNOWN for key in unit.reads]

    def _update(self, unit: Unit) -> Memo:
        reads, old = self._reads(unit), self._memos.get(unit.key)
        if old and old.unit is unit and old.reads == reads and old.sees_the_same():
            return old
        is_shared = self.base and not self.mode.is_exact and unit.kind not in ("call", "detached-call")
        memo = self._memos[unit.key] = self._shared_memo(unit, reads) if is_shared else evaluate(self, unit, reads)
        if children := self._children.get(unit.key):
            self._children[unit.key] = {
                key: children[key] for key in children if key in memo.specialized or key is None
            }
        # Readers compare results by identity, so keeping an equal one is what spares them.
        if old and old.result is not memo.result and is_same(old.result.value, memo.result.value):
            memo = self._memos[unit.key] = replace(memo, result=old.result)
        return memo

    def _shared_memo(self, unit: Unit, reads: list[Result | None]) -> Memo:
        shared, operands = self.module.shared, (unit, self.mode.is_scenario, self.mode.short_circuits, *reads)
        if not (memo := shared.memo(operands, self._working_folder)):
            memo = evaluate(self, unit, reads)
            memo.result = shared.result(unit.key, memo.result)
            shared.add(operands, memo)
        return memo
