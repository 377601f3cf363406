"""`module` blocks: their arguments against the child's variables, and the child's outputs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfls import limits
from tfls.inference.context import Context
from tfls.inference.host import Unavailable
from tfls.inference.modules.units import Unit
from tfls.inference.modules.variables import Input, assign
from tfls.language.blocks import META_ARGUMENTS
from tfls.language.spelling import did_you_mean
from tfls.syntax import tree
from tfls.values import model as values
from tfls.values.join import bounded
from tfls.values.marks import Dropped
from tfls.values.model import DYNAMIC, Value, marks_in

if TYPE_CHECKING:
    from tfls.inference.modules.instance import Instance
    from tfls.inference.modules.module import Module


class ModuleCall:
    """After `infer`, `specialized` is the child as inferred with this call's arguments, if that was worth doing."""

    def __init__(self, context: Context, caller: Instance, unit: Unit) -> None:
        self.context = context
        self.caller = caller
        self.unit = unit
        self.specialized: Instance | None = None
        self.is_hearsay = False

    def infer(self) -> Value:
        context, unit, module = self.context, self.unit, self.caller.module
        child = context.observe(lambda: module.child(unit))
        arguments = [
            item for item in unit.items if isinstance(item, tree.Attribute) and item.name not in META_ARGUMENTS
        ]
        if unit.kind == "detached-call":
            return DYNAMIC if isinstance(child, Unavailable) else self._outputs(child.generic)
        if isinstance(child, Unavailable):
            if child.is_fault:
                source = unit.attribute("source")
                context.fail("module", source.value if source else unit.name_place, child.reason)
            for argument in arguments:
                context.infer(argument.value)
            return DYNAMIC
        inputs = context.observe(child.inputs)
        bindings = {name: variable.default for name, variable in inputs.items() if variable.default}
        for argument in arguments:
            bindings[argument.name] = self._pass(child, inputs, argument)
        bindings = {name: value for name, value in bindings.items() if name in inputs}
        is_telling = any(_tells_more(value, inputs[name]) for name, value in bindings.items())
        if is_telling and self.caller.depth < limits.SPECIALIZED_MODULE_DEPTH:
            self.specialized = self.caller.specialize(unit, child, bindings)
        return self._outputs(self.specialized or child.generic)

    def _pass(self, child: Module, inputs: dict[str, Input], argument: tree.Attribute) -> Value:
        if variable := inputs.get(argument.name):
            value = assign(self.context, variable, argument)
            self.context.show(argument.key, value)
            return value
        if not self.context.observe(child.is_damaged):
            message = f"`{self.unit.address}` has no variable `{argument.name}`{did_you_mean(argument.name, inputs)}"
            self.context.fail("reference", argument.key, message)
        return self.context.infer(argument.value)

    def _outputs(self, instance: Instance) -> Value:
        outputs = self.context.observe(instance.outputs)
        self.is_hearsay = any(result.is_hearsay for result in outputs.values())
        rest = DYNAMIC if self.context.observe(instance.module.is_damaged) else None
        return bounded(values.object_of({name: result.value for name, result in outputs.items()}, rest=rest))


def _tells_more(value: Value, variable: Input) -> bool:
    """Whether the child could have another type, or another finding, with this value than with any value."""
    if variable.constraint.type.has_any and value.type is not variable.value.type:
        return True
    return any(not isinstance(mark, Dropped) for _, mark in marks_in(value))
