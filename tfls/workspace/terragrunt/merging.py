"""How a unit's values go on top of those of a file that it includes."""

from tfls.types import model as types
from tfls.values import model as values
from tfls.values.model import ALWAYS, DYNAMIC, Value

UNKNOWN_KEYS = values.object_of({}, rest=DYNAMIC)


def as_object(value: Value | None) -> Value:
    if value is None or value.null is ALWAYS:
        return values.EMPTY_OBJECT
    return value if value.kind in types.KEYED else UNKNOWN_KEYS


def merged(parent: Value, child: Value, is_deep: bool) -> Value:
    """Of two objects. A key that the child may or may not have leaves the parent's value in doubt."""
    attributes = {name: DYNAMIC if child.rest else part for name, part in parent.attributes.items()}
    for name, part in child.attributes.items():
        earlier = parent.attributes.get(name, DYNAMIC if parent.rest else None)
        if earlier and name in child.optional:
            attributes[name] = DYNAMIC
        else:
            attributes[name] = _deeply(earlier, part) if earlier and is_deep else part
    sure = (parent.attributes.keys() - parent.optional) | (child.attributes.keys() - child.optional)
    if parent.rest or child.rest:
        attributes = {name: part for name, part in attributes.items() if name in sure}
    rest, written = DYNAMIC if parent.rest or child.rest else None, {**parent.written, **child.written}
    return values.object_of(attributes, frozenset(attributes.keys() - sure), rest, written)


def _deeply(parent: Value, child: Value) -> Value:
    if child.null is ALWAYS or child.kind in types.PRIMITIVE or parent.null is ALWAYS or parent.kind in types.PRIMITIVE:
        return child
    if parent.kind in types.KEYED and child.kind in types.KEYED:
        return merged(parent, child, is_deep=True)
    are_known_lists = all(one.kind in types.ORDERED and one.length is not None for one in (parent, child))
    return values.tuple_of([*parent.items, *child.items]) if are_known_lists else DYNAMIC
