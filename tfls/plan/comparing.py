"""What a module hands to its providers, its children and its caller, so that two versions of it can be compared."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from tfls.annotate.known_inputs import KnownInputs
from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Key, Unit
from tfls.input_uses.uses import schema_of
from tfls.language.scopes import is_dynamic
from tfls.plan import showing
from tfls.plan.results import sure_failure
from tfls.schemas.model import Schema
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values.convert import Converter
from tfls.values.faults import FaultError
from tfls.values.model import ALWAYS, Value


class Plan(NamedTuple):
    """`arguments` has each one's value in every instance of its block, by declaration and by its place in that."""

    arguments: dict[tuple[Key, int, str], list[Value]]
    failing: set[Key]


def plan_of(module: Module, case: KnownInputs, name: str) -> Plan:
    """As far as it depends on one variable. The inputs are converted to the types that the module has now."""
    plan, graph, instance = Plan({}, set()), module.graph, case.instance
    bindings = dict(case.values)
    for variable in (module.inputs()[given] for given in case.values):
        constraint = variable.constraint
        try:
            bindings[variable.name] = Converter().convert(
                constraint.with_defaults(bindings[variable.name]), constraint.type
            )
        except FaultError:
            plan.failing.add(variable.unit.key)
    instance.bind(bindings)
    for key in graph.readers_of([module.inputs()[name].unit.key]):
        unit = graph.units[key]
        if unit.kind not in ("variable", "resource"):
            if sure_failure(instance.memo(key)):
                plan.failing.add(key)
            _note_arguments(module, instance, unit, plan)
    return plan


def first_difference(before: Plan, after: Plan) -> str | None:
    """What did not fail must not fail now, and what was known must be the same."""
    if failing := sorted(key.address for key in after.failing - before.failing):
        return f"`{failing[0]}` would fail"
    for place, old in before.arguments.items():
        new = after.arguments.get(place, [])
        if place[0] not in before.failing and (len(old) != len(new) or not all(map(_is_kept, old, new))):
            return f"`{place[2]}` of `{place[0].address}` would change"
    return None


def _note_arguments(module: Module, instance: Evaluation, unit: Unit, plan: Plan) -> None:
    if unit.kind == "repetition":
        keys = instance.result(unit.key).value
        bare = keys if keys.length is None else values.tuple_of(map(values.string, sorted(keys.attributes)))
        plan.arguments[unit.key, 0, "the instances"] = [bare]
    elif unit.kind != "local":
        watched: dict[tree.Node, tuple[list[Value], Type]] = {}
        items = tree.blocks_named(unit.items, "validation") if unit.kind == "validation" else unit.items
        for position, (attribute, type_) in enumerate(_arguments(items, schema_of(module, unit.declaration))):
            # A call's argument is shown at its name once it has the type of the child's variable.
            is_typed = unit.kind == "call" and isinstance(module.child(unit), Module)
            found = plan.arguments[unit.key, position, attribute.name] = []
            watched[attribute.key if is_typed else attribute.value] = found, type_

        def watch(node: tree.Node, value: Value) -> None:
            if node in watched:
                watched[node][0].append(_converted(value, watched[node][1]))

        instance.watched(unit, watch)


def _arguments(items: Collection[tree.Item], schema: Schema | None) -> Iterator[tuple[tree.Attribute, Type]]:
    for item in items:
        if isinstance(item, tree.Attribute):
            if item.name != "for_each":
                yield item, schema.arguments.get(item.name, types.ANY) if schema else types.ANY
        elif is_dynamic(item):
            content = [inner for block in tree.blocks_named(item.items, "content") for inner in block.items]
            yield from _arguments(content, schema and schema.block(item.labels[0].name))
        else:
            yield from _arguments(item.items, schema and schema.block(item.name))


def _converted(value: Value, type_: Type) -> Value:
    try:
        return Converter().convert(value, type_)
    except FaultError:
        return value


def _is_kept(old: Value, new: Value) -> bool:
    if showing.is_marked_secret(old) != showing.is_marked_secret(new):
        return False
    if old.null is ALWAYS or not old.depth or old.length is None:
        return not showing.is_wholly_known(old) or showing.as_hcl(old, True) == showing.as_hcl(new, True)
    if new.length != old.length or old.attributes.keys() != new.attributes.keys():
        return False
    pairs = [*zip(old.items, new.items, strict=True), *((old.attributes[n], new.attributes[n]) for n in old.attributes)]
    return (old.kind in types.KEYED) == (new.kind in types.KEYED) and all(_is_kept(*pair) for pair in pairs)
