"""The shape that the module's own reads give to a value that comes from an untyped input."""

from tfls.ide.cursor import Cursor
from tfls.ide.suggestions import Suggestion
from tfls.input_uses.parts import Part, sketch
from tfls.input_uses.uses import uses_in
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.types.printing import brief_type
from tfls.values.model import DYNAMIC


def inferred_type(cursor: Cursor, node: tree.Node) -> Type | None:
    """None where the reads say nothing."""
    told = [type_ for type_ in map(sketch, _parts(cursor, node)) if type_ is not types.ANY]
    return max(told, key=lambda type_: type_.size) if told else None


def inferred_attributes(cursor: Cursor, base: tree.Node) -> list[Suggestion]:
    """Those that are read anywhere but at the cursor."""
    fields = {name: inner for part in _parts(cursor, base) for name, inner in part.fields.items()}
    return [
        Suggestion(name, "attribute", f"{brief_type(sketch(inner))}, inferred")
        for name, inner in fields.items()
        if any(read.node not in cursor.nodes for read in inner.reads)
    ]


def _parts(cursor: Cursor, node: tree.Node) -> list[Part]:
    if cursor.values.get(node, DYNAMIC).kind != "dynamic":
        return []
    return [part for part in uses_in(cursor.module).held.get(node, ()) if isinstance(part, Part)]
