"""Infers one unit, from the results of the units that it reads."""

from __future__ import annotations

import functools
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tfls.inference import legacy
from tfls.inference.context import Context
from tfls.inference.expressions.constraints import read_constraint
from tfls.inference.expressions.handlers import HANDLERS
from tfls.inference.facts import Fact, Failure
from tfls.inference.modules import blocks, variables
from tfls.inference.modules.module_calls import ModuleCall
from tfls.inference.modules.repetition import instances_of, is_switched_off, repeated
from tfls.inference.modules.units import Unit
from tfls.inference.modules.variables import Input
from tfls.language.addresses import referenced
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.faults import FaultError
from tfls.values.model import DYNAMIC, FilePath, Value

if TYPE_CHECKING:
    from tfls.inference.modules.instance import Instance

_log = logging.getLogger(__name__)
_TERRAFORM = values.object_of({"workspace": values.STRING, "env": values.STRING, "applying": values.BOOL})


@dataclass(frozen=True, eq=False, slots=True)
class Result:
    """What readers see of a unit. It `is_hearsay` if its type rests on a bundled provider schema."""

    value: Value
    is_hearsay: bool = False


UNKNOWN = Result(DYNAMIC)


@dataclass(eq=False, slots=True)
class Memo:
    """A unit's inference, which holds for as long as its `reads` and `observations` do."""

    unit: Unit
    reads: list[Result | None]
    observations: list[tuple[Callable[[], object], object]]
    result: Result
    facts: list[Fact]
    templates: list[Path]
    variable: Input | None = None
    specialized: Instance | None = None


def evaluate(
    instance: Instance, unit: Unit, reads: list[Result | None], trace: dict[tree.Node, Value] | None = None
) -> Memo:
    """`reads` has a result for each of the unit's reads, or None for a name that is not declared."""
    module = instance.module
    known = {
        key.address if key.part != "instances" else "#each": result
        for key, result in zip(unit.reads, reads, strict=True)
        if result
    }
    context = Context(HANDLERS, module, {key: result.value for key, result in known.items()})
    context.trace = trace
    context.scope = dict(built_in_names(module.environment.folder))
    memo = Memo(unit, reads, context.observations, UNKNOWN, [], context.templates)
    try:
        value, is_hearsay = _infer(context, instance, unit, memo)
    except Exception:
        _log.exception(
            "internal error while inferring %s in %s; it is taken as unknown", unit.key, module.environment.folder
        )
        return memo
    context.show(unit.name_place, value)
    hearsay = {key for key, result in known.items() if result.is_hearsay}
    for fact in context.facts if hearsay else ():
        if isinstance(fact, Failure) and not fact.hearsay and _may_be_hearsay(fact):
            fact.hearsay = _rests_on(fact.subject if fact.kind == "type" and fact.subject else fact.node, hearsay)
    memo.result, memo.facts = Result(value, is_hearsay or (bool(hearsay) and unit.kind != "resource")), context.facts
    return memo


@functools.lru_cache(maxsize=64)
def built_in_names(folder: Path) -> Mapping[str, Value]:
    here = values.string(FilePath(str(folder)))
    path = values.object_of({"module": here, "root": here, "cwd": values.STRING})
    return {"path": path, "terraform": _TERRAFORM, "tofu": _TERRAFORM}


def _infer(context: Context, instance: Instance, unit: Unit, memo: Memo) -> tuple[Value, bool]:
    first = unit.items[0] if unit.items else None
    match unit.kind:
        case "variable":
            memo.variable = variables.declare(context, unit)
            return memo.variable.value, False
        case "assignment" if isinstance(first, tree.Attribute):
            variable = context.observe(lambda: instance.module.inputs().get(first.name))
            return variables.assign_constant(context, variable, first) if variable else context.infer(
                first.value
            ), False
        case "local" if isinstance(first, tree.Attribute):
            value = context.infer(first.value)
            return legacy.stored(value) if context.is_legacy else value, False
        case "output":
            return _output(context, unit), False
        case "repetition" if unit.repetition:
            return instances_of(context, unit.repetition), False
        case "resource":
            schema = blocks.schema_of(context, unit)
            value = repeated(context, unit, lambda: blocks.instance_value(context, unit, schema))
            return value, bool(schema and schema.is_bundled) or any(read and read.is_hearsay for read in memo.reads)
        case "body" | "call" if is_switched_off(context, unit) and _is_never_shown(instance, unit):
            return values.EMPTY_TUPLE if unit.attribute("count") else values.EMPTY_OBJECT, False
        case "body":
            schema = blocks.schema_of(context, unit)
            items = [item for item in unit.items if item is not unit.repetition]
            self_ = blocks.schema_value(schema) if schema else DYNAMIC
            return repeated(context, unit, lambda: blocks.infer_body(context, items, schema, self_)), False
        case "call" | "detached-call":
            call = ModuleCall(context, instance, unit)
            value = repeated(context, unit, call.infer)
            memo.specialized = None if is_switched_off(context, unit) else call.specialized
            return value, call.is_hearsay
        case "validation":
            blocks.infer_body(context, tree.blocks_named(unit.items, "validation"), None)
        case _:
            blocks.infer_loose_block(context, unit)
    return DYNAMIC, False


def _is_never_shown(instance: Instance, unit: Unit) -> bool:
    """Hover shows the generic instance, and through a call's outputs the values of a specialized one."""
    return instance.base is not None and (unit.kind == "body" or instance.depth == 0)


def _output(context: Context, unit: Unit) -> Value:
    blocks.infer_body(context, tree.blocks_named(unit.items, "precondition"), None)
    attribute, type_ = unit.attribute("value"), unit.attribute("type")
    if not attribute:
        return DYNAMIC
    is_wrapped = context.is_legacy and context.environment.is_root
    value = legacy.root_output(context, attribute.value) if is_wrapped else context.infer(attribute.value)
    if type_:
        constraint = read_constraint(context, type_.value)
        try:
            value = context.convert(constraint.with_defaults(value), constraint.type)
        except FaultError as fault:
            message = f"this does not fit the type of `{unit.address}`: {fault.message}"
            context.fail("value", attribute.value, message, value, guarded=fault.unless_empty, declaration=type_.value)
            return constraint.value
    context.use(value, "output", attribute.value, "primitive" if value.kind in types.PRIMITIVE else "")
    return value


def _may_be_hearsay(failure: Failure) -> bool:
    is_about_a_declared_type = failure.kind == "attribute" and failure.values[0].declared
    return failure.kind not in ("name", "reference", "module", "removed-function") and not is_about_a_declared_type


def _rests_on(node: tree.Node, hearsay: set[str]) -> bool:
    """Whether an expression reads one of these addresses, or a loop's variable, which may hold any of them."""
    for inner in tree.walk(node):
        if isinstance(inner, tree.SplatItem) or ((found := referenced(inner)) and found[0] in hearsay):
            return True
        if isinstance(inner, tree.Variable) and inner.name not in ("var", "local", "module", "data", "path"):
            return True
    return False
