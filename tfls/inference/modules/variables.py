"""Input variables, and the values that defaults, tfvars files and module calls give them."""

from dataclasses import dataclass

from tfls.inference import legacy
from tfls.inference.context import Context
from tfls.inference.expressions.constraints import Constraint, or_default, read_constraint
from tfls.inference.failures import Use
from tfls.inference.flow import access
from tfls.inference.modules.units import Unit
from tfls.inference.operations.reading import condition_of
from tfls.language.scopes import addresses_read
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import secrets, terms
from tfls.values.convert import Converter
from tfls.values.faults import FaultError
from tfls.values.marks import Cause, Operand
from tfls.values.model import ALWAYS, MAYBE, NEVER, Value
from tfls.values.problems import Null
from tfls.values.provenance import NullCause, Unknowable
from tfls.values.taints import Taint, TaintKind

_FLAGS: tuple[TaintKind, ...] = ("sensitive", "ephemeral")


@dataclass(frozen=True, eq=False)
class Input:
    """A declared variable. `value` is what its own module knows of it."""

    name: str
    unit: Unit
    constraint: Constraint
    is_nullable: bool
    default: Value | None
    value: Value
    taints: tuple[Taint, ...] = ()


def declare(context: Context, unit: Unit) -> Input:
    type_, default, folder = unit.attribute("type"), unit.attribute("default"), context.environment.folder
    constraint = read_constraint(context, type_.value) if type_ else Constraint(_implied_type(context, default))
    taints = tuple(Taint(kind, unit.address, folder, unit.address) for kind in _FLAGS if unit.flag(kind))
    constraint = constraint.of_a_secret() if taints and not context.host.shows_secrets else constraint
    value = access.as_given(constraint.value, terms.given(folder, unit.name)).tainted(*taints)
    if not type_ and value.kind == "dynamic":
        value = value.unknowable_as(Unknowable("no-type", unit.address))
    given = assign(context, Input(unit.name, unit, constraint, True, None, value, taints), default) if default else None
    is_nullable = unit.flag("nullable") is not False
    if not is_nullable:
        value = value.with_null(NEVER)
    elif given and given.null is ALWAYS:
        value = value.with_null(MAYBE, NullCause(default)).declared_at(default)
    return Input(unit.name, unit, constraint, is_nullable, given, _validated(context, unit, value), taints)


def assign(context: Context, variable: Input, attribute: tree.Attribute) -> Value:
    """The value that the variable has once it is given the attribute's."""
    return assigned(context, variable, attribute, context.infer(attribute.value))


def assigned(context: Context, variable: Input, attribute: tree.Attribute, given: Value) -> Value:
    constraint, use = variable.constraint, Use("variable", variable.name)
    if context.is_legacy:
        return legacy.stored(given)
    operand = Operand(attribute.value, secrets.public(given).type)
    cause = Cause("variable", attribute.value, (operand,), constraint.node, variable.name)
    try:
        value = constraint.applied_to(context, given, cause)
    except FaultError as fault:
        place = fault.place if fault.place and _is_within(fault.place, attribute) else attribute.value
        declaration = constraint.at(fault.path).node
        is_withheld = bool(variable.taints) and not context.host.shows_secrets
        context.fail(
            place, fault, use, given, subject=constraint.node, declaration=declaration, is_withheld=is_withheld
        )
        return variable.value
    if not variable.is_nullable and value.null is ALWAYS and not variable.default:
        context.fail(attribute.value, Null(attribute.value), use, declaration=variable.unit.name_place)
        return variable.value
    if not variable.is_nullable:
        value = or_default(value, variable.default) if variable.default else value.with_null(NEVER)
    return context.as_secret(context.labelled(value, "value", given), variable.taints, constraint.type)


def value_given(variable: Input, given: Value) -> Value:
    """The value that the variable has once it is given a constant that no file holds. Raises `FaultError`."""
    value = Converter().convert(variable.constraint.with_defaults(given), variable.constraint.type)
    return value.tainted(*variable.taints)


def _validated(context: Context, unit: Unit, value: Value) -> Value:
    """Without the causes of null that the variable's validations rule out, where those read nothing else."""
    conditions = [
        tree.attribute_named(block.items, "condition") for block in tree.blocks_named(unit.items, "validation")
    ]
    own = [found for found in conditions if found and set(addresses_read([found])) == {unit.address}]
    if not own or not any(part.may_be_unset for part in (value, *value.attributes.values())):
        return value
    outer, assumptions = (context.names, context.trace), context.assumptions
    context.names, context.trace = {unit.address: value}, None
    for condition in own:
        assumptions = assumptions.assume(condition_of(context.attempt(condition.value).value))
    context.names, context.trace = outer
    return access.refined(value, assumptions)


def _implied_type(context: Context, default: tree.Attribute | None) -> types.Type:
    if not context.is_legacy:
        return types.ANY
    written = default and default.value
    if isinstance(written, tree.TupleOf | tree.ObjectOf):
        return (types.list_of if isinstance(written, tree.TupleOf) else types.map_of)(types.ANY)
    return types.STRING


def _is_within(inner: tree.Node, outer: tree.Node) -> bool:
    return inner.path == outer.path and outer.start <= inner.start and inner.end <= outer.end
