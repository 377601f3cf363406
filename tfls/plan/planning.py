"""Which instances a module has in one scenario, and with which arguments."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from tfls import limits
from tfls.inference.failures import Failure
from tfls.inference.host import Unavailable
from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.inference.modules.repetition import InstanceKey
from tfls.inference.modules.units import Unit, expression_unit
from tfls.inference.wording import message_of
from tfls.language.instances import ANY_KEY, Address, Leg, is_sure, spelt
from tfls.plan.arguments import as_planned
from tfls.plan.results import evaluated
from tfls.plan.sources import sources_of
from tfls.schemas.model import BUILT_IN, Schema
from tfls.syntax import tree
from tfls.values import model as values
from tfls.values.model import Value
from tfls.values.secrets import is_withheld

_MOST_SOURCES = 3


class Instance(NamedTuple):
    """One whose address has `ANY_KEY` stands for as many as its `conditions` decide, which is not known.

    One with no resource at the end of its address stands for all in a module that cannot be read.
    """

    address: Address
    arguments: Value
    module: Module
    unit: Unit | None
    schema: Schema | None = None
    conditions: tuple[Value, ...] = ()

    @property
    def is_opaque(self) -> bool:
        return not self.address or self.address[-1].block.startswith("module.")

    @property
    def is_known(self) -> bool:
        return is_sure(self.address) and not self.is_opaque


class Refusal(NamedTuple):
    """Why Terraform's plan would fail."""

    address: str
    message: str
    place: tree.Node
    failure: Failure | None = None


@dataclass
class Plan:
    """`not_planned` has the outermost blocks whose instances are not known, each with why."""

    root: Module
    kinds: tuple[str, ...] = ("resource",)
    instances: dict[Address, Instance] = field(default_factory=dict)
    not_planned: dict[Address, str] = field(default_factory=dict)
    refusals: list[Refusal] = field(default_factory=list)


def plan_of(
    evaluation: Evaluation, why_not: str = "", given: Value | None = None, kinds: tuple[str, ...] = ("resource",)
) -> Plan:
    """The evaluation must be exact, unless there is a reason `why_not` to plan anything.

    Two such plans count as different, unless they are `given` the same.
    """
    plan = Plan(cast(Module, evaluation.module), kinds)
    if why_not:
        _Walk(plan, evaluation, (), ()).leave_out((), why_not, None, given or values.string(str(id(plan))))
    else:
        _Walk(plan, evaluation, (), ()).run()
    return plan


def _texts(module: Module) -> Value:
    return values.tuple_of(values.string(str(hash(document.text))) for document in module.documents)


