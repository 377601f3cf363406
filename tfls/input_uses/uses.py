"""Follows a module's untyped inputs to the arguments, child modules and outputs that they feed."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from tfls.inference.expressions.constraints import Constraint
from tfls.inference.modules.graph import Graph
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.input_uses import parts
from tfls.input_uses.following import Follower, Scope
from tfls.input_uses.parts import InputParts, MapOrObject, Part, built, either
from tfls.language.blocks import CONDITION_BLOCKS, RESOURCE_MODES
from tfls.language.scopes import is_dynamic
from tfls.reachability import reachable
from tfls.schemas.model import Schema
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.values.marks import ValuePath

_Answer = TypeVar("_Answer")
_OF_TERRAFORM_ITSELF = ("connection", "depends_on", "lifecycle", "provider", "provisioner")


class UntypedPart(NamedTuple):
    """An `any` in a variable's type, or the whole of a variable that has none. `path` leads to it."""

    part: Part
    path: ValuePath
    constraint: Constraint


@dataclass
class Uses:
    """`held` has the parts of inputs that each expression's value may be or hold."""

    graph: Graph
    untyped_parts: dict[str, list[UntypedPart]] = field(default_factory=dict)
    held: dict[tree.Node, InputParts] = field(default_factory=dict)
    observations: list[tuple[Callable[[], object], object]] = field(default_factory=list)


def uses_in(module: Module) -> Uses:
    module.refresh()
    uses = module.kept(_followed)
    if uses.graph is not module.graph or any(ask() != seen for ask, seen in uses.observations):
        module.forget(_followed)
    return module.kept(_followed)


def _followed(module: Module) -> Uses:
    """That a value is read as an object is seen only after it is made, and so takes another walk."""
    undecided: dict[tree.Node, MapOrObject] = {}
    objects = 0
    while True:
        uses, before = _Walk(module, undecided).uses(), objects
        if (objects := sum(taken.is_read_by_name for taken in undecided.values())) == before:
            return uses


class _Walk:
    def __init__(self, module: Module, undecided: dict[tree.Node, MapOrObject]) -> None:
        self.module = module
        self.follower = Follower(undecided)
        self._converts_everything = False
        self._kind_of_block = ""
        self._call: Unit | None = None
        self.found = Uses(module.graph, held=self.follower.held)

    def uses(self) -> Uses:
        graph, follower = self.module.graph, self.follower
        open_ = [variable for variable in self.module.inputs().values() if variable.constraint.type.has_any]
        for variable in open_:
            untyped_parts = self.found.untyped_parts[variable.name] = []
            held = _parts_of(variable.constraint, variable.unit.address, (), untyped_parts)
            follower.declared[variable.unit.address] = follower.held[variable.unit.name_place] = held
        values = ((unit, item) for unit in graph.of_kind("local") for item in unit.items) if open_ else ()
        follower.written = {unit.address: item.value for unit, item in values if isinstance(item, tree.Attribute)}
        readers = graph.readers_of(variable.unit.key for variable in open_)
        units = [unit for unit in graph.units.values() if unit.key in readers]
        for unit in _in_order(graph, [unit for unit in units if unit.kind == "local"]):
            [attribute] = unit.items
            assert isinstance(attribute, tree.Attribute)
            follower.declared[unit.address] = follower.held[unit.name_place] = follower.attribute(attribute, {})
        for unit in {unit.declaration: unit for unit in units if unit.kind not in ("local", "variable")}.values():
            self._declaration(unit)
        follower.conclude()
        return self.found

    def _declaration(self, unit: Unit) -> None:
        block = unit.declaration
        if not isinstance(block, tree.Block):
            return
        items = tree.blocks_named(unit.items, "validation") if block.name == "variable" else unit.items
        whole = tree.Block(block.anchor, block.low, block.high, block.keyword, block.labels, tuple(items), ())
        schema = self._observed(functools.partial(Module.schema_of, block=whole))
        self._kind_of_block, self._call = block.name, unit if block.name == "module" else None
        self._converts_everything = bool(schema and _has_only_exact_types(schema))
        wanted = self._observed(functools.partial(_input_types, call=unit)) if block.name == "module" else {}
        self._body(whole, {}, schema, wanted)

    def _body(self, block: tree.Block, scope: Scope, schema: Schema | None, wanted: dict[str, Type]) -> None:
        follower = self.follower
        follower.chain.append(block)
        is_top = len(follower.chain) == 1
        repeater = tree.attribute_named(block.items, "for_each") if is_top or is_dynamic(block) else None
        if repeater:
            scope = follower.repeated(block, repeater, scope)
        wanted = wanted | (schema.arguments if schema else {}) | ({"count": types.NUMBER} if is_top else {})
        if block.name in (*CONDITION_BLOCKS, "validation") and not schema:
            wanted = {"condition": types.BOOL, "error_message": types.STRING}
        for item in block.items:
            if isinstance(item, tree.Block):
                name = item.labels[0].name if is_dynamic(item) else item.name
                self._body(item, scope, schema if is_dynamic(block) else schema and schema.block(name), {})
            elif item is not repeater and not (is_dynamic(block) and item.name == "iterator"):
                self._argument(item, scope, wanted.get(item.name))
        follower.chain.pop()

    def _argument(self, argument: tree.Attribute, scope: Scope, wanted: Type | None) -> None:
        held = self.follower.attribute(argument, scope)
        outermost = (*self.follower.chain, argument)[1]
        is_meta = isinstance(outermost, tree.Attribute | tree.Block) and outermost.name in _OF_TERRAFORM_ITSELF
        kind = self._kind_of_block
        if not wanted and self._converts_everything and not is_meta:
            parts.convert_somehow(held, argument)
        elif not wanted and not is_meta and (kind == "module" or kind in RESOURCE_MODES):
            parts.use_whole(held, argument, "a module that cannot be read" if kind == "module" else parts.BY_NO_SCHEMA)
        elif held and wanted and wanted.has_any and wanted is not types.ANY and self._feeds_providers(argument.name):
            parts.convert(held, wanted, argument, feeds_providers=True)
        elif wanted and wanted.has_any and wanted.kind != "object" and kind == "module":
            parts.use_whole(held, argument, "a module's input that is `any` too")
        else:
            parts.convert(held, wanted or types.ANY, argument)

    def _feeds_providers(self, name: str) -> bool:
        return bool(self._call and self._observed(functools.partial(_only_feeds_providers, call=self._call, name=name)))

    def _observed(self, ask: Callable[[Module], _Answer]) -> _Answer:
        self.found.observations.append((functools.partial(ask, self.module), answer := ask(self.module)))
        return answer


