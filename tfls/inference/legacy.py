"""What Terraform 0.11 does to the values that it stores."""

from tfls.inference.context import Context
from tfls.inference.facts import WrappedInList
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.constants import as_text
from tfls.values.marks import LegacyBool
from tfls.values.model import Value


def stored(value: Value) -> Value:
    """A value as a variable or a local holds it: every primitive is a string, and a bare bool "1" or "0"."""
    if value.kind == "bool" and value.origin:
        return values.string("1" if value.truth else "0").marked(LegacyBool(value.origin))
    if value.kind in ("bool", "number"):
        return values.string(as_text(value)).marked(*value.marks)
    if value.kind == "tuple":
        return values.tuple_of(map(stored, value.items))
    if value.kind == "object":
        return values.object_of({name: stored(part) for name, part in value.attributes.items()}, written=value.written)
    return value


def interpolated(value: Value) -> Value:
    """The value of a string that is one interpolation: only a list or a map keeps its type."""
    return values.string(as_text(value)).marked(*value.marks) if value.kind in types.PRIMITIVE else value


def root_output(context: Context, node: tree.Node) -> Value:
    """The value of a root module's output, where each map written inside another gains a list around it."""
    wrapped: list[tree.Entry] = []
    value = _with_lists(context, node, wrapped)
    if wrapped:
        context.facts.append(WrappedInList(node, tuple(wrapped)))
    return value


def _with_lists(context: Context, node: tree.Node, wrapped: list[tree.Entry]) -> Value:
    if isinstance(node, tree.TupleOf):
        value = values.tuple_of([_with_lists(context, item, wrapped) for item in node.items])
    elif isinstance(node, tree.ObjectOf):
        attributes: dict[str, Value] = {}
        for entry in node.entries:
            is_nested_map = isinstance(entry.value, tree.ObjectOf)
            wrapped += [entry] * is_nested_map
            part = _with_lists(context, entry.value, wrapped)
            part = values.tuple_of([part]) if is_nested_map else part
            attributes[tree.string_of(entry.key) or f"({len(attributes)})"] = part
            context.show(entry, part)
        value = values.object_of(attributes)
    else:
        return context.infer(node)
    context.show(node, value)
    return value
