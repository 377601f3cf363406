"""What is written of the thing at the cursor: by its declaration, by its provider's schema, or by the language."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfls.checking.findings import Location
from tfls.ide import web_pages
from tfls.ide.cursor import Cursor
from tfls.ide.notes import Note, code
from tfls.ide.outline import default_text
from tfls.ide.receivers import path_to, receiver_of, schema_around
from tfls.ide.signature_help import function_named, signature_of
from tfls.ide.suggestions import description_of
from tfls.ide.symbols import Declared, symbol_at
from tfls.ide.terragrunt import input_entry
from tfls.inference.expressions.constraints import Constraint
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.language import file_kinds, summaries
from tfls.language.addresses import referenced
from tfls.language.blocks import RESOURCE_MODES
from tfls.language.model import kind_at
from tfls.language.providers import provider_name
from tfls.language.scopes import is_dynamic
from tfls.schemas.model import AttributeSchema, NestedBlock, Schema
from tfls.syntax import tree
from tfls.types.model import Type
from tfls.values.describing import excerpt

_LONGEST_DESCRIPTION = 600


class Documentation(NamedTuple):
    """`type` is the declared one, for a name that has no value of its own. `constraint` is how it was written."""

    notes: Sequence[Note] = ()
    type: Type | None = None
    constraint: Constraint | None = None


def documentation(cursor: Cursor) -> Documentation:
    nodes = cursor.nodes
    match nodes:
        case [*_, tree.Call() as call] if cursor.offset <= call.name_place.end and not _is_in_type(nodes):
            return Documentation(list(_of_function(cursor.module, call.name)))
        case [*_, tree.Entry(key=key), last] if last is key and nodes[-2] is not input_entry(nodes):
            return _of_key(cursor)
    symbol = symbol_at(cursor)
    unit = symbol.module.graph.declared.get(symbol.address) if isinstance(symbol, Declared) else None
    if isinstance(symbol, Declared) and unit:
        return _of_declaration(symbol.module, unit, is_at_declaration=nodes[-1] is unit.name_place)
    if nodes and isinstance(nodes[-1], tree.Word) and isinstance(nodes[-2], tree.Item):
        return _of_word(cursor)
    return _of_attribute_read(cursor)


def _is_in_type(nodes: Sequence[tree.Node]) -> bool:
    match nodes:
        case [tree.Block(name="variable" | "output"), tree.Attribute(name="type"), *_]:
            return True
    return False


def _of_function(module: Module, name: str) -> Iterator[Note]:
    function, result = function_named(module, name)
    if not function:
        return
    summary = summaries.FUNCTIONS.get(function.name)
    page = web_pages.of_function(module, name.removeprefix("core::"))
    yield Note(code(signature_of(function, result).label), page=None if summary else page)
    yield from [Note(summary, page=page)] if summary else ()


def _of_declaration(module: Module, unit: Unit, is_at_declaration: bool) -> Documentation:
    block = unit.declaration
    if unit.kind == "resource" and isinstance(block, tree.Block):
        return Documentation(list(_of_type(module, block)))
    if unit.kind not in ("variable", "output"):
        return Documentation()
    notes = [] if is_at_declaration else [*_described(description_of(unit)), *_sentence(_traits(unit))]
    variable = module.inputs().get(unit.name) if unit.kind == "variable" else None
    return Documentation(notes, variable.constraint.type, variable.constraint) if variable else Documentation(notes)


def _traits(unit: Unit) -> Iterator[str]:
    if unit.kind == "variable":
        default = unit.attribute("default")
        is_secret = default and any(map(unit.flag, ("sensitive", "ephemeral")))
        yield (
            "it has a default" if is_secret else f"the default is {code(default.value.text)}" if default else "required"
        )
    flags = {
        name: getattr(given.value, "value", None)
        for name in ("nullable", "sensitive", "ephemeral")
        if (given := unit.attribute(name))
    }
    yield from ["never null"] if flags.pop("nullable", None) is False else ()
    yield from (name for name, value in flags.items() if value is True)
    if advice := tree.string_of(unit.attribute("deprecated")):
        yield f"deprecated: {excerpt(advice, _LONGEST_DESCRIPTION).removesuffix('.')}"


def _of_key(cursor: Cursor) -> Documentation:
    """For a key in an object that is given to a variable."""
    receiver, path = receiver_of(cursor), path_to(cursor.nodes[:-2])
    name = tree.string_of(cursor.nodes[-1])
    part = _part_of(receiver[1].constraint, [*path, name]) if receiver and path is not None else None
    return Documentation(_as_declared(part), part.type, part) if part else Documentation()


def _part_of(constraint: Constraint | None, steps: Sequence[str | int | None]) -> Constraint | None:
    for step in steps:
        constraint = constraint and (constraint.parts.get(step) or constraint.parts.get(None))
    return constraint


def _as_declared(part: Constraint) -> list[Note]:
    if not part.entry:
        return []
    default = default_text(part)
    text = f"Optional; the default is {code(default)}." if default else "Optional, and null if it is left out."
    return [Note(text, Location.of(part.entry))]


def _of_word(cursor: Cursor) -> Documentation:
    """For the name of an argument, or a word in the header of a block."""
    *around, item, word = cursor.nodes
    assert isinstance(item, tree.Item) and isinstance(word, tree.Word)
    blocks = [block for block in around if isinstance(block, tree.Block)]
    model = file_kinds.model_of(cursor.document.path.name)
    kind = kind_at(model, blocks) if model else None
    is_label = isinstance(item, tree.Block) and word is not item.keyword
    if isinstance(item, tree.Block) and is_label and not is_dynamic(item):
        return Documentation(list(_of_type(cursor.module, item)) if word is item.labels[0] else ())
    if kind and not is_label and isinstance(item, tree.Block) and kind.nested(word.name):
        return Documentation(_described(summaries.BLOCKS.get(word.name, "")))
    if kind and not is_label and word.name in kind.arguments:
        return Documentation(_described(summaries.ARGUMENTS.get(word.name, "")))
    schema = schema_around(cursor.module, blocks) if kind and kind.has_provider_blocks else None
    return _in_schema(schema, word.name, _page(cursor.module, blocks[0])) if schema else Documentation()


def _of_attribute_read(cursor: Cursor) -> Documentation:
    """For the last name in `aws_vpc.main[0].id` or in `var.network.zone`."""
    last = node = cursor.nodes[-1] if cursor.nodes else None
    names: list[str | None] = []
    while isinstance(node, tree.GetAttr | tree.Index) and (referenced(node) or ("", None))[1] is not node:
        names.insert(0, node.name if isinstance(node, tree.GetAttr) else tree.string_of(node.key))
        node = node.base
    found = referenced(node) if node and isinstance(last, tree.GetAttr) else None
    unit = cursor.module.graph.declared.get(found[0]) if found else None
    if not unit or not names:
        return Documentation()
    if variable := cursor.module.inputs().get(unit.name) if unit.kind == "variable" else None:
        part = _part_of(variable.constraint, names)
        return Documentation(_as_declared(part), constraint=part) if part else Documentation()
    if not isinstance(block := unit.declaration, tree.Block):
        return Documentation()
    schema = schema_around(cursor.module, [block])
    for name in filter(None, names[bool(unit.repetition) : -1]):
        schema = schema and schema.block(name)
    return _in_schema(schema, names[-1] or "", _page(cursor.module, block)) if schema else Documentation()


def _of_type(module: Module, block: tree.Block) -> Iterator[Note]:
    schema, page = schema_around(module, [block]), _page(module, block)
    yield from _described(schema.description if schema else "")
    yield from [Note("Deprecated.")] if schema and schema.is_deprecated else ()
    yield from [Note("", page=page)] if page else ()


def _in_schema(schema: Schema, name: str, page: str | None) -> Documentation:
    if attribute := schema.attributes.get(name):
        notes = [*_described(attribute.description), *_sentence(_flags(attribute), page)]
        return Documentation(notes, attribute.type)
    if block := schema.blocks.get(name):
        return Documentation([*_described(block.schema.description), *_sentence(_block_flags(block), page)])
    return Documentation()


def _flags(attribute: AttributeSchema) -> Iterator[str]:
    if attribute.is_argument:
        yield "required" if attribute.is_required else "optional"
    if attribute.is_computed:
        yield "the provider chooses it if it is not set" if attribute.is_argument else "read-only"
    flags = {
        "sensitive": attribute.is_sensitive,
        "write-only": attribute.is_write_only,
        "deprecated": attribute.is_deprecated,
    }
    yield from (word for word, holds in flags.items() if holds)


def _block_flags(block: NestedBlock) -> Iterator[str]:
    most = 1 if block.nesting in ("single", "group") else block.most
    yield "a required block" if block.fewest else "an optional block"
    yield "at most one" if most == 1 else f"at most {most}" if most else "it may be repeated"
    yield from ["deprecated"] if block.schema.is_deprecated else ()


def _page(module: Module, block: tree.Block) -> str | None:
    if block.name == "provider" and block.labels:
        return web_pages.of_provider(web_pages.provider_source(module, block.labels[0].name))
    if block.name not in RESOURCE_MODES or not block.labels:
        return None
    type_ = block.labels[0].name
    return web_pages.of_type(module, block.name, type_, provider_name(type_, block.items))


def _described(text: str) -> list[Note]:
    return [Note(excerpt(text.strip(), _LONGEST_DESCRIPTION))] if text.strip() else []


def _sentence(clauses: Iterator[str], page: str | None = None) -> list[Note]:
    text = "; ".join(clauses)
    return [Note(f"{text[0].upper()}{text[1:]}.", page=page)] if text else []
