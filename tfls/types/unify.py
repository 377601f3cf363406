"""The one type that Terraform converts several values to, as in a conditional or `tolist`."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from tfls.types.model import (
    ANY,
    DYNAMIC,
    KEYED,
    NULL,
    ORDERED,
    PRIMITIVE,
    STRING,
    Kind,
    Type,
    collection,
    list_of,
    map_of,
    mapping_of,
    object_of,
    sequence_of,
    set_of,
    tuple_of,
    union_of,
)

_MOST_COMBINATIONS = 32
_LARGEST_VAGUE_TYPE = 3000
_COLLECTION_FOR: dict[str, Kind] = {"tuple": "list", "object": "map"}


def unify(types: Iterable[Type], before_0_15: bool = False) -> Type | None:
    """None where Terraform always fails. `any` in the result means that each value keeps its own type there.

    Where a type stands for several (a union, a sequence, an optional attribute), so does the result.
    """
    # Two values of one vague type may differ, so a second copy says something. A third does not.
    counted = Counter(types).items()
    distinct = tuple(type_ for type_, count in counted for _ in range(1 if type_.is_concrete else min(count, 2)))
    return distinct[0] if len(distinct) == 1 else _unify(distinct, before_0_15) if distinct else None


def unify_some(sure: Sequence[Type], possible: Sequence[Type], before_0_15: bool = False) -> Type | None:
    """Unifies all of `sure` with any number of values of the `possible` types."""
    members = list(dict.fromkeys(member for type_ in possible for member in type_.members))
    groups = [[], members * 2, *([member, member] for member in members)]
    if len(members) <= 4:
        groups += map(list, itertools.combinations(members, 2))
    return _either(unify([*sure, *group], before_0_15) for group in groups)


def is_convertible(source: Type, target: Type, before_0_15: bool = False) -> bool:
    """Whether Terraform would try to convert between two concrete types. A value may still refuse."""
    if source is target or source in (NULL, ANY) or target in (NULL, ANY):
        return True
    fits = functools.partial(is_convertible, before_0_15=before_0_15)
    match source.kind, target.kind:
        case ("string", "number" | "bool") | ("number" | "bool", "string"):
            return True
        case ("list" | "set", "list" | "set") | ("map", "map"):
            return fits(source.element, target.element)
        case ("tuple", "list" | "set") | ("object", "map"):
            element = target.element
            if element in (NULL, ANY) and source.parts:
                common = unify(source.parts, before_0_15)
                return common is not None and (common is not ANY or source.kind == "object")
            return all(fits(part, element) for part in source.parts)
        case "tuple", "tuple":
            return len(source.items) == len(target.items) and all(map(fits, source.items, target.items))
        case "object", "object":
            have = source.attributes
            return all(name in have and fits(have[name], wanted) for name, wanted in target.attributes.items())
        case "map", "object":
            return all(fits(source.element, wanted) for wanted in target.parts)
    return False


@functools.lru_cache(maxsize=4096)
def _unify(types: tuple[Type, ...], before_0_15: bool) -> Type | None:
    rules = _Concrete if all(type_.is_concrete for type_ in types) else _Vague
    return rules(before_0_15).unify(types)


def _either(outcomes: Iterable[Type | None]) -> Type | None:
    possible = [outcome for outcome in outcomes if outcome]
    return union_of(possible) if possible else None


class _Rules:
    def __init__(self, before_0_15: bool) -> None:
        self.before_0_15 = before_0_15

    def part_by_part(self, types: Sequence[Type]) -> Type | None:
        """For tuples of one length, or objects with the same attributes."""
        columns = [unify(column, self.before_0_15) for column in zip(*(type_.parts for type_ in types), strict=True)]
        parts = [column for column in columns if column]
        if len(parts) < len(columns):
            return None
        first = types[0]
        return tuple_of(parts) if first.kind == "tuple" else object_of(dict(zip(first.attributes, parts, strict=True)))

    @staticmethod
    def share_shape(types: Sequence[Type]) -> bool:
        shapes = {(type_.kind, len(type_.items), *type_.attributes) for type_ in types}
        return len(shapes) == 1 and types[0].kind in _COLLECTION_FOR and not any(type_.optional for type_ in types)


class _Concrete(_Rules):
    def unify(self, types: Sequence[Type]) -> Type | None:
        typed = [type_ for type_ in types if type_ not in (NULL, ANY)]
        kinds = {type_.kind for type_ in typed}
        alike = len(kinds) == 1 and not kinds & PRIMITIVE and not (self.before_0_15 and kinds & {"list", "set"})
        if alike:
            return self._alike(types) if len(typed) == len(types) else ANY
        if kinds >= {"object", "tuple"}:
            return None
        if not self.before_0_15 and len(typed) == len(types) and kinds in ({"list", "tuple"}, {"map", "object"}):
            structural = [type_ for type_ in types if type_.kind in _COLLECTION_FOR]
            if (gathered := self._as_collection(structural)) and (
                common := unify([gathered if type_ in structural else type_ for type_ in types])
            ):
                return common
        takers = (type_ for type_ in types if self._takes(type_, types))
        chosen = min(takers, key=lambda taker: sum(_is_wider(other, taker) for other in types), default=None)
        return ANY if chosen is NULL else chosen

    def _alike(self, types: Sequence[Type]) -> Type | None:
        if self.share_shape(types):
            common = self.part_by_part(types)
            if common is None or self._takes(common, types):
                return common
        return self._as_collection(types)

    def _as_collection(self, types: Sequence[Type]) -> Type | None:
        element = unify([part for type_ in types for part in type_.parts], self.before_0_15)
        common = element and collection(_COLLECTION_FOR.get(types[0].kind, types[0].kind), element)
        return common if common and self._takes(common, types) else None

    def _takes(self, target: Type, types: Sequence[Type]) -> bool:
        return all(is_convertible(type_, target, self.before_0_15) for type_ in types)


def _is_wider(first: Type, second: Type) -> bool:
    """Whether Terraform prefers `first` to `second` as the common type, where no rule for their shapes applies."""
    if first is second or first in (NULL, ANY):
        return False
    if second in (NULL, ANY) or (first is STRING and second.kind in PRIMITIVE):
        return True
    if first.kind != second.kind:
        return (first.kind, second.kind) in (("list", "tuple"), ("list", "set"), ("tuple", "set"), ("map", "object"))
    if len(first.parts) != len(second.parts) or first.attributes.keys() != second.attributes.keys():
        return False
    return any(map(_is_wider, first.parts, second.parts)) and not any(map(_is_wider, second.parts, first.parts))


class _Vague(_Rules):
    """Gives every outcome that the concrete rules could have, for any types that these stand for."""

    def unify(self, types: Sequence[Type]) -> Type | None:
        kinds = {type_.kind for type_ in types}
        if "dynamic" in kinds:
            return STRING if "string" in kinds and kinds <= {*PRIMITIVE, "dynamic"} else DYNAMIC
        if max(type_.size for type_ in types) > _LARGEST_VAGUE_TYPE:
            return DYNAMIC
        if "union" in kinds:
            choices = itertools.product(*(type_.members for type_ in types))
            combinations = list(itertools.islice(choices, _MOST_COMBINATIONS + 1))
            if len(combinations) > _MOST_COMBINATIONS:
                return unify_some([], types, self.before_0_15) if len(types) > 2 else DYNAMIC
            return _either(unify(combination, self.before_0_15) for combination in combinations)
        if kinds & {"null", "any"}:
            return ANY
        if self.share_shape(types):
            return self.part_by_part(types)
        if kinds <= ORDERED:
            return self._ordered(types, kinds)
        return self._keyed(types, kinds) if kinds <= KEYED else None

    def _ordered(self, types: Sequence[Type], kinds: set[Kind]) -> Type | None:
        open_ended = [type_.element for type_ in types if type_.kind == "sequence"]
        sure = [part for type_ in types if type_.kind != "sequence" for part in type_.parts]
        element = unify_some(sure, open_ended, self.before_0_15)
        if kinds & {"list", "set"}:
            # Terraform may also settle on the type of one of the collections, and convert the others to it.
            own = [type_.element for type_ in types if type_.kind in ("list", "set")]
            element = _either([element, *own]) if "set" in kinds or self.before_0_15 else element
            return (list_of if "list" in kinds else set_of)(element or DYNAMIC)
        tuples = [type_.items for type_ in types if type_.kind == "tuple"]
        same_length = None
        if not tuples:
            same_length = sequence_of(unify(open_ended, self.before_0_15) or NULL)
        elif len(set(map(len, tuples))) == 1:
            columns = [unify([*column, *open_ended], self.before_0_15) for column in zip(*tuples, strict=True)]
            same_length = None if None in columns else tuple_of(filter(None, columns))
        return _either([element and list_of(element), same_length])

    def _keyed(self, types: Sequence[Type], kinds: set[Kind]) -> Type | None:
        sure = [part for type_ in types for name, part in type_.attributes.items() if name not in type_.optional]
        sure += [type_.element for type_ in types if type_.kind == "map"]
        possible = [type_.attributes[name] for type_ in types for name in sorted(type_.optional)]
        possible += [type_.element for type_ in types if type_.kind == "mapping"]
        element = unify_some(sure, possible, self.before_0_15)
        if "map" in kinds:
            # Where the attributes have no type in common with the elements, Terraform tries each type as it is.
            is_settled = element and all(part.is_concrete for part in sure + possible)
            return _either([element and map_of(element), *(() if is_settled or kinds == {"map"} else types)]) or DYNAMIC
        return _either([element and map_of(element), self._same_keys(types, kinds)])

    def _same_keys(self, types: Sequence[Type], kinds: set[Kind]) -> Type | None:
        """The outcome if the objects turn out to have the same attributes."""

        def across(pick: Callable[[Type], Type | None]) -> Type | None:
            column = [part for type_ in types if (part := pick(type_))]
            return unify(column, self.before_0_15) if len(column) == len(types) else None

        required = {name for type_ in types for name in type_.attributes if name not in type_.optional}
        names = {name for type_ in types for name in type_.attributes}
        if len(names) * len(types) > _LARGEST_VAGUE_TYPE + 2 * sum(type_.size for type_ in types):
            return mapping_of(DYNAMIC)
        attributes = {}
        for name in names:
            if common := across(functools.partial(_attribute_type, name)):
                attributes[name] = common
            elif name in required:
                return None
        if kinds == {"mapping"}:
            return mapping_of(across(lambda type_: type_.element) or NULL, attributes)
        return object_of(attributes, attributes.keys() - required)


def _attribute_type(name: str, type_: Type) -> Type | None:
    return type_.attributes.get(name) or (type_.element if type_.kind == "mapping" else None)
