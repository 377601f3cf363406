"""Completes what stands to the left of `=`: the arguments of a block, and the keys of an object."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from tfls.ide.cursor import Cursor
from tfls.ide.receivers import child_of, schema_around, wanted_type
from tfls.ide.suggestions import Suggestion, description_of, detail_of
from tfls.inference.modules.module import Module
from tfls.language import file_kinds
from tfls.language.model import kind_at
from tfls.language.scopes import is_dynamic
from tfls.syntax import tree
from tfls.types.model import Type
from tfls.types.printing import format_key


def argument_names(cursor: Cursor) -> list[Suggestion]:
    """For a cursor on the first word of an attribute or a block. What is already set is left out."""
    blocks = [node for node in cursor.nodes[:-2] if isinstance(node, tree.Block)]
    items = blocks[-1].items if blocks else cursor.document.items
    taken = {item.name for item in items if isinstance(item, tree.Attribute)}
    if file_kinds.is_tfvars(cursor.document.path.name):
        return [found for found in _inputs(cursor.module) if found.label not in taken]
    return [found for found in _arguments(cursor.module, cursor.document.path.name, blocks) if found.label not in taken]


def object_keys(cursor: Cursor) -> list[Suggestion]:
    """For a cursor on the key of an entry. Required keys come first."""
    nodes = cursor.nodes[:-2]
    type_, literal = wanted_type(cursor, nodes), nodes[-1]
    if not type_ or not isinstance(literal, tree.ObjectOf):
        return []
    taken = {tree.string_of(entry.key) for entry in literal.entries}
    keys = [
        _argument(name, type_.attributes[name], type_.optional)
        for name in sorted(type_.attributes, key=type_.optional.__contains__)
        if name not in taken
    ]
    is_quoted = cursor.nodes[-1].text.startswith('"')
    return keys if is_quoted else [replace(key, text=format_key(key.label)) for key in keys]


def _arguments(module: Module, file_name: str, blocks: list[tree.Block]) -> Iterator[Suggestion]:
    block = blocks[-1] if blocks else None
    if block and block.name == "module" and block.labels and (child := child_of(module, block.labels[0].name)):
        yield from _inputs(child)
    schema = schema_around(module, blocks) if block and not is_dynamic(block) else None
    if schema:
        yield from (_argument(name, type_) for name, type_ in schema.arguments.items() if name != "id" or blocks[1:])
        yield from (Suggestion(name, "block", "block") for name in schema.blocks)
    model = file_kinds.model_of(file_name)
    if kind := model and kind_at(model, blocks):
        has = module.environment.versions.has
        nested = [name for name, inner in kind.blocks.items() if has(inner.feature) and name != "_"]
        nested += ["dynamic"] if kind.has_provider_blocks and (not schema or schema.blocks) else []
        yield from (Suggestion(name, "keyword") for name, argument in kind.arguments.items() if has(argument.feature))
        yield from (Suggestion(name, "block", "block") for name in nested)


def _inputs(module: Module) -> list[Suggestion]:
    inputs = module.inputs()
    optional = {name for name, variable in inputs.items() if variable.unit.attribute("default")}
    return [
        replace(
            _argument(name, inputs[name].constraint.type, optional), documentation=description_of(inputs[name].unit)
        )
        for name in sorted(inputs, key=optional.__contains__)
    ]


def _argument(name: str, type_: Type, optional: Collection[str] | None = None) -> Suggestion:
    is_required = optional is not None and name not in optional
    return Suggestion(name, "argument", ", ".join(filter(None, [detail_of(type_), "required" * is_required])))
