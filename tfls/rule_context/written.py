"""The few nodes that rules judge by how they are written."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar, cast

from tfls.inference.modules.by_item import ByItem, DeclaredParts, declared_parts
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Key, Unit
from tfls.rule_context.context import RuleContext
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.syntax.queries import is_false, is_same_expression, key_read_by, repeated_entries

_Node = TypeVar("_Node", bound=tree.Node)

CASTS = ("tonumber", "tobool", "tostring")
_TEXT_FUNCTIONS = frozenset(
    {"replace", "split", "regex", "regexall", "startswith", "endswith", "strcontains", "trimprefix", "trimsuffix"}
)
_JUDGED_BY_ARGUMENTS = frozenset({"trim", "coalesce", "format", "formatlist"})
_MAY_BE_NOTABLE = frozenset({tree.Literal, tree.Call, tree.ObjectOf, tree.Conditional, tree.Index, tree.Binary})
_NOTABLE_TEXT = re.compile(
    r"\$\$|(?<![^\W_])(?:var|local|each|count|path|module|data)\.\w|\w_\w+\.[\w-]+[.\[]"
    r"|Token\[|[eE]\+?2[89]\d|\[object |object at 0x"
)


class _Notable:
    def __init__(self, module: Module) -> None:
        self._parts, self._nodes = DeclaredParts(module), ByItem[tree.Node]()

    def among(self, module: Module, documents: Sequence[Document], kind: type) -> list[tree.Node]:
        has_others = len(documents) > len(module.sources.documents)
        self._nodes.update(self._parts.of(documents) if has_others else declared_parts(module), _search)
        return self._nodes.of_kind(kind)


def notable(context: RuleContext, kind: type[_Node], child: Module | None = None) -> Sequence[_Node]:
    """Those of one kind that `_is_notable` picks, in the module's files and templates, or in a child's files."""
    module = child or context.module
    documents = [*module.documents, *(context.templates.values() if module is context.module else ())]
    return cast(list[_Node], module.kept(_Notable).among(module, documents, kind))


def is_text_search(call: tree.Call) -> bool:
    return call.function in _TEXT_FUNCTIONS


def declared(context: RuleContext, address: str | None) -> Unit | None:
    return context.graph.units.get(Key(address or ""))


def text_literal(context: RuleContext, node: tree.Node) -> tree.Literal | None:
    """The string that an expression is, or that the local which it names is."""
    node = tree.unwrap(node)
    unit = declared(context, tree.dotted_name(node))
    if unit and isinstance(unit.items[0] if unit.kind == "local" else None, tree.Attribute):
        node = unit.items[0].children()[1]
    return node if isinstance(node, tree.Literal) and isinstance(node.value, str) else None


def _search(part: tree.Item) -> list[tree.Node]:
    """Most nodes are steps of a reference, which have nothing of note inside."""
    found, pending = [], [attribute.value for attribute in _attributes([part])][::-1]
    while pending:
        node = pending.pop()
        while type(node) is tree.GetAttr:
            node = node.base
        if type(node) is not tree.Variable:
            if type(node) in _MAY_BE_NOTABLE and _is_notable(node):
                found.append(node)
            pending += node.children()[::-1]
    return found


def _attributes(items: Sequence[tree.Item]) -> Iterator[tree.Attribute]:
    for item in items:
        if isinstance(item, tree.Block):
            yield from _attributes(item.items)
        elif item.name not in ("description", "error_message", "//"):
            yield item


def _is_notable(node: tree.Node) -> bool:
    match node:
        case tree.Literal():
            return bool(_NOTABLE_TEXT.search(node.value if isinstance(node.value, str) else node.digits))
        case tree.Call(arguments=[argument]):
            return node.function in CASTS and key_read_by(argument) is not None
        case tree.Call():
            is_judged = node.function in _TEXT_FUNCTIONS or node.function in _JUDGED_BY_ARGUMENTS
            return is_judged and len(node.arguments) > 1 and not node.expands
        case tree.ObjectOf():
            return bool(repeated_entries(node))
        case tree.Conditional():
            return is_false(node.then) or is_false(node.otherwise) or is_same_expression(node.then, node.otherwise)
        case tree.Index():
            return isinstance(node.key, tree.Literal) and node.key.value == 0
        case tree.Binary(operator="==" | "!="):
            return bool(tree.string_of(node.left) or tree.string_of(node.right))
    return False
