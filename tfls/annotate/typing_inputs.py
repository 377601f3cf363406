"""Finds the type that a variable's uses call for, with the edits that keep those uses meaning the same.

A type drops the attributes that it does not name, and turns those that are absent into null.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tfls.annotate import rewrites
from tfls.annotate.shapes import LeftOpenError, Shape
from tfls.fixes.rewriting import is_native, is_null
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import expression_unit
from tfls.input_uses.parts import Part, Read
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.printing import format_key
from tfls.values.constants import as_text
from tfls.values.model import ALWAYS, Value, tuple_of

_LONGEST_DEFAULT = 60


class Latitude(NamedTuple):
    """What may be done beyond what is needed. Each is given up where it would do harm.

    `fits_strays` rewrites the literals that have another form than the type. `writes_conditionals` gives a string its
    fallback by a conditional, which Terraform makes sensitive if either side is.
    """

    fits_strays: bool
    writes_conditionals: bool


class Typist(NamedTuple):
    module: Module
    latitude: Latitude


def shape_of(typist: Typist, part: Part, given: Sequence[Value], is_in_collection: bool) -> Shape:
    """`given` are values that the part is known to be given. Raises `LeftOpenError`."""
    known = [member for value in given if value.null is not ALWAYS for member in value.members]
    known = [value for value in known if value.kind != "dynamic"]
    if part.whole:
        raise LeftOpenError(part, f"is used whole{part.whole_by and ' by '}{part.whole_by}", part.whole)
    if part.flattened:
        return _flattened(typist, part, known)
    if part.fields:
        return _object(typist, part, known, is_in_collection)
    if part.element or not part.wanted.keys() <= types.PRIMITIVE:
        return _collection(typist, part, known)
    if is_in_collection and part.counts and not part.wanted and _may_list_objects(known):
        return _only_counted(part)
    return _primitive(part, known)


def _may_list_objects(known: list[Value]) -> bool:
    elements = (one for value in known for one in value.parts)
    return set(map(_family, known)) == {"list"} and all(one.kind in types.KEYED for one in elements)


def _only_counted(part: Part) -> Shape:
    """Not `list(any)`, which Terraform cannot unify with the null of a neighbour that leaves it out."""
    if part.unified:
        raise LeftOpenError(part, "must share a type with another value", part.unified[0])
    return Shape("list", Shape("object"), narrowing=f"`{part.path}` is only counted, and becomes a list of objects")


def _primitive(part: Part, known: list[Value]) -> Shape:
    kinds = set(part.wanted) or {value.kind for value in known}
    if len(part.wanted) > 1:
        raise _disagreement(part)
    if any(value.kind not in types.PRIMITIVE for value in known) and part.wanted:
        raise LeftOpenError(part, f"is used as a {min(kinds)}, but is given a collection")
    if not part.wanted and (len(kinds) != 1 or not kinds <= types.PRIMITIVE or part.counts):
        raise LeftOpenError(part, "has no use that tells its type")
    [kind] = kinds
    if part.counts and kind != "string":
        raise LeftOpenError(part, f"is used as a {kind}, and has its length taken", part.counts[0].call)
    # Beside any other primitive, a string stays as it is.
    if part.unified and kind != "string" and any(one.kind != kind and as_text(one) is not None for one in known):
        raise LeftOpenError(part, "is given another type than its use has", part.unified[0])
    return Shape(kind)


def _collection(typist: Typist, part: Part, known: list[Value]) -> Shape:
    if not part.wanted.keys().isdisjoint(types.PRIMITIVE) or len(part.wanted) > 1:
        raise _disagreement(part)
    kinds = {*map(_family, known), *part.wanted}
    has_strays = typist.latitude.fits_strays and kinds == {"list", "map"} and not part.wanted
    if has_strays:
        kinds = {_family(value) for value in known if value.length != 0} or kinds
    if len(kinds) != 1 or "" in kinds:
        raise LeftOpenError(part, "is given both as a list and otherwise" if kinds else "may be a list or a map")
    [kind] = kinds
    inner = part.element or Part(f"{part.path}[*]")
    element = shape_of(typist, inner, [one for value in known for one in value.parts], True)
    edits = [] if element.kind in types.PRIMITIVE else rewrites.choices_apart(typist.module, part)
    repeater = part.wanted.get("map")
    takes_a_set = not element.attributes and isinstance(repeater, tree.Attribute) and repeater.name == "for_each"
    if not known and takes_a_set:
        raise LeftOpenError(part, "may be a set or a map", repeater)
    if kind == "list" and part.has_keys_read and not element.attributes:
        reason = "has its keys read, which differ between a list and a set; `tolist` would settle that"
        raise LeftOpenError(part, reason, is_sequence_of_strings=element.kind == "string")
    other = "set" if takes_a_set else "map" if kind == "list" else "list"
    narrowing = f"`{part.path}` becomes a {kind}, as its known values are, and no longer takes a {other}"
    narrowing = narrowing if takes_a_set or not part.wanted else ""
    return Shape(kind, element, edits=edits, narrowing=narrowing, has_strays=has_strays)


def _family(value: Value) -> str:
    return "list" if value.kind in types.ORDERED else "map" if value.kind in types.KEYED else ""


def _flattened(typist: Typist, part: Part, known: list[Value]) -> Shape:
    has_strays = typist.latitude.fits_strays and set(map(_family, known)) == {"list", "map"} and not part.wanted
    if has_strays:
        known = [tuple_of([value]) if value.kind in types.KEYED else value for value in known]
    is_list = all(value.kind in types.ORDERED for value in known) and (known or "list" in part.wanted)
    if part.fields or not is_list:
        raise LeftOpenError(part, "is flattened, and so may be one element or a list of them", part.flattened)
    shape = _collection(typist, part, known)
    if shape.element and shape.element.kind == "list":
        raise LeftOpenError(part, "is flattened, and so may be lists of any depth", part.flattened)
    narrowing = f"`{part.path}` becomes a list, as its known values are, and no longer takes one element alone"
    return replace(shape, narrowing="" if part.wanted else narrowing, has_strays=has_strays, is_flattened=True)


def _object(typist: Typist, part: Part, known: list[Value], is_in_collection: bool) -> Shape:
    if part.element or part.wanted:
        raise LeftOpenError(part, "is read both by attribute and otherwise", next(iter(part.wanted.values()), None))
    edits = rewrites.choices_apart(typist.module, part)
    if any(value.kind not in types.KEYED for value in known):
        raise LeftOpenError(part, "is read as an object, but is given something else")
    if odd := next((name for name in part.fields if format_key(name) != name or not name.isascii()), None):
        raise LeftOpenError(part.fields[odd], "has a name that a type cannot have")
    attributes = {name: _attribute(typist, part, name, known, is_in_collection) for name in part.fields}
    for count in part.counts:
        if not count.is_in_dynamic_block and not _shows_that_it_is_set(part, attributes):
            raise LeftOpenError(part, "has its attributes counted", count.call)
        edits += rewrites.emptiness_test(part, count)
    return Shape("object", None, attributes, edits=edits)


def _shows_that_it_is_set(part: Part, attributes: dict[str, Shape]) -> bool:
    """Whether it needs a collection. An unknown string may be null, a list of them is not, and `count` must know."""
    needed = (name for name, inner in part.fields.items() if any(read.kind == "plain" for read in inner.reads))
    return any(attributes[name].is_collection for name in needed)


def _attribute(typist: Typist, owner: Part, name: str, known: list[Value], is_in_collection: bool) -> Shape:
    part = owner.fields[name]
    given = [found for value in known if (found := value.attributes.get(name) or value.rest)]
    fallbacks = [_value_of(typist.module, read.fallback) for read in part.reads if read.fallback]
    is_always_given = all(name in value.attributes and name not in value.optional for value in known)
    is_required = is_always_given and not owner.counts and _is_always_needed(owner, part, is_in_collection)
    try:
        shape = shape_of(typist, part, [*given, *fallbacks], is_in_collection)
    except LeftOpenError as error:
        # Terraform would give that attribute one type in all the elements.
        is_primitive = is_required and part.takes_any_primitive and not any(one.depth for one in given)
        is_sequence = error.part is part and error.is_sequence_of_strings and _falls_to_empty(owner, part)
        if is_in_collection and not (is_primitive or is_sequence):
            raise
        shape = Shape("any", reasons=[str(error)])
    if is_required:
        return shape
    shape.is_optional = True
    _keep_fallbacks(typist, part, shape, given, may_have_default=not owner.counts)
    return shape


def _falls_to_empty(owner: Part, part: Part) -> bool:
    """Whether its default will be `[]`, which takes the type of its neighbours, be they lists or sets."""
    telling = (read for read in part.reads if read.kind not in ("plain", "branch"))
    return not owner.counts and set(map(_default_of, telling)) == {"[]"}


def _keep_fallbacks(typist: Typist, part: Part, shape: Shape, given: list[Value], may_have_default: bool) -> None:
    """By a default in the type if the reads agree on one, and else by rewriting each."""
    telling = [read for read in part.reads if read.kind not in ("plain", "branch")]
    changing = [read for read in telling if read.kind not in ("strict", "passed") and _default_of(read) != "null"]
    if changing and (null := next((one for one in given if one.null is ALWAYS or one.null_cause), None)):
        place = null.null_cause and null.null_cause.place
        raise LeftOpenError(part, "may be given null, which a type cannot tell from leaving it out", place)
    shape.takes_null_as_absent = bool(changing)
    defaults = {_default_of(read) for read in telling}
    if len(defaults) == 1 and None not in defaults and may_have_default:
        shape.default = "" if defaults == {"null"} else str(defaults.pop())
        return
    for read in changing:
        if read.kind == "merged":
            raise LeftOpenError(part, "would override with null what it is merged into", read.node)
        if read.kind == "tested":
            shape.edits += rewrites.presence_test(part, read, shape)
        elif shape.kind == "string" and typist.latitude.writes_conditionals and rewrites.can_be_conditional(read):
            shape.guards.append(read)
        else:
            shape.edits += rewrites.failing_on_null(part, read, shape)


def _is_always_needed(owner: Part, part: Part, is_in_collection: bool) -> bool:
    """Whether it is read wherever any attribute of its element is. A lone object may be `{}` while a block is off."""
    if any(read.kind not in ("plain", "branch") for read in part.reads):
        return False
    sure = {read.within for read in part.reads if read.kind == "plain"}
    places = {read.within for other in owner.fields.values() for read in other.reads} if is_in_collection else {()}
    return all(any(place[:length] in sure for length in range(len(place) + 1)) for place in places)


def _default_of(read: Read) -> str | None:
    """The fallback, if it could stand in a type."""
    node = read.fallback if read.kind in ("fallback", "merged") else None
    if not node or not is_native(node) or "\n" in node.text or len(node.text) > _LONGEST_DEFAULT:
        return None
    return "null" if is_null(node) else node.text


def _value_of(module: Module, constant: tree.Node) -> Value:
    span = constant.anchor, constant.low, constant.high
    return module.evaluate(expression_unit(tree.Attribute(*span, tree.Word(*span, ""), constant, (), ())))[0]


def _disagreement(part: Part) -> LeftOpenError:
    kinds = [*part.wanted, *(["collection"] if part.element and len(part.wanted) < 2 else [])]
    return LeftOpenError(part, f"is used as a {kinds[0]} and as a {kinds[1]}", list(part.wanted.values())[-1])
