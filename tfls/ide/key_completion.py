"""Completes what stands to the left of `=`: the arguments of a block, and the keys of an object."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from tfls.ide.cursor import Cursor
from tfls.ide.receivers import child_of, schema_around, wanted_type
from tfls.ide.suggestions import Suggestion, description_of, detail_of
from tfls.inference.modules.module import Module
from tfls.language import file_kinds
from tfls.language.scopes import is_dynamic
from tfls.syntax import tree
from tfls.types.model import Type
from tfls.types.printing import format_key

_RESOURCE = ("count for_each depends_on provider", "lifecycle dynamic")
_CONDITION = ("condition error_message", "")
# The arguments and the blocks that the language itself gives each kind of block.
_BUILT_IN = {
    "": ("", "resource data variable locals output module provider terraform import moved removed check ephemeral"),
    "resource": (_RESOURCE[0], f"{_RESOURCE[1]} provisioner connection"),
    "data": _RESOURCE,
    "ephemeral": _RESOURCE,
    "module": ("source version count for_each depends_on providers", ""),
    "variable": ("type default description nullable sensitive ephemeral", "validation"),
    "output": ("value description sensitive ephemeral depends_on", "precondition"),
    "terraform": ("required_version", "required_providers backend cloud"),
    "dynamic": ("for_each iterator labels", "content"),
    "lifecycle": (
        "create_before_destroy prevent_destroy ignore_changes replace_triggered_by",
        "precondition postcondition",
    ),
    "import": ("to id for_each provider", ""),
    "moved": ("from to", ""),
    "removed": ("from", "lifecycle"),
    "check": ("", "assert data"),
    **dict.fromkeys(("validation", "precondition", "postcondition", "assert"), _CONDITION),
}


def argument_names(cursor: Cursor) -> list[Suggestion]:
    """For a cursor on the first word of an attribute or a block. What is already set is left out."""
    blocks = [node for node in cursor.nodes[:-2] if isinstance(node, tree.Block)]
    items = blocks[-1].items if blocks else cursor.document.items
    taken = {item.name for item in items if isinstance(item, tree.Attribute)}
    if file_kinds.is_tfvars(cursor.document.path.name):
        return [found for found in _inputs(cursor.module) if found.label not in taken]
    return [found for found in _arguments(cursor.module, blocks) if found.label not in taken]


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


def _arguments(module: Module, blocks: list[tree.Block]) -> Iterator[Suggestion]:
    block = blocks[-1] if blocks else None
    if block and block.name == "module" and block.labels and (child := child_of(module, block.labels[0].name)):
        yield from _inputs(child)
    schema = schema_around(module, blocks) if block and not is_dynamic(block) else None
    if schema:
        yield from (_argument(name, type_) for name, type_ in schema.arguments.items() if name != "id" or blocks[1:])
        yield from (Suggestion(name, "block", "block") for name in schema.blocks)
        if blocks[1:]:
            return
    arguments, nested = _BUILT_IN.get(block.name if block else "", ("", ""))
    yield from (Suggestion(name, "keyword") for name in arguments.split())
    yield from (Suggestion(name, "block", "block") for name in nested.split())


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
