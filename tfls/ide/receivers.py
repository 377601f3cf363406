"""What a value is being written for: a variable of this module or of a child, or an argument of a resource."""

import itertools
from collections.abc import Sequence

from tfls.ide.cursor import Cursor
from tfls.ide.subjects import subject_of
from tfls.ide.terragrunt import input_entry, module_run_by
from tfls.inference.modules.module import Module
from tfls.inference.modules.variables import Input
from tfls.language import file_kinds
from tfls.language.blocks import META_ARGUMENTS, RESOURCE_MODES
from tfls.language.providers import provider_name
from tfls.language.scopes import is_dynamic
from tfls.schemas.model import BUILT_IN, Schema
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.values.marks import ValuePath

_SHAPE_KEEPING_FUNCTIONS = (
    "merge",
    "concat",
    "try",
    "coalesce",
    "coalescelist",
    "tolist",
    "toset",
    "tomap",
    "distinct",
)


def child_of(module: Module, name: str) -> Module | None:
    """The module that `module.<name>` calls, where it can be read."""
    call = module.graph.declared.get(f"module.{name}")
    child = module.child(call) if call else None
    return child if isinstance(child, Module) else None


def module_given_arguments(cursor: Cursor, blocks: Sequence[tree.Block]) -> Module | None:
    """The module whose variables are set by the arguments in the last of these blocks, or with none, in the file."""
    path = cursor.document.path
    match blocks:
        case [] if file_kinds.is_tfvars(path.name):
            return subject_of(cursor.workspace, cursor.module, path, None)
        case [*_, tree.Block(name="variables")] if file_kinds.is_test(path.name):
            return cursor.module
        case [tree.Block(name="module", labels=[label])] | [
            tree.Block(name="module", labels=[label]),
            tree.Block(name="_"),
        ]:
            return child_of(cursor.module, label.name)
    return None


def receiver_of(cursor: Cursor) -> tuple[Module, Input] | None:
    """The variable that the attribute around the cursor gives a value to, and its module."""
    blocks = [node for node in cursor.nodes if isinstance(node, tree.Block)]
    module: Module | None
    match cursor.nodes[max(len(blocks) - 1, 0) :]:
        case _ if entry := input_entry(cursor.nodes):
            module, name = module_run_by(cursor), tree.string_of(entry.key) or ""
        case [tree.Block(name="variable", labels=[label]), tree.Attribute(name="default"), *_]:
            module, name = cursor.module, label.name
        case [tree.Block(name="module"), tree.Attribute(name=name), *_] if name in META_ARGUMENTS:
            return None
        case [tree.Block(), tree.Attribute(name=name), *_] | [tree.Attribute(name=name), *_]:
            module = module_given_arguments(cursor, blocks)
        case _:
            return None
    variable = module.inputs().get(name) if module else None
    return (module, variable) if module and variable else None


def receiving_input(cursor: Cursor) -> Input | None:
    return receiver[1] if (receiver := receiver_of(cursor)) else None


def schema_around(module: Module, blocks: Sequence[tree.Node]) -> Schema | None:
    """The schema of the innermost of these nested blocks, which for a `dynamic` block is that of its content."""
    schema, folder = None, module.environment.folder
    for parent, block in zip([None, *blocks], blocks, strict=False):
        match block:
            case tree.Block(name=mode, labels=[type_, _]) if mode in RESOURCE_MODES:
                provider = provider_name(type_.name, block.items)
                schema = BUILT_IN.get((mode, type_.name)) or module.host.schema(mode, type_.name, folder, provider)
            case tree.Block(name="provider", labels=[name]) if not parent:
                schema = module.host.schema("provider", "configuration", folder, name.name)
            case tree.Block() if schema and not _shares_schema(parent, block):
                schema = schema.block(block.labels[0].name if is_dynamic(block) else block.name)
    return schema


def _shares_schema(parent: tree.Node | None, block: tree.Block) -> bool:
    return isinstance(parent, tree.Block) and (is_dynamic(parent) or parent.name == "action" or block.name == "_")


def path_to(nodes: Sequence[tree.Node]) -> ValuePath | None:
    """Where the last of a chain of nodes ends up in the value of the attribute among them, if it does unchanged."""
    steps: list[str | int | None] = []
    inside = itertools.dropwhile(lambda node: isinstance(node, tree.Block), nodes)
    whole_input = input_entry(nodes)
    for parent, child in itertools.pairwise(inside):
        match parent:
            case tree.Entry(value=value) if child is value and parent is whole_input:
                continue
            case tree.Entry(key=key, value=value) if child is value:
                steps.append(tree.string_of(key))
            case tree.TupleOf(items=items):
                steps.append(items.index(child))
            case tree.For(value=value) if child is value:
                steps += [None, None] if parent.groups else [None]
            case tree.Conditional(condition=condition) if child is not condition:
                continue
            case tree.Call(function=function, expands=False) if function in _SHAPE_KEEPING_FUNCTIONS:
                continue
            case tree.Attribute() | tree.ObjectOf() | tree.Parentheses() | tree.Interpolation():
                continue
            case tree.Template(parts=[_]):
                continue
            case _:
                return None
    return tuple(steps)


def wanted_type(cursor: Cursor, nodes: Sequence[tree.Node]) -> Type | None:
    """The type that the last of `nodes`, which are the first few of the cursor's, will be converted to."""
    path, type_ = path_to(nodes), _attribute_type(cursor)
    if path is None:
        return None
    for step in path:
        type_ = type_ and _part(_as_written(type_, cursor) if isinstance(step, str) else type_, step)
    return type_ and (_as_written(type_, cursor) if isinstance(nodes[-1], tree.ObjectOf) else type_)


def _attribute_type(cursor: Cursor) -> Type | None:
    if variable := receiving_input(cursor):
        return variable.constraint.type
    if (entry := input_entry(cursor.nodes)) and entry.key is cursor.nodes[-1] and (module := module_run_by(cursor)):
        inputs = module.inputs()
        optional = [name for name, one in inputs.items() if one.default]
        return types.object_of({name: one.constraint.type for name, one in inputs.items()}, optional)
    blocks = [node for node in cursor.nodes if isinstance(node, tree.Block)]
    attribute, schema = cursor.nodes[len(blocks)], schema_around(cursor.module, blocks)
    if not schema or not isinstance(attribute, tree.Attribute) or is_dynamic(blocks[-1]):
        return None
    return schema.type.attributes.get(attribute.name)


def _as_written(type_: Type, cursor: Cursor) -> Type:
    """In JSON, one of a resource's repeatable blocks may be written without an array around it."""
    is_block = cursor.document.file.is_json and type_.kind in ("list", "set") and not receiving_input(cursor)
    return type_.element if is_block else type_


def _part(type_: Type, step: str | int | None) -> Type | None:
    if type_.kind in ("list", "set", "map"):
        return type_.element
    if isinstance(step, int):
        return type_.items[step] if step < len(type_.items) else None
    return type_.attributes.get(step or "")
