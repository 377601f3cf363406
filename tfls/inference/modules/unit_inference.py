"""Infers one unit, from the results of the units that it reads."""

import functools
import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, assert_never

from tfls.inference import legacy
from tfls.inference.context import Context
from tfls.inference.expressions.constraints import read_constraint
from tfls.inference.expressions.handlers import HANDLERS
from tfls.inference.facts import Check, Fact
from tfls.inference.failures import Failure, Reach, Risk, Use
from tfls.inference.flow import access
from tfls.inference.host import EnclosingModule, TerragruntFile
from tfls.inference.modules import blocks, resources, variables
from tfls.inference.modules.exact import quiet_arguments, with_arguments
from tfls.inference.modules.module_calls import Caller, Child, ModuleCall, Result
from tfls.inference.modules.repetition import InstanceKey, if_enabled, instances_of, is_switched_off, repeated
from tfls.inference.modules.units import WORKSPACE, Unit
from tfls.inference.modules.variables import Input
from tfls.inference.reuse import Circumstances
from tfls.language import features, terragrunt
from tfls.language.instances import Address, spelt
from tfls.schemas.model import Schema
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.conditions import Test
from tfls.values.faults import FaultError
from tfls.values.model import ALWAYS, DYNAMIC, FilePath, Value, taints_in
from tfls.values.problems import Null
from tfls.values.taints import Taint, merged
from tfls.values.terms import Given

_log = logging.getLogger(__name__)
_TERRAFORM = values.object_of({"workspace": values.STRING, "env": values.STRING, "applying": values.BOOL})

UNKNOWN = Result(DYNAMIC)


class Declarations(EnclosingModule, Child, Protocol):
    pass


class Owner(Caller, Protocol):
    """The instance of a module whose unit is inferred."""

    @property
    def module(self) -> Declarations: ...

    @property
    def is_generic(self) -> bool: ...

    @property
    def address(self) -> Address: ...

    def prepare(self, context: Context, unit: Unit) -> None: ...


@dataclass(eq=False, slots=True)
class Memo:
    """A unit's inference, which holds for as long as its `reads` and `observations` do.

    `risks` are those worth the search for an example, `needed_variables` those whose null it may fail on, and
    `specialized` the instances of a call whose child was inferred with their arguments. `asked` has those of the
    instance's circumstances that made a difference. `arguments` has an object for each instance of a block.
    """

    unit: Unit
    reads: list[Result | None]
    observations: list[tuple[Callable[[], object], object]]
    templates: list[Path]
    result: Result = UNKNOWN
    facts: list[Fact] = field(default_factory=list)
    risks: list[Risk] = field(default_factory=list)
    needed_variables: frozenset[str] = frozenset()
    checks: list[Check] = field(default_factory=list)
    specialized: list[InstanceKey] = field(default_factory=list)
    variable: Input | None = None
    asked: Circumstances = field(default_factory=dict)
    trace: dict[tree.Node, Value] | None = None
    arguments: Mapping[InstanceKey, Value] | None = None

    @property
    def sure_failure(self) -> Failure | None:
        failures = (fact for fact in self.facts if isinstance(fact, Failure) and not fact.is_by_bundled_schema)
        return next((one for one in failures if one.reach is Reach.ALWAYS), None)

    def sees_the_same(self) -> bool:
        return not self.observations or all(ask() == seen for ask, seen in self.observations)


