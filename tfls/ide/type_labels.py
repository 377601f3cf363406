"""A type in a few characters, for a hint that is worth its room."""

from collections.abc import Mapping, Sequence

from tfls.types.model import Type
from tfls.types.printing import format_key, format_type

_COLLECTIONS = ("list", "set", "map", "sequence", "mapping")


def label_of(type_: Type, width: int, named: Mapping[Type, str], favoured: Sequence[str] = ()) -> str | None:
    """None where what fits says nothing.

    A type in `named` goes by that name, and an object by the `favoured` attributes
    that it has, or else by its first ones.
    """
    if type_.kind in ("dynamic", "null"):
        return None
    if type_ in named and type_.kind == "object":
        return named[type_]
    if type_.size <= width and len(whole := format_type(type_)) <= width:
        return whole
    if type_.kind == "object" or (type_.kind == "mapping" and type_.attributes):
        return _first_attributes(type_, width, favoured)
    if type_.kind in _COLLECTIONS:
        inner = label_of(type_.element, width - len(type_.kind) - 2, named, favoured)
        return inner and f"{type_.kind}({inner})"
    if type_.kind == "tuple" and type_.items:
        first = label_of(type_.items[0], width - len("tuple([, …])"), named, favoured)
        return first and f"tuple([{first}{', …' * (len(type_.items) > 1)}])"
    labels = [label_of(member, width // len(type_.items), named, favoured) for member in type_.items]
    return " | ".join(map(str, labels)) if labels and all(labels) else None


def _first_attributes(type_: Type, width: int, favoured: Sequence[str]) -> str | None:
    ordered = dict.fromkeys([name for name in favoured if name in type_.attributes] or type_.attributes)
    shown: list[str] = []
    for name in map(format_key, ordered):
        if len(", ".join([*shown, name])) + len("{ , … }") > width:
            break
        shown.append(name)
    is_whole = len(shown) == len(type_.attributes) and type_.kind == "object"
    return f"{{ {', '.join(shown)}{'' if is_whole else ', …'} }}" if shown else None
