"""An instance as a block of constants, in which whatever is secret or not known is an unknown variable."""

from collections.abc import Iterator
from typing import NamedTuple

from tfls.language.blocks import RESOURCE, STATIC_ARGUMENTS
from tfls.language.unrendered import is_placeholder
from tfls.schemas.model import AttributeSchema, Schema
from tfls.types import model as types
from tfls.types.printing import quote
from tfls.values import model as values
from tfls.values.constants import as_text
from tfls.values.model import ALWAYS, NEVER, Value

DECLARATIONS = 'variable "unknown" {}\n'
_UNKNOWN = "var.unknown"


class Step(NamedTuple):
    """An argument, or the block at `position` among the `total` of its name."""

    name: str
    position: int = 0
    total: int = 1


class Line(NamedTuple):
    """It belongs to the argument or the block at `path`. Only that of an argument has a `value`."""

    text: str
    path: tuple[Step, ...] = ()
    value: Value | None = None


class UnfitError(Exception):
    """The schema has no place for some part of the instance."""


def lines_of(arguments: Value, schema: Schema, omits_doubtful: bool) -> list[Line]:
    """If it `omits_doubtful`, whatever may be null is taken to be. Raises `UnfitError`."""
    if _is_unknown(arguments) or not arguments.attributes.keys().isdisjoint({*RESOURCE.arguments, *RESOURCE.blocks}):
        raise UnfitError
    return list(_Writer(omits_doubtful).body(arguments, schema, ()))


def known_parts(value: Value) -> Iterator[Value]:
    """The primitives in it that are given as they are."""
    if value.null is not ALWAYS and not _is_unknown(value):
        yield from (leaf for part in value.parts for leaf in known_parts(part)) if value.depth else [value]


class _Writer(NamedTuple):
    omits_doubtful: bool

    def body(self, arguments: Value, schema: Schema, path: tuple[Step, ...]) -> Iterator[Line]:
        if arguments.kind not in types.KEYED or schema.is_truncated:
            raise UnfitError
        given = {name: value for name, value in arguments.attributes.items() if value.null is not ALWAYS}
        for name, value in given.items():
            if name in schema.blocks or (schema.block(name) and _are_objects(value)):
                yield from self._blocks(name, value, schema, path)
            elif name not in schema.attributes:
                raise UnfitError
            elif schema.attributes[name].is_required or not self._omits(value):
                value = values.DYNAMIC if _is_secret(schema.attributes[name]) else value
                yield Line(f"{name} = {_expression(value)}", (*path, Step(name)), value)
        for name, declared in schema.attributes.items():
            if declared.is_required and name not in given:
                # Inference passes over an argument with such a name where it has no schema.
                value = values.DYNAMIC if name in STATIC_ARGUMENTS else values.NULL
                yield Line(f"{name} = {_expression(value)}", (*path, Step(name)), value)

    def _omits(self, value: Value) -> bool:
        return self.omits_doubtful and value.null is not NEVER

    def _blocks(self, name: str, value: Value, outer: Schema, path: tuple[Step, ...]) -> Iterator[Line]:
        schema, declared = outer.block(name), outer.blocks.get(name)
        if not schema or (declared and declared.nesting == "map"):
            raise UnfitError
        blocks = value.items if value.kind in types.ORDERED else (value,)
        if _is_unknown(value) or any(map(_is_unknown, blocks)):
            if not self.omits_doubtful or (declared and declared.fewest):
                yield from (Line(text, (*path, Step(name)), values.DYNAMIC) for text in _any_blocks(name, schema))
            return
        for position, block in enumerate(blocks):
            own = (*path, Step(name, position, len(blocks)))
            yield from (Line(f"{name} {{", own), *self.body(block, schema, own), Line("}", own))


def _any_blocks(name: str, schema: Schema) -> Iterator[str]:
    yield from (f"dynamic {quote(name)} {{", f"for_each = {_UNKNOWN}", "content {")
    yield from (f"{inner} = {_UNKNOWN}" for inner, declared in schema.attributes.items() if declared.is_required)
    for inner, declared in schema.blocks.items():
        yield from _any_blocks(inner, declared.schema) if declared.fewest else ()
    yield from ("}", "}")


def _are_objects(value: Value) -> bool:
    """Only as blocks may they leave attributes out."""
    is_listed = value.kind in types.ORDERED and not _is_unknown(value) and bool(value.items)
    return is_listed and all(item.kind in types.KEYED and not _is_unknown(item) for item in value.items)


def _is_secret(declared: AttributeSchema) -> bool:
    return declared.is_sensitive or declared.is_write_only or declared.is_partly_secret


def _is_unknown(value: Value) -> bool:
    """Every taint says that it is secret or comes with the apply. A placeholder is filled in by some pipeline."""
    if value.taints or value.null is not NEVER:
        return True
    return is_placeholder(value.string) if value.string else value.length is None and as_text(value) is None


def _expression(value: Value) -> str:
    if value.null is ALWAYS or _is_unknown(value):
        return "null" if value.null is ALWAYS else _UNKNOWN
    if value.kind in types.ORDERED:
        return f"[{', '.join(map(_expression, value.items))}]"
    if value.kind in types.KEYED:
        return "{" + ", ".join(f"{quote(key)} = {_expression(part)}" for key, part in value.attributes.items()) + "}"
    return str(as_text(value)) if value.string is None else quote(value.string)
