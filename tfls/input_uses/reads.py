"""What becomes of one read of an attribute where the attribute is absent."""

import itertools
from collections.abc import Sequence

from tfls.inference.functions.table import FUNCTIONS
from tfls.input_uses.parts import Read, ReadKind, is_constant
from tfls.syntax import tree


def read_at(chain: Sequence[tree.Node]) -> Read:
    """`chain` leads from a declaration down to an attribute, an index or a `lookup`."""
    node, steps = chain[-1], list(itertools.pairwise(chain))
    within = repeaters_in(chain)
    parent, given = next((step for step in reversed(steps) if tree.unwrap(step[0]) is not node), (node, node))
    outer = chain[max(0, chain.index(parent) - 1)]
    if isinstance(node, tree.Call) and len(node.arguments) == 3:
        fallback = node.arguments[2] if is_constant(node.arguments[2]) else None
        return Read("fallback" if fallback else "caught", node, parent, within, fallback, outer)
    if not any(_catches(*step) for step in steps):
        return Read("branch" if any(_may_skip(*step) for step in steps) else "plain", node, parent, within)
    if _is_try(parent) and given is not parent.children()[-1] and is_constant(last := parent.children()[-1]):
        return Read("fallback" if given is parent.children()[-2] else "caught", node, parent, within, last, outer)
    kind: ReadKind = "strict" if _refuses_null(parent, given) else "caught"
    return Read(kind, node, parent, within, _fallback_behind(chain), outer)


def repeaters_in(chain: Sequence[tree.Node]) -> tuple[tree.Node, ...]:
    """The loops and repeated blocks around the end of the chain."""
    return tuple(outer for outer, inner in itertools.pairwise(chain) if _repeats(outer, inner))


def _fallback_behind(chain: Sequence[tree.Node]) -> tree.Node | None:
    """That of `try(coalesce(READ), …)`."""
    match chain[-3:]:
        case [tree.Call(name="try", arguments=[*_, last]), tree.Call(name="coalesce"), _] if is_constant(last):
            return last
    return None


def _is_try(node: tree.Node) -> bool:
    return isinstance(node, tree.Call) and node.function == "try"


def _catches(outer: tree.Node, inner: tree.Node) -> bool:
    if _is_try(outer):
        return inner is not outer.children()[-1]
    return isinstance(outer, tree.Call) and outer.function == "can"


def _may_skip(outer: tree.Node, inner: tree.Node) -> bool:
    match outer:
        case tree.Conditional(condition=condition) | tree.TemplateIf(condition=condition):
            return inner is not condition
        case tree.For(condition=condition, collection=collection):
            return condition is not None and inner not in (condition, collection)
    return _is_try(outer) or (isinstance(outer, tree.Binary) and outer.operator in ("&&", "||"))


def _repeats(outer: tree.Node, inner: tree.Node) -> bool:
    if isinstance(outer, tree.Block):
        repeaters = [item for item in outer.items if item.name in ("count", "for_each")]
        return bool(repeaters) and inner not in repeaters
    return isinstance(outer, tree.Loop) and inner is not outer.collection


def _refuses_null(outer: tree.Node, inner: tree.Node) -> bool:
    match outer:
        case tree.GetAttr() | tree.Index() | tree.Unary() | tree.Interpolation():
            return True
        case tree.Binary(operator=operator):
            return operator not in ("==", "!=", "&&", "||")
        case tree.Loop(collection=needed) | tree.Conditional(condition=needed):
            return inner is needed
        case (
            tree.Call(name="coalesce", arguments=[_])
            | tree.Call(name="format", arguments=[tree.Literal(value="%s"), _])
        ):
            return True
        case tree.Call(arguments=arguments) if outer.function not in ("try", "can") and outer.function in FUNCTIONS:
            function = FUNCTIONS[outer.function]
            return function.accepts(len(arguments)) and not function.parameter_at(arguments.index(inner)).is_nullable
    return False
