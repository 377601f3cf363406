"""The null that slips past a fallback or a test of presence."""

from tfls.inference.context import Context
from tfls.inference.facts import AlwaysSet, Reached
from tfls.syntax import tree
from tfls.syntax.queries import key_read_by
from tfls.values.constants import is_blank
from tfls.values.marks import Bypassed
from tfls.values.model import ALWAYS, NEVER, Value


def note_presence_test(context: Context, test: tree.Call, read: tree.Node, value: Value) -> None:
    """An optional attribute is there even when it is unset, so asking whether it is there says nothing of it."""
    is_attribute = isinstance(read, tree.GetAttr) or test.function == "contains"
    if is_attribute and value.may_be_unset and isinstance(value.declared, tree.Entry):
        context.facts.append(Reached(Bypassed(test, read, test, value.declared, False), "comparison", test))


def note_default(context: Context, call: tree.Call, read: tree.Node, value: Value, fallback: tree.Node) -> None:
    """For a read that does not fail."""
    match value.declared:
        case tree.Entry(value=tree.Call(name="optional", arguments=[_, _])) as entry if value.null is NEVER:
            if key_read_by(read) == tree.string_of(entry.key):
                context.facts.append(AlwaysSet(call, read, fallback, entry))


def past_fallback(
    context: Context, call: tree.Call, read: tree.Node, value: Value, fallback: tree.Node, default: Value
) -> Value:
    """Marks a value that is null when unset, which `try` and `lookup` hand on in place of their fallback."""
    if value.marks and default.kind != "null":
        context.use(value, "fallback", fallback)
    if not value.may_be_unset or not value.declared or default.null == ALWAYS:
        return value
    return value.marked(Bypassed(call, read, fallback, value.declared, is_blank(default)))