class _Walk:
    """Through one instance of a module."""

    def __init__(self, plan: Plan, evaluation: Evaluation, address: Address, conditions: tuple[Value, ...]) -> None:
        self.plan = plan
        self.evaluation = evaluation
        self.module = cast(Module, evaluation.module)
        self.address = address
        self.conditions = conditions

    def run(self) -> None:
        self.plan.refusals += () if self.conditions else self._refusals()
        if damaged := next((one for one in self.module.sources.documents if one.is_damaged), None):
            self.leave_out(self.address, f"`{damaged.path.name}` has a syntax error", None, _texts(self.module))
            return
        for unit in self.module.graph.of_kind("resource", "call", "detached-call"):
            if unit.owns_address and unit.declaration.name in (*self.plan.kinds, "module"):
                self._block(unit)

    def leave_out(self, address: Address, reason: str, unit: Unit | None, code: Value) -> None:
        self._note(address, reason)
        self.plan.instances[address] = Instance(address, code, self.module, unit, None, self.conditions)

    def _note(self, address: Address, reason: str) -> None:
        if not self.conditions:
            self.plan.not_planned.setdefault(address, reason)

    def _block(self, unit: Unit) -> None:
        each = self.evaluation.memo(unit.arguments_key).arguments or {}
        condition = self._condition(unit, None in each)
        if condition and condition.truth is False:
            return
        if condition:
            self._note((*self.address, Leg(unit.address)), self._why_unknown(unit, condition))
        children = self._children(unit)
        for key, arguments in list(each.items())[: 1 if condition else None]:
            address = (*self.address, Leg(unit.address, ANY_KEY if condition else key))
            conditions = (*self.conditions, *filter(None, [condition]))
            if unit.declaration.name != "module":
                self._resource(unit, address, arguments, conditions)
            elif key in children:
                self.plan.refusals += () if conditions else self._unset(unit, address, arguments, children[key])
                _Walk(self.plan, children[key], address, conditions).run()
            else:
                _Walk(self.plan, self.evaluation, self.address, conditions)._unread_call(unit, address, arguments)

    def _condition(self, unit: Unit, is_one_for_all: bool) -> Value | None:
        """What decides the instances of a block, unless they are known; or `false` if it is switched off."""
        if unit.repetition:
            instances = self.evaluation.result(unit.instances_key).value
            return instances if is_one_for_all or (instances.depth and is_withheld(instances)) else None
        switch = unit.enabled and self.evaluation.evaluate(expression_unit(unit.enabled)).result.value
        return switch if switch and switch.truth is not True else None

    def _children(self, unit: Unit) -> dict[InstanceKey, Evaluation]:
        if unit.declaration.name != "module":
            return {}
        keys = self.evaluation.memo(unit.arguments_key).specialized
        return dict(zip(keys, self.evaluation.children(unit.arguments_key), strict=True))

    def _resource(self, unit: Unit, address: Address, arguments: Value, conditions: tuple[Value, ...]) -> None:
        kind = unit.declaration.name, unit.address.split(".")[-2]
        schema = BUILT_IN.get(kind) or self.module.schema(*kind, unit.provider)
        planned = as_planned(arguments, unit.items, schema)
        self.plan.instances[address] = Instance(address, planned, self.module, unit, schema, conditions)

    def _unread_call(self, unit: Unit, address: Address, arguments: Value) -> None:
        child = self.module.child(unit)
        reason = child.reason if isinstance(child, Unavailable) else "it is past the limit on module instances"
        written = {name: unit.attribute(name) for name in ("source", "version")}
        origin = {name: values.string(given.value.text.strip('"')) for name, given in written.items() if given}
        code = origin if isinstance(child, Unavailable) else {**origin, "": _texts(child)}
        self.leave_out(address, reason, unit, values.object_of({**arguments.attributes, **code}))

    def _why_unknown(self, unit: Unit, condition: Value) -> str:
        name = f"its `{unit.repetition.name if unit.repetition else 'enabled'}`"
        repetition = self.module.graph.units.get(unit.instances_key)
        if error := repetition and evaluated(self.evaluation, repetition).error:
            return f"{name} fails: {error}"
        if (count := condition.number or condition.length) is not None and not is_withheld(condition):
            is_too_many = count > limits.INSTANCES
            return f"it is past the limit on {f'instances, which is {limits.INSTANCES}' if is_too_many else 'work'}"
        sources = [f"`{source}`" for source in sources_of(condition)[:_MOST_SOURCES]]
        return f"{name} reads {', '.join(sources)}" if sources else f"{name} is not known"

    def _refusals(self) -> Iterator[Refusal]:
        def named(unit: Unit) -> str:
            return ".".join(filter(None, [spelt(self.address), unit.address]))

        for fault in filter(None, (document.first_fault for document in self.module.sources.documents)):
            yield Refusal(spelt(self.address), fault.unquoting_message or "Terraform cannot read this", fault.place)
        for cycle in self.module.graph.cycles:
            yield Refusal(named(cycle[0]), "it refers to itself", cycle[0].name_place)
        for memo in self.evaluation.noteworthy():
            if memo.unit.kind != "assignment" and (failure := memo.sure_failure):
                # A value from the command line lies in no file.
                places = (at for at in (failure.node, failure.subject) if at and at.path.is_absolute())
                yield Refusal(named(memo.unit), message_of(failure), next(places, memo.unit.name_place), failure)

    def _unset(self, call: Unit, address: Address, arguments: Value, child: Evaluation) -> Iterator[Refusal]:
        for name, variable in child.module.inputs().items():
            if not variable.default and name not in arguments.attributes:
                yield Refusal(spelt(address), f"it must set `{name}`", call.name_place)
