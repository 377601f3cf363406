"""`module` blocks: their arguments against the child's variables, and the child's outputs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from tfls.inference.context import Context
from tfls.inference.failures import Risk, Use
from tfls.inference.host import Unavailable
from tfls.inference.modules.repetition import InstanceKey
from tfls.inference.modules.units import Unit
from tfls.inference.modules.variables import Input, assign
from tfls.language.blocks import META_ARGUMENTS
from tfls.syntax import tree
from tfls.values import model as values
from tfls.values import terms
from tfls.values.join import bounded
from tfls.values.marks import Dropped
from tfls.values.model import ALWAYS, DYNAMIC, NEVER, Value, marks_in, taints_in
from tfls.values.problems import MissingModule, Null, UnknownVariable
from tfls.values.provenance import NullCause, Unknowable
from tfls.values.taints import merged


@dataclass(frozen=True, eq=False, slots=True)
class Result:
    """What readers see of a unit. They compare it by identity."""

    value: Value


class Child(Protocol):
    """A module that is called."""

    def inputs(self) -> dict[str, Input]: ...

    def defaults(self) -> dict[str, Value]: ...

    def is_damaged(self) -> bool: ...


class Caller(Protocol):
    """The instance of a module in which a call is inferred."""

    @property
    def may_specialize(self) -> bool: ...

    def child(self, call: Unit) -> Child | Unavailable: ...

    def specialize(self, call: Unit, key: InstanceKey, bindings: Mapping[str, Value]) -> None:
        """Has the child inferred with these values for its variables."""

    def outputs_of(self, call: Unit, key: InstanceKey, is_specialized: bool) -> dict[str, Result]: ...


class ModuleCall:
    """`specialized` has the keys of the instances for which it was worth inferring the child with their arguments."""

    def __init__(self, context: Context, caller: Caller, unit: Unit) -> None:
        self.context = context
        self.caller = caller
        self.unit = unit
        self.specialized: list[InstanceKey] = []
        self._arguments = [
            item for item in unit.items if isinstance(item, tree.Attribute) and item.name not in META_ARGUMENTS
        ]

    def infer(self, key: InstanceKey) -> Value:
        context, caller, unit = self.context, self.caller, self.unit
        child = context.observe(lambda: caller.child(unit))
        if isinstance(child, Unavailable):
            return self._unavailable(child, key)
        if unit.kind == "detached-call":
            # The call's other unit has the facts.
            is_specialized = context.isolated(lambda: values.boolean(self._pass_arguments(child, key))).value.truth
        else:
            is_specialized = self._pass_arguments(child, key)
        outputs = context.observe(lambda: caller.outputs_of(unit, key, bool(is_specialized)))
        rest = DYNAMIC if context.observe(child.is_damaged) else None
        return bounded(values.object_of({name: result.value for name, result in outputs.items()}, rest=rest))

    def _unavailable(self, child: Unavailable, key: InstanceKey) -> Value:
        if self.unit.kind != "detached-call":
            if child.is_fault:
                source = self.unit.attribute("source")
                self.context.fail(source.value if source else self.unit.name_place, MissingModule(child.reason))
            self.context.note_arguments(key, {one.name: self.context.infer(one.value) for one in self._arguments})
        return DYNAMIC.with_null(NEVER).unknowable_as(Unknowable("no-module", self.unit.address, child.reason))

    def _pass_arguments(self, child: Child, key: InstanceKey) -> bool:
        inputs = self.context.observe(child.inputs)
        ready = (one for one in self._arguments if one.name not in self.unit.waiting)
        passed = {one.name: self._pass(child, inputs, one) for one in ready}
        passed |= {name: inputs[name].value for name in self.unit.waiting & inputs.keys()}
        self.context.note_arguments(key, passed)
        bindings = child.defaults() | {name: value for name, value in passed.items() if name in inputs}
        is_telling = self.context.is_scenario or any(
            _tells_more(value, inputs[name]) for name, value in bindings.items()
        )
        if not is_telling:
            return False
        if not self.caller.may_specialize:
            self.context.cut_short(self.unit.name_place, "module instances")
            return False
        self.caller.specialize(self.unit, key, bindings)
        self.specialized.append(key)
        return True

    def _pass(self, child: Child, inputs: dict[str, Input], argument: tree.Attribute) -> Value:
        context = self.context
        if not (variable := inputs.get(argument.name)):
            if not context.observe(child.is_damaged):
                context.fail(argument.key, UnknownVariable(self.unit.address, argument.name, tuple(inputs)))
            return context.infer(argument.value)
        return context.reused(argument, lambda: self._assign(variable, argument), variable)

    def _assign(self, variable: Input, argument: tree.Attribute) -> Value:
        context = self.context
        value = assign(context, variable, argument)
        context.show(argument.key, value)
        for taint in merged(taints_in(value)) if not variable.unit.flag("ephemeral") else ():
            if taint.kind == "ephemeral":
                context.refuse_taint(taint, argument.value, Use("variable", variable.name), value)
        if value.may_be_unset and not variable.value.may_be_unset:
            # The child does not provide for a null here, and may well fail on it.
            when = terms.is_null(value.described)
            context.risks.append(Risk(Null(argument.value), when, context.assumptions, argument, value))
        if value.null is ALWAYS:
            return value.with_null(ALWAYS, NullCause(value.null_cause.place if value.null_cause else None, argument))
        return value


def _tells_more(value: Value, variable: Input) -> bool:
    """Whether the child could have another type, or another finding, with this value than with any value."""
    if variable.constraint.type.has_any and value.type is not variable.value.type:
        return True
    return any(not isinstance(mark, Dropped) for _, mark in marks_in(value))
