"""Input variables, and the values that defaults, tfvars files and module calls give them."""

from dataclasses import dataclass

from tfls.inference import legacy
from tfls.inference.context import Context
from tfls.inference.expressions.constraints import Constraint, or_default, read_constraint
from tfls.inference.facts import Failure
from tfls.inference.modules.units import Unit
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values.faults import FaultError
from tfls.values.marks import Cause, Operand
from tfls.values.model import ALWAYS, LIKELY, NEVER, Value


@dataclass(frozen=True, eq=False)
class Input:
    """A declared variable. `value` is what its own module knows of it."""

    name: str
    unit: Unit
    constraint: Constraint
    is_nullable: bool
    default: Value | None
    value: Value


def declare(context: Context, unit: Unit) -> Input:
    type_, default, nullable = (unit.attribute(name) for name in ("type", "default", "nullable"))
    constraint = read_constraint(context, type_.value) if type_ else Constraint(_implied_type(context, default))
    is_nullable = not (nullable and isinstance(nullable.value, tree.Literal) and nullable.value.value is False)
    declared = Input(unit.name, unit, constraint, True, None, constraint.value)
    given = assign_constant(context, declared, default) if default else None
    value = constraint.value
    if value.kind != "dynamic" and not is_nullable:
        value = value.with_null(NEVER)
    elif value.kind != "dynamic" and given and given.null == ALWAYS:
        value = value.with_null(LIKELY).declared_at(default)
    return Input(unit.name, unit, constraint, is_nullable, given, value)


def assign_constant(context: Context, variable: Input, attribute: tree.Attribute) -> Value:
    """As `assign`, for a default or a tfvars value."""
    outcome = context.aside(lambda: assign(context, variable, attribute))
    for fact in outcome.facts:
        if isinstance(fact, Failure) and fact.kind == "reference":
            fact.message = f"a default or a tfvars value must be a constant, so it cannot read `{fact.node.text}`"
    return context.keep(outcome)


def assign(context: Context, variable: Input, attribute: tree.Attribute) -> Value:
    """The value that the variable has once it is given the attribute's."""
    given, constraint = context.infer(attribute.value), variable.constraint
    if context.is_legacy:
        return legacy.stored(given)
    cause = Cause("variable", attribute.value, (Operand(attribute.value, given.type),), constraint.node, variable.name)
    try:
        value = context.convert(constraint.with_defaults(given), constraint.type, cause)
    except FaultError as fault:
        place = fault.place if fault.place and _is_within(fault.place, attribute) else attribute.value
        message = f"this does not fit `var.{variable.name}`: {fault.message}"
        declaration = constraint.at(fault.path).node
        details = {
            "subject": constraint.node,
            "declaration": declaration,
            "path": fault.path,
            "guarded": fault.unless_empty,
        }
        context.fail("value", place, message, given, **details)
        return variable.value
    if variable.is_nullable or value.kind == "dynamic":
        return value
    if value.null == ALWAYS and not variable.default:
        message = f"`var.{variable.name}` is not nullable, and has no default to stand in for this null"
        context.fail("value", attribute.value, message, of_blank=True, declaration=variable.unit.name_place)
        return variable.value
    return or_default(value, variable.default) if variable.default else value.with_null(NEVER)


def _implied_type(context: Context, default: tree.Attribute | None) -> types.Type:
    if not context.is_legacy:
        return types.ANY
    written = default and default.value
    if isinstance(written, tree.TupleOf | tree.ObjectOf):
        return (types.list_of if isinstance(written, tree.TupleOf) else types.map_of)(types.ANY)
    return types.STRING


def _is_within(inner: tree.Node, outer: tree.Node) -> bool:
    return inner.path == outer.path and outer.start <= inner.start and inner.end <= outer.end