def _has_only_exact_types(schema: Schema) -> bool:
    """An argument that such a schema lacks is of another version of the provider, and has an exact type there too."""
    return schema.is_bundled and not any(type_.has_any for type_ in schema.arguments.values())


def _input_types(module: Module, call: Unit) -> dict[str, Type]:
    child = module.child(call)
    return {name: one.constraint.type for name, one in child.inputs().items()} if isinstance(child, Module) else {}


def _only_feeds_providers(module: Module, call: Unit, name: str) -> bool:
    """Whether a provider converts all that is `any` in a child's input."""
    child = module.child(call)
    if not isinstance(child, Module) or module in reachable([child], lambda one: (own for _, own in one.children())):
        return False
    return all(untyped.part.takes_any_primitive for untyped in uses_in(child).untyped_parts[name])


def _parts_of(constraint: Constraint, name: str, path: ValuePath, untyped_parts: list[UntypedPart]) -> InputParts:
    if constraint.type is types.ANY:
        untyped_parts.append(UntypedPart(Part(name), path, constraint))
        return (untyped_parts[-1].part,)
    inner = {
        step: _parts_of(part, f"{name}.{step}" if isinstance(step, str) else f"{name}[*]", (*path, step), untyped_parts)
        for step, part in constraint.parts.items()
    }
    fields = {step: held for step, held in inner.items() if isinstance(step, str)}
    rest = either(held for step, held in inner.items() if not isinstance(step, str))
    if constraint.type.kind == "set" and constraint.node:
        # Two elements that differ only in what a type would drop would become one.
        parts.use_whole(rest, constraint.node)
    return built(fields, rest, constraint.type.kind in types.ORDERED)


def _in_order(graph: Graph, locals_: list[Unit]) -> Iterator[Unit]:
    """Each after those that it reads."""
    waiting, pending = {unit.key for unit in locals_}, [(unit, False) for unit in reversed(locals_)]
    while pending:
        unit, is_ready = pending.pop()
        if is_ready:
            yield unit
        elif unit.key in waiting:
            waiting.remove(unit.key)
            pending += [(unit, True), *((graph.units[key], False) for key in unit.reads if key in waiting)]