def evaluate(owner: Owner, unit: Unit, reads: list[Result | None], trace: dict[tree.Node, Value] | None = None) -> Memo:
    """`reads` has a result for each of the unit's reads, or None for a name that is not declared."""
    folder = owner.module.environment.folder
    known = {key: result.value for key, result in zip(unit.reads, reads, strict=True) if result}
    instances = known.pop(unit.instances_key, DYNAMIC)
    workspace = known.pop(WORKSPACE, None)
    context = Context(HANDLERS, owner.module, {key.address: value for key, value in known.items()})
    context.trace, context.scope = trace, dict(built_in_names(folder))
    if workspace:
        names = {**_TERRAFORM.attributes, "workspace": workspace, "env": workspace}
        context.scope |= dict.fromkeys(("terraform", "tofu"), values.object_of(names))
    owner.prepare(context, unit)
    memo = Memo(unit, reads, context.observations, context.templates)
    try:
        value = _UnitInference(context, owner, memo, instances).value()
    except Exception as error:
        _log.exception("internal error while inferring %s in %s", unit.address, folder)
        context.host.report(f"internal error, so `{unit.address}` in {folder} is not checked: {type(error).__name__}")
        return memo
    context.show(unit.name_place, value)
    context.note_if_cut(unit.name_place, value)
    if unit.kind == "output":
        value = access.without_terms(value)
    elif unit.kind in ("local", "resource", "call", "repetition"):
        value = access.at_address(value, folder, unit.key)
    memo.result, memo.facts, memo.checks = Result(value), context.facts, context.checks
    memo.asked, memo.arguments = context.asked, context.arguments or None
    if owner.is_generic and not context.is_legacy:
        memo.risks = [risk for risk in context.risks if risk.site and _is_worth_a_search(risk, unit)]
        memo.needed_variables = frozenset(_needed_variables(context.risks))
    return memo


@functools.lru_cache(maxsize=64)
def built_in_names(folder: Path) -> Mapping[str, Value]:
    here = values.string(FilePath(str(folder)))
    path = values.object_of({"module": here, "root": values.string(FilePath(".")), "cwd": values.STRING})
    return {"path": path, "terraform": _TERRAFORM, "tofu": _TERRAFORM}


def _terragrunt_names(context: Context, file: TerragruntFile, unit: Unit) -> dict[str, Value]:
    """Only those that the unit spells, as one may cost another module's inference. Locals come before dependencies."""
    used = {node.name for node in tree.walk(unit.declaration) if isinstance(node, tree.Variable)}
    names = [name for name in terragrunt.NAMES if name in used and (name != "dependency" or unit.kind == "setting")]
    return {name: context.observe(functools.partial(file.named, name)) for name in names}


def _is_worth_a_search(risk: Risk, unit: Unit) -> bool:
    # A validation is itself what rules a null out for others, and `&&` rules it out only on some versions.
    if risk.value is None or risk.assumptions.has_short_circuit or unit.kind == "validation":
        return True
    if isinstance(risk.problem, Null) and not risk.value.may_be_unset:
        return False
    return risk.assumptions.holds(risk.when) is not False


def _needed_variables(risks: list[Risk]) -> Iterator[str]:
    for risk in risks:
        subject = risk.when.subject if isinstance(risk.when, Test) and isinstance(risk.problem, Null) else None
        if (
            isinstance(subject, Given)
            and isinstance(subject.owner, Path)
            and risk.assumptions.holds(risk.when) is not False
        ):
            yield subject.variable


