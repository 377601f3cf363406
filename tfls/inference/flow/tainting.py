"""The one place where taints spread: from the operands of an expression to its result."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tfls.inference.flow.assumptions import Assumptions
from tfls.syntax import tree
from tfls.syntax.queries import is_same_expression
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.conditions import TRUE
from tfls.values.model import ALWAYS, NEVER, Value, taints_in
from tfls.values.taints import Taint, only_when

# These hand on the elements of their arguments as they are, so that a taint inside one stays inside the result.
_KEEP_ELEMENTS = frozenset(
    {"chunklist", "concat", "element", "flatten", "keys", "length", "merge", "one", "reverse", "setproduct", "slice"}
    | {"sensitive", "tolist", "tomap", "values", "zipmap", "convert"}
)
# These give their argument, which brings its own taints, or say nothing of its contents.
_ABOUT_MARKS = frozenset({"nonsensitive", "issensitive", "ephemeralasnull"})
_NEED_EVERY_ELEMENT = frozenset({"compact", "distinct", "join"})


class TaintedOperand(NamedTuple):
    """A tainted value that an expression inferred, under these assumptions."""

    node: tree.Node
    value: Value
    assumptions: Assumptions


def spread(node: tree.Node, result: Value, operands: Sequence[TaintedOperand], assumptions: Assumptions) -> Value:
    taints = [
        taint
        for operand in operands
        if (passed := _passed_on(node, operand, result))
        for taint in only_when(passed, operand.assumptions.since(assumptions))
    ]
    if not taints:
        return result
    unknown = [taint for taint in taints if taint.kind == "unknown"]
    result = result.tainted(*[taint for taint in taints if taint.kind != "unknown"])
    if unknown and isinstance(node, tree.Call) and node.function in ("try", "can"):
        # Neither can tell whether a failure is still to come.
        return (values.BOOL if node.function == "can" else result).tainted(*unknown)
    if unknown and any(_is_open_in_the_plan(node, operand, result) for operand in operands):
        is_refined = not isinstance(node, tree.GetAttr | tree.Index) and tree.unwrap(node) is node
        return result.tainted(*(taint._replace(is_refined=taint.is_refined or is_refined) for taint in unknown))
    return known_after_apply(result, unknown)


def _is_open_in_the_plan(node: tree.Node, operand: TaintedOperand, result: Value) -> bool:
    """Whether the result is known only because an operand is foreseen."""
    value = operand.value
    if isinstance(node, tree.Call) and node.function in _NEED_EVERY_ELEMENT and any(map(_is_foreseen, value.parts)):
        return True
    if not _is_foreseen(value) or not _passed_on(node, operand, result):
        return False
    match node:
        case tree.Binary(operator="&&" | "||"):
            return result.truth is (node.operator == "&&")
        case tree.Binary(operator="==" | "!=") | tree.Call(function="startswith"):
            return not any(taint.is_refined for taint in value.taints)
        case tree.Conditional():
            return not is_same_expression(node.then, node.otherwise)
    return True


def _is_foreseen(value: Value) -> bool:
    """Whether we know what Terraform's plan does not, as with the `output` of a `terraform_data`."""
    is_known = value.null is NEVER and (value.length is not None or (value.constant is not None and _is_plain(value)))
    return is_known and any(taint.kind == "unknown" and taint.when is TRUE for taint in value.taints)


def known_after_apply(value: Value, taints: Sequence[Taint]) -> Value:
    """What is sure whatever the unknown turns out to be stays known: a constant, a null, the number of elements."""
    if not taints or value.null is ALWAYS or (value.null is NEVER and value.constant is not None and _is_plain(value)):
        return value
    if value.length is not None and value.null is NEVER:
        return value if value.is_tainted else value.with_parts(lambda part: known_after_apply(part, taints))
    return value.tainted(*taints)


def _is_plain(value: Value) -> bool:
    return not isinstance(value.constant, values.Encoded)


def _passed_on(node: tree.Node, operand: TaintedOperand, result: Value) -> Iterable[Taint]:
    value = operand.value
    match node:
        case tree.Call():
            return _through_function(node, operand, result)
        case tree.Binary(left=left, right=right):
            tests_null = any(isinstance(side, tree.Literal) and side.value is None for side in (left, right))
            return value.taints if tests_null else taints_in(value)
        case tree.GetAttr() | tree.Index() | tree.Unary():
            return value.taints
        case tree.Template():
            return value.taints if tree.unwrap(node) is node else ()
        case tree.Splat(base=deciding) | tree.Conditional(condition=deciding):
            return value.taints if operand.node is deciding else ()
        case tree.For():
            return value.taints if operand.node is not node.value else ()
        case tree.ObjectOf():
            return value.taints if any(operand.node is entry.key for entry in node.entries) else ()
    return ()


def _through_function(call: tree.Call, operand: TaintedOperand, result: Value) -> Iterable[Taint]:
    name, value = call.function, operand.value
    if name in _ABOUT_MARKS or operand.node not in call.arguments:
        return ()
    if name in ("coalesce", "coalescelist"):
        is_first = operand.node is call.arguments[0] and not call.expands
        marks = [taint for taint in taints_in(value) if taint.kind in ("sensitive", "ephemeral")]
        return [*marks, *(taint for taint in value.taints if is_first and taint.kind == "unknown")]
    if name == "can":
        # Terraform gives a plain bool, which may still tell something of a secret.
        return [taint for taint in taints_in(value) if taint.kind in ("unknown", "withheld")]
    if name in ("length", "keys") and value.kind in ("tuple", "object") and _is_foreseen(value):
        # The type alone tells these.
        return [taint for taint in value.taints if taint.kind != "unknown"]
    if name == "try":
        return [taint for taint in taints_in(result) if taint.kind == "unknown" and taint not in result.taints]
    if name == "lookup":
        return value.taints if operand.node not in call.arguments[2:] else ()
    if name == "formatlist" and value.kind not in types.ORDERED:
        return [taint for taint in value.taints if taint.kind != "unknown"]
    if name == "flatten" or (name in _KEEP_ELEMENTS and call.expands):
        return [*value.taints, *(taint for part in value.parts if part.depth for taint in part.taints)]
    is_list_of_keys = name == "zipmap" and operand.node is call.arguments[0]
    return value.taints if name in (*_KEEP_ELEMENTS, "formatlist") and not is_list_of_keys else taints_in(value)
