"""The constants that a variable's validations name for one part of its value."""

import re
from collections.abc import Iterator, Mapping

from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.syntax import tree

# The names of attributes from the variable down, with None for any element.
Steps = tuple[str | int | None, ...]

_PASSING_FUNCTIONS = (
    "lower",
    "upper",
    "coalesce",
    "try",
    "values",
    "tolist",
    "toset",
    "flatten",
    "tostring",
    "distinct",
)
_WORDS = r"[\w -]+(?:\|[\w -]+)*"
_ALTERNATIVES = re.compile(rf"\^\((?:\?:)?({_WORDS})\)\$")
_MOST_LOCALS_FOLLOWED = 4


def allowed_values(module: Module, variable: Unit, wanted: Steps) -> list[str | int]:
    """They come from `contains`, `==`, `setsubtract` and a `regex` of plain alternatives, outside any `!`."""
    conditions = (
        tree.attribute_named(block.items, "condition") for block in tree.blocks_named(variable.items, "validation")
    )
    names: dict[str, Steps | None] = {variable.address: ()}
    tests = (test for condition in conditions if condition for test in _tests(condition.value, names))
    found = (
        value
        for steps, listed in tests
        if _fits(steps, wanted)
        for value in _constants(module, listed, _MOST_LOCALS_FOLLOWED)
    )
    return list(dict.fromkeys(value for value in found if value != ""))


def _fits(steps: Steps | None, wanted: Steps) -> bool:
    return (
        steps is not None
        and len(steps) == len(wanted)
        and all(a in (None, b) for a, b in zip(steps, wanted, strict=True))
    )


def _tests(node: tree.Node, names: Mapping[str, Steps | None]) -> Iterator[tuple[Steps | None, tree.Node]]:
    """Each part of the value that is tested, with the expression that lists what it may be."""
    match node:
        case tree.Unary(operator="!"):
            return
        case tree.Call(function="contains", arguments=[listed, subject]):
            yield _steps(subject, names), listed
        case tree.Call(function="regex" | "regexall", arguments=[_, subject]):
            yield _steps(subject, names), node
        case tree.Call(function="setsubtract", arguments=[subject, listed]):
            yield _element(_steps(subject, names)), listed
        case tree.Binary(operator="==", left=left, right=right):
            yield from ((_steps(left, names), right), (_steps(right, names), left))
        case tree.For():
            names = {**names, node.value_name.name: _element(_steps(node.collection, names))}
    for child in node.children():
        yield from _tests(child, names)


def _steps(node: tree.Node, names: Mapping[str, Steps | None]) -> Steps | None:
    node = tree.unwrap(node)
    if (name := tree.dotted_name(node)) in names:
        return names[name or ""]
    match node:
        case tree.GetAttr(base=base, name=step) | tree.Index(base=base, key=tree.Literal(value=str(step))):
            return None if (steps := _steps(base, names)) is None else (*steps, step)
        case tree.Call(function="lookup", arguments=[base, tree.Literal(value=str(step)), *_]):
            return None if (steps := _steps(base, names)) is None else (*steps, step)
        case tree.Call(function=function, arguments=[first, *_]) if function in _PASSING_FUNCTIONS:
            return _steps(first, names)
    return None


def _element(steps: Steps | None) -> Steps | None:
    return None if steps is None else (*steps, None)


def _constants(module: Module, node: tree.Node, depth: int) -> list[str | int]:
    match node := _resolved(module, node, depth):
        case tree.Literal(value=str(value) | int(value)) if not isinstance(value, bool):
            return [value]
        case tree.TupleOf(items=items) | tree.Call(function="toset" | "tolist" | "concat", arguments=items) if depth:
            return [value for item in items for value in _constants(module, item, depth - 1)]
        case tree.Call(function="keys", arguments=[keyed]):
            entries = getattr(_resolved(module, keyed, depth), "entries", ())
            return [key for entry in entries if (key := tree.string_of(entry.key))]
        case tree.Call(function="regex" | "regexall", arguments=[tree.Literal(value=str(pattern)), _]):
            return [*words[1].split("|")] if (words := _ALTERNATIVES.fullmatch(pattern)) else []
    return []


def _resolved(module: Module, node: tree.Node, depth: int) -> tree.Node:
    node = tree.unwrap(node)
    local = module.graph.declared.get(tree.dotted_name(node) or "") if depth else None
    if local and isinstance(local.declaration, tree.Attribute):
        return _resolved(module, local.declaration.value, depth - 1)
    return node
