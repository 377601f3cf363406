"""Adds an attribute to a variable's type."""

from collections.abc import Iterator

from tfls.fixes import rewriting
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.types.printing import format_key, format_type


def declaring(
    context: RuleContext, written: tree.Node, name: str, type_: Type, fallback: tree.Node | None, is_evident: bool
) -> Iterator[Fix]:
    """Adds an optional attribute to a written object type. A constant fallback becomes its default."""
    match written:
        case tree.Call(name="object", arguments=[tree.ObjectOf() as target]) if context.versions.oldest >= (1, 3):
            is_constant = fallback and not any(isinstance(n, tree.Variable | tree.Call) for n in tree.walk(fallback))
            default = f", {fallback.text}" if fallback and is_constant and not rewriting.is_null(fallback) else ""
            entry = f"{format_key(name)} = optional({format_type(_as_constraint(type_))}{default})"
            yield Fix(f"Declare `{name}` as optional", [rewriting.add_entry(target, entry)], is_evident=is_evident)


def _as_constraint(type_: Type) -> Type:
    parts = set(type_.parts)
    if type_.kind in types.PRIMITIVE:
        return type_
    if len(parts) != 1 or (element := parts.pop()).kind not in types.PRIMITIVE or type_.kind == "union":
        return types.ANY
    return types.map_of(element) if type_.kind in types.KEYED else types.list_of(element)
