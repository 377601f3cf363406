"""Type constraints, as in `type = list(object({ port = optional(number, 80) }))`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from tfls.inference.context import Context
from tfls.inference.failures import Reach, Use
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import UNDECIDED, not_
from tfls.values.convert import without_optionals
from tfls.values.faults import FaultError
from tfls.values.formulas import inherited
from tfls.values.join import join, join_all, keyed
from tfls.values.marks import Bypassed, Cause, ValuePath
from tfls.values.model import ALWAYS, MAYBE, NEVER, Value
from tfls.values.problems import Refused
from tfls.values.provenance import NullCause
from tfls.values.secrets import withheld

_KEYWORDS = {
    "string": types.STRING,
    "number": types.NUMBER,
    "bool": types.BOOL,
    "any": types.ANY,
    "list": types.list_of(types.ANY),
    "map": types.map_of(types.ANY),
}


@dataclass(frozen=True, eq=False)
class Constraint:
    """`parts` has an attribute's constraint by name, a tuple element's by index, and a collection's under None.

    `entry` is the `name = optional(…)` that declares an optional attribute, and `default` the default that it gives.
    """

    type: Type
    node: tree.Node | None = None
    parts: Mapping[str | int | None, "Constraint"] = field(default_factory=dict)
    entry: tree.Entry | None = None
    default: Value | None = None
    is_secret: bool = False

    @cached_property
    def value(self) -> Value:
        """Any value that meets the constraint."""
        parts = {step: part.value for step, part in self.parts.items()}
        exact = without_optionals(self.type, types.DYNAMIC)
        match self.type.kind:
            case "object":
                value = values.object_of({str(name): part for name, part in parts.items()})
            case "tuple":
                value = values.tuple_of(parts.values())
            case "list" | "set" if parts:
                value = values.collection_of(exact, rest=parts[None])
            case "map" if parts:
                value = values.map_of(exact, {}, rest=parts[None])
            case _:
                value = values.unknown(exact)
        cause = NullCause(self.entry) if self.entry and not self.default else None
        return value.with_null(NEVER if self.default else MAYBE, cause).declared_at(self.entry or self.node)

    @cached_property
    def has_defaults(self) -> bool:
        return any(part.default or part.has_defaults for part in self.parts.values())

    def of_a_secret(self) -> "Constraint":
        """The same for a sensitive or ephemeral variable, whose defaults are secrets too."""
        parts = {step: part.of_a_secret() for step, part in self.parts.items()}
        return replace(self, parts=parts, default=self.default and withheld(self.default, self.type), is_secret=True)

    def at(self, path: ValuePath) -> "Constraint":
        """The innermost constraint on the way to a part of a value."""
        inner = (self.parts.get(path[0]) or self.parts.get(None)) if path else None
        return inner.at(path[1:]) if inner else self

    def applied_to(self, context: Context, value: Value, cause: Cause | None = None) -> Value:
        """Raises `FaultError`."""
        filled = self.with_defaults(value)
        return context.convert(inherited(filled, value) if context.keeps_formulas else filled, self.type, cause)

    def with_defaults(self, value: Value) -> Value:
        """Fills in optional attributes, as Terraform does before it converts."""
        if value.kind == "dynamic":
            return self.value.in_place_of(value).declared_at(self.value.declared) if value.null is not ALWAYS else value
        keeps_its_type = value.length == 0 and value.kind in ("list", "set", "map") and None in self.parts
        if not self.has_defaults or value.null == ALWAYS or keeps_its_type:
            return value
        if value.kind == "union":
            return join_all(map(self.with_defaults, value.items)) or value
        if value.kind in types.ORDERED and self.type.kind in types.ORDERED:
            items = [self.at((position,)).with_defaults(item) for position, item in enumerate(value.items)]
            filled = (
                values.sequence_of(self.at((None,)).with_defaults(value.rest)) if value.rest else values.tuple_of(items)
            )
        elif value.kind in types.KEYED and self.type.kind in types.KEYED:
            filled = self._keyed_with_defaults(value)
        else:
            return value
        return filled.in_place_of(value).declared_at(None)

    def _keyed_with_defaults(self, value: Value) -> Value:
        if element := self.parts.get(None):
            attributes = {name: element.with_defaults(part) for name, part in value.attributes.items()}
            return keyed(attributes, value.optional, value.rest and element.with_defaults(value.rest), value.written)
        attributes, optional = dict(value.attributes), set(value.optional)
        for step, part in self.parts.items():
            name = str(step)
            is_sure = name in attributes and name not in optional
            given = attributes.get(name) or value.rest
            given = given and part.with_defaults(given)
            if part.default:
                attributes[name] = or_default(given, part.default, is_sure)
                optional.discard(name)
            elif given:
                attributes[name] = given
                optional |= set() if is_sure else {name}
        return keyed(attributes, optional, None, value.written)


def or_default(given: Value | None, default: Value, is_sure: bool = True) -> Value:
    """The value where a default stands in for null or for absence."""
    if not given or given.null == ALWAYS:
        return default
    if given.null == NEVER and is_sure:
        return given
    is_given = not_(terms.is_null(given.described)) if is_sure else UNDECIDED
    return join(given.with_null(NEVER).without(Bypassed), default, is_given)


def read_constraint(context: Context, node: tree.Node) -> Constraint:
    """What cannot be read is a failure, and then accepts anything."""
    constraint = _read(context, node)
    if context.trace is not None:
        context.show(node, constraint.value)
    return constraint


def _read(context: Context, node: tree.Node) -> Constraint:
    match tree.unwrap(node):
        case tree.Variable(name=name) | tree.Literal(value=str(name)) if name in _KEYWORDS:
            return Constraint(_KEYWORDS[name], node)
        case tree.Call(name="list" | "set" | "map" as kind, arguments=[argument]):
            element = read_constraint(context, argument)
            return Constraint(types.collection(kind, element.type), node, {None: element})
        case tree.Call(name="tuple", arguments=[tree.TupleOf(items=items)]):
            parts = [read_constraint(context, item) for item in items]
            return Constraint(types.tuple_of(part.type for part in parts), node, dict(enumerate(parts)))
        case tree.Call(name="object", arguments=[tree.ObjectOf(entries=entries)]):
            named = {tree.string_of(entry.key) or "": _attribute(context, entry) for entry in entries}
            optional = [name for name, part in named.items() if part.entry]
            type_ = types.object_of({name: part.type for name, part in named.items()}, optional)
            return Constraint(type_, node, dict(named.items()))
        case tree.Invalid():
            return Constraint(types.DYNAMIC, node)
    context.fail(node, Refused("this is not a type, such as `string`, `list(number)` or `object({ … })`"))
    return Constraint(types.DYNAMIC, node)


def _attribute(context: Context, entry: tree.Entry) -> Constraint:
    match entry.value:
        case tree.Call(name="optional", arguments=[type_node, *defaults]) if len(defaults) < 2:
            inner = read_constraint(context, type_node)
            default = _default(context, inner, entry, defaults[0]) if defaults else None
            constraint = Constraint(inner.type, inner.node, inner.parts, entry, default)
        case _:
            constraint = read_constraint(context, entry.value)
    if context.trace is not None:
        context.show(entry, constraint.value)
    return constraint


def _default(context: Context, constraint: Constraint, entry: tree.Entry, node: tree.Node) -> Value | None:
    given = context.infer(node)
    try:
        cause = Cause("variable", node, (), constraint.node, tree.string_of(entry.key) or "")
        default = context.convert(constraint.with_defaults(given), constraint.type, cause)
    except FaultError as fault:
        context.fail(node, fault, Use("default"), given, reach=Reach.ALWAYS)
        return constraint.value
    return None if default.null == ALWAYS else default
