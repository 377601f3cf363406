"""A module inferred under one set of variable values, incrementally."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from tfls import limits
from tfls.inference.context import Context
from tfls.inference.expressions.formulas import handlers_with_formulas
from tfls.inference.host import Unavailable
from tfls.inference.modules.exact import make_exact
from tfls.inference.modules.graph import Graph
from tfls.inference.modules.module_calls import Result
from tfls.inference.modules.repetition import InstanceKey
from tfls.inference.modules.sharing import SharedWork
from tfls.inference.modules.unit_inference import UNKNOWN, Declarations, Memo, evaluate
from tfls.inference.modules.units import WORKSPACE, Key, Unit, variable_key
from tfls.inference.modules.variables import Input
from tfls.inference.reuse import Reusable
from tfls.language.instances import Address
from tfls.syntax.tree import Node
from tfls.values.model import Value, is_same, string


class InferredModule(Declarations, Protocol):
    """What an instance needs of its module."""

    graph: Graph
    generic: "Evaluation"
    shared: SharedWork
    restarts: int
    short_circuits: bool

    def refresh(self) -> None: ...

    def reusable(self, unit: Unit) -> Reusable: ...

    def child(self, call: Unit) -> "InferredModule | Unavailable": ...


class Mode(NamedTuple):
    """How the instances of one tree of calls are inferred.

    A scenario goes through every call and every instance of a block. `short_circuits` overrides the version in use.
    Below a call, `working_folder` is that of the module at the top, from which Terraform takes relative paths.
    An exact one is one run of Terraform, whose values are to be shown.
    """

    is_scenario: bool = False
    short_circuits: bool | None = None
    working_folder: Path | None = None
    terraform_workspace: str | None = None
    is_exact: bool = False
    reads_state: bool = True


class Evaluation:
    """The generic instance knows only each variable's type.

    Any other has a `base`, and values bound to some variables. It infers only what those may change, and asks the
    base for the rest. The calls below it share its `allowance` of instances, so that they cannot multiply.
    """

    def __init__(self, module: InferredModule, base: "Evaluation | None" = None, mode: Mode | None = None) -> None:
        self.module = module
        self.base = base
        self.mode = mode or Mode()
        self.allowance = limits.MODULE_INSTANCES
        self.address: Address = ()
        self._given: Mapping[str, Value] = {}
        self._watch: Callable[[Node, Value], None] | None = None
        self._bindings: dict[Key, Result] = {}
        self._memos: dict[Key, Memo] = {}
        self._children: dict[Key, dict[InstanceKey, Evaluation]] = {}
        self._own: set[Key] = set()
        self._fresh: dict[Key, Result] = {}
        self._expired: set[Key] | None = None
        self._replaced: set[Key] = set()
        self._observing: set[Key] = set()
        self._noteworthy: set[Key] = set()
        self._rebound: set[Key] = set()
        self._inputs: dict[str, Input] | None = None
        self._outputs: dict[str, Result] | None = None
        self._revision: int | None = None
        self._graph_version = module.graph.version
        self._restarts: int | None = None
        self._circumstances = {
            "is_scenario": self.mode.is_scenario,
            "working_folder": self._working_folder,
            "reads_state": self.mode.reads_state,
        }
        if self.mode.terraform_workspace is not None:
            self._bindings[WORKSPACE] = _workspace_named(self.mode.terraform_workspace)

    @property
    def is_generic(self) -> bool:
        return self.base is None

    @property
    def may_specialize(self) -> bool:
        return self.allowance > 0

    def bind(self, bindings: Mapping[str, Value]) -> None:
        if bindings == self._given:
            return
        for name in self._given.keys() - bindings.keys():
            del self._bindings[variable_key(name)]
            self._rebound.add(variable_key(name))
        for name in [name for name, given in bindings.items() if self._given.get(name) is not given]:
            old = self._bindings.get(key := variable_key(name))
            new = self.module.shared.binding(key, bindings[name])
            if not old or not is_same(old.value, new.value):
                self._bindings[key] = new
                self._rebound.add(key)
        self._given = bindings

    def value(self, address: str) -> Value:
        return self.result(Key(address)).value

    def result(self, key: Key) -> Result:
        """Infers what is stale among the unit and all that it reads. Chains run deeper than Python's stack."""
        self._refresh()
        if result := (fresh := self._fresh).get(key):
            return result
        graph = self.module.graph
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
                self.module.host.pauses.offer()
        return fresh[key]

    def memo(self, key: Key) -> Memo:
        self.result(key)
        is_own = not self.base or (key in self._own and key not in self._bindings)
        return self._memos[key] if is_own or not self.base else self.base.memo(key)

    def stale_keys(self) -> list[Key]:
        """The units that this instance infers itself, and has yet to for the present text."""
        self._refresh()
        graph = self.module.graph
        expired = set(graph.units) if self._expired is None else self._expired
        stale = graph.in_order((expired & self._own if self.base else expired).difference(self._fresh))
        self._expired = set(stale)
        return stale

    def take_replaced(self) -> set[Key]:
        """Of the generic instance: the units whose memos are new or gone since this was last asked."""
        replaced, self._replaced = self._replaced, set()
        return replaced

    def memos(self) -> Mapping[Key, Memo]:
        """Those of the generic instance are one for each unit."""
        for key in self.stale_keys():
            self.result(key)
        return self._memos

    def noteworthy(self) -> list[Memo]:
        """Its own memos that have facts, templates or children, in the order of the units."""
        memos = self.memos()
        return [memos[key] for key in self.module.graph.in_order(self._noteworthy)]

    def inputs(self) -> dict[str, Input]:
        self._refresh()
        if self._inputs is None:
            units = (unit for unit in self.module.graph.of_kind("variable") if unit.owns_address)
            declared = (self.memo(unit.key).variable for unit in units)
            self._inputs = {variable.name: variable for variable in declared if variable}
        return self._inputs

    def outputs(self) -> dict[str, Result]:
        self._refresh()
        if self._outputs is None:
            outputs = [unit for unit in self.module.graph.of_kind("output") if unit.owns_address]
            self._outputs = {unit.name: self.result(unit.key) for unit in outputs}
        return self._outputs

    def children(self, call: Key) -> "list[Evaluation]":
        """The child of a call, as inferred with the arguments of each of its instances."""
        keys = self.memo(call).specialized
        return [self._children[call][key] for key in keys] if not self.base or call in self._own else []

    def trace(self, unit: Unit) -> dict[Node, Value]:
        """The value of every node in a unit, and in the templates that it renders."""
        memo = self.memo(unit.key)
        if memo.trace is None:
            trace: dict[Node, Value] = {}
            (self if self._memos.get(unit.key) is memo else self.base or self).evaluate(unit, trace)
            memo.trace = trace
        return memo.trace

    def evaluate(self, unit: Unit, trace: dict[Node, Value] | None = None) -> Memo:
        """Infers a unit, which need not be one of the module's own, and remembers nothing of it."""
        self._refresh()
        for key in self.module.graph.needs(unit):
            if key in self.module.graph.units:
                self.result(key)
        return evaluate(self, unit, self._reads(unit), trace)

    def memo_of_excerpt(self, excerpt: Unit) -> Memo:
        """For one of the module's units with some of its arguments left out. No call may be specialized."""
        unit = self.module.graph.units[excerpt.key]
        self._refresh()
        if excerpt is unit or unit.key not in self._own:
            return self.memo(unit.key)
        for key in filter(self.module.graph.units.__contains__, self.module.graph.needs(excerpt)):
            self.result(key)
        return self._shared_memo(excerpt, self._reads(excerpt))

    def watched(self, unit: Unit, watch: Callable[[Node, Value], None]) -> None:
        """Calls `watch` each time that a node of the unit is evaluated. Only an exact instance does."""
        self.result(unit.key)
        self._watch = watch
        try:
            self.evaluate(unit)
        finally:
            self._watch = None

    def prepare(self, context: Context, unit: Unit) -> None:
        context.circumstances = self._circumstances
        whole = self.module.graph.units.get(unit.key)
        if context.trace is None and not self.mode.is_exact and unit.reads and whole:
            context.reusable = self.module.reusable(whole)
        if self.mode.is_exact:
            context.watch = self._watch
            make_exact(context)
        if context.host.keeps_formulas and (self.mode.is_exact or context.environment.terragrunt):
            context.keep_formulas(handlers_with_formulas())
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
            instance = instances[key] = Evaluation(child, child.generic, mode)
            instance.allowance, instance.address = share, (*self.address, call.leg(key))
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
        """Takes for stale all that reads a changed unit, a changed variable, or anything outside the module."""
        module = self.module
        if self._revision == module.host.revision and not self._rebound:
            return
        module.refresh()
        graph = module.graph
        edited = self._graph_version.changed_since()
        for key in edited.difference(graph.units):
            self._forget(key)
        if module.restarts != self._restarts:
            self._start_over()
        elif self.mode.is_exact:
            self._own = set(graph.units)
            self._expire(self._own | edited)
        else:
            is_new_revision = self._revision != module.host.revision
            outside = self._observing.union(self.base._observing if self.base else ()) if is_new_revision else ()
            stale = graph.readers_of([*edited, *self._rebound, *outside])
            if self.base and (edited or not self._rebound <= self._bindings.keys() & self._own):
                self._find_own_among(stale)
            self._expire(stale)
        self._revision, self._restarts, self._rebound = module.host.revision, module.restarts, set()
        self._graph_version = graph.version

    def _start_over(self) -> None:
        graph = self.module.graph
        self._replaced.update(() if self.base else self._memos)
        self._fresh, self._memos, self._inputs, self._outputs, self._expired = {}, {}, None, None, None
        self._observing, self._noteworthy = set(), set()
        if self.base:
            unlike = graph.units if self.mode.is_exact else graph.unlike_in_scenarios if self.mode.is_scenario else []
            self._own = graph.readers_of([*self._bindings, *unlike])

    def _expire(self, stale: set[Key]) -> None:
        for key in stale:
            self._fresh.pop(key, None)
            if key.address.startswith("var."):
                self._inputs = None
            elif key.address.startswith("output."):
                self._outputs = None
        self._noteworthy -= stale
        if self._expired is not None:
            self._expired |= stale

    def _forget(self, key: Key) -> None:
        self._memos.pop(key, None)
        self._children.pop(key, None)
        if not self.base:
            self._replaced.add(key)
        self._observing.discard(key)

    def _find_own_among(self, stale: set[Key]) -> None:
        graph = self.module.graph
        self._own -= stale
        units = filter(None, map(graph.units.get, stale))
        is_scenario, own = self.mode.is_scenario, self._own
        unlike = [one.key for one in units if (is_scenario and one.is_unlike_in_scenarios) or own & set(one.reads)]
        self._own |= graph.readers_of([*unlike, *filter(self._bindings.__contains__, stale)])

    def _reads(self, unit: Unit) -> list[Result | None]:
        needs = self.module.graph.needs(unit)
        if self.mode.terraform_workspace is not None:
            self._fresh[WORKSPACE] = self._bindings[WORKSPACE]
        if needs is unit.reads:
            return list(map(self._fresh.get, needs))
        return [self._fresh.get(key) if key in needs else UNKNOWN for key in unit.reads]

    def _update(self, unit: Unit) -> Memo:
        reads, memo = self._reads(unit), self._memos.get(unit.key)
        if not (memo and memo.unit is unit and memo.reads == reads and memo.sees_the_same()):
            # A pause may leave a call's children with other arguments than the old memo has seen.
            self._memos.pop(unit.key, None)
            memo = self._memos[unit.key] = self._inferred_again(unit, reads, memo)
            (self._observing.add if memo.observations else self._observing.discard)(unit.key)
            if not self.base:
                self._replaced.add(unit.key)
        if memo.facts or memo.templates or (memo.specialized and unit.kind == "call"):
            self._noteworthy.add(unit.key)
        return memo

    def _inferred_again(self, unit: Unit, reads: list[Result | None], old: Memo | None) -> Memo:
        is_shared = self.base and not self.mode.is_exact and unit.kind not in ("call", "detached-call")
        memo = self._shared_memo(unit, reads) if is_shared else evaluate(self, unit, reads)
        if children := self._children.get(unit.key):
            self._children[unit.key] = {key: children[key] for key in (None, *memo.specialized) if key in children}
        # Readers compare results by identity, so keeping an equal one is what spares them.
        is_unchanged = old and old.result is not memo.result and is_same(old.result.value, memo.result.value)
        return replace(memo, result=old.result) if old and is_unchanged else memo

    def _shared_memo(self, unit: Unit, reads: list[Result | None]) -> Memo:
        shared, short_circuits = self.module.shared, self.mode.short_circuits
        is_as_usual = short_circuits in (None, self.module.short_circuits)
        if not (memo := shared.memo(operands := (unit, is_as_usual, *reads), self._circumstances)):
            memo = evaluate(self, unit, reads)
            memo.result = shared.result(unit.key, memo.result)
            shared.add(operands, memo)
        return memo


@functools.lru_cache(maxsize=256)
def _workspace_named(name: str) -> Result:
    """One object for each name, by which evaluations share their work."""
    return Result(string(name))
