"""The statements of an `aws_iam_policy_document`, as far as its blocks alone say."""

from collections.abc import Iterator, Mapping
from functools import partial

from tfls.documents.parts import Locator, Spot
from tfls.documents.statements import Element, Outline
from tfls.language.scopes import is_dynamic
from tfls.syntax import tree

_ELEMENTS: Mapping[str, Element] = {"actions": "Action", "principals": "Principal", "resources": "Resource"}


def outlines_in(document: tree.Block) -> Iterator[Outline]:
    """Without those that an override may replace, which it does by their `sid`."""
    has_override = any(item.name.startswith("override_") for item in document.items)
    for statement in tree.blocks_named(document.items, "statement"):
        sid = tree.attribute_named(statement.items, "sid")
        if not (sid and has_override):
            yield _outline(statement, sid)


def _outline(statement: tree.Block, sid: tree.Attribute | None) -> Outline:
    sure: dict[Element, Locator] = {}
    possible: set[Element] = {"Effect"}
    for item in statement.items:
        name = item.labels[0].name if isinstance(item, tree.Block) and is_dynamic(item) else item.name
        if element := _ELEMENTS.get(name.removeprefix("not_")):
            possible.add(element)
            if name == item.name and _is_filled(item):
                sure[element] = partial(Spot, item.keyword if isinstance(item, tree.Block) else item.key, "near")
    text = tree.string_of(sid)
    named = (text, partial(Spot, sid.value, "literal")) if sid and text else None
    return Outline(partial(Spot, statement.keyword, "near"), sure, frozenset(possible), named)


def _is_filled(item: tree.Item) -> bool:
    return isinstance(item, tree.Block) or (isinstance(item.value, tree.TupleOf) and bool(item.value.items))