class _UnitInference:
    def __init__(self, context: Context, owner: Owner, memo: Memo, instances: Value) -> None:
        self.context = context
        self.owner = owner
        self.memo = memo
        self.unit = memo.unit
        self.instances = instances

    def value(self) -> Value:
        match self.unit.kind:
            case "variable":
                self.memo.variable = variables.declare(self.context, self.unit)
                return self.memo.variable.value
            case "assignment" | "local" | "repetition" | "setting":
                return self._of_an_attribute()
            case "output":
                return self._output()
            case "resource" | "body":
                return self._resource()
            case "call" | "detached-call":
                return self._call()
            case "validation":
                for block in tree.blocks_named(self.unit.items, "validation"):
                    blocks.infer_condition(self.context, block)
                return DYNAMIC
            case "other":
                blocks.infer_loose_block(self.context, self.unit)
                return DYNAMIC
        assert_never(self.unit.kind)

    def _of_an_attribute(self) -> Value:
        context, unit, module = self.context, self.unit, self.owner.module
        attribute = unit.repetition if unit.kind == "repetition" else unit.items[0]
        assert isinstance(attribute, tree.Attribute)
        if file := context.environment.terragrunt:
            context.scope = _terragrunt_names(context, file, unit)
        if unit.kind == "repetition":
            return instances_of(context, attribute)
        if unit.kind == "assignment" and (variable := context.observe(lambda: module.inputs().get(attribute.name))):
            return variables.assign(context, variable, attribute)
        value = context.infer(attribute.value)
        return legacy.stored(value) if context.is_legacy else value

    def _repeated(self, instance: Callable[[InstanceKey], Value]) -> Value:
        if self.unit.enabled and not self.unit.repetition and self.unit.kind != "detached-call":
            return if_enabled(self.context, self.unit.enabled, instance)
        return repeated(self.context, self.unit.repetition, self.instances, instance)

    def _resource(self) -> Value:
        context, unit = self.context, self.unit
        schema = resources.schema_of(context, unit)
        if unit.kind == "resource":
            one = None if resources.hands_input_on(schema) else resources.instance_value(context, unit, schema)
            return self._of_its_address(self._repeated(lambda key: self._instance(schema, one, key)), None)
        if is_switched_off(self.instances) and not self.owner.is_generic:
            return DYNAMIC
        self_ = resources.schema_value(schema) if schema else DYNAMIC

        def instance(key: InstanceKey) -> Value:
            context.note_arguments(key, blocks.arguments_of(context, unit, schema, self_))
            return DYNAMIC

        self._repeated(instance)
        return DYNAMIC

    def _instance(self, schema: Schema | None, usual: Value | None, key: InstanceKey) -> Value:
        """What a data source gives is known by what it is asked, so that its name does not count."""
        context, unit = self.context, self.unit
        value = usual or resources.instance_value(context, unit, schema)
        is_asked = context.keeps_formulas and unit.declaration.name != "resource"
        if not usual or not context.is_exact or not (schema or is_asked):
            return self._of_its_address(value, key)
        arguments = quiet_arguments(context, unit, schema, value)
        value = with_arguments(context, schema, value, arguments) if schema else value
        if not is_asked:
            return self._of_its_address(value, key)
        provider, shown = unit.attribute("provider"), spelt((*self.owner.address, unit.leg(key)))
        asked = unit.address.rpartition(".")[0], provider and provider.value.text, values.object_of(arguments)
        return context.labelled(value, "data", *asked, shown=shown)

    def _of_its_address(self, value: Value, key: InstanceKey) -> Value:
        if not self.context.keeps_formulas:
            return value
        address = (*self.owner.address, self.unit.leg(key))
        return self.context.labelled(value, "instance", address, shown=spelt(address))

    def _call(self) -> Value:
        call = ModuleCall(self.context, self.owner, self.unit)
        value = self._of_its_address(self._repeated(lambda key: self._of_its_address(call.infer(key), key)), None)
        self.memo.specialized = [] if is_switched_off(self.instances) or value.null is ALWAYS else call.specialized
        return value

    def _output(self) -> Value:
        context, unit = self.context, self.unit
        blocks.infer_preconditions(context, unit.items)
        if not (attribute := unit.attribute("value")):
            return DYNAMIC
        is_wrapped = context.is_legacy and context.environment.is_root
        value = legacy.root_output(context, attribute.value) if is_wrapped else context.infer(attribute.value)
        if type_ := unit.attribute("type"):
            constraint = read_constraint(context, type_.value)
            try:
                value = constraint.applied_to(context, value)
            except FaultError as fault:
                context.fail(attribute.value, fault, Use("output", unit.address), value, declaration=type_.value)
                return constraint.value
        is_primitive = all(member.kind in types.PRIMITIVE for member in value.members)
        context.use(value, "output", attribute.value, "primitive" if is_primitive else "")
        for taint in merged(taints_in(value)):
            if taint.kind in ("sensitive", "ephemeral") and not unit.flag(taint.kind):
                context.refuse_taint(taint, attribute.value, Use("output", unit.address), value)
        if unit.flag("sensitive") and context.versions.has(features.SENSITIVE_ATTRIBUTES):
            return context.as_secret(
                value, [Taint("sensitive", unit.address, context.environment.folder, unit.address)]
            )
        return value
