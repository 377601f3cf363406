"""Writes the type that a variable's uses call for, with the edits that keep those uses meaning the same.

A type drops the attributes that it does not name, and turns those that are absent into null.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tfls.fixes.rewriting import has_comment, indent_at, is_native, is_null, replace, wrap
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import expression_unit
from tfls.input_uses.parts import Count, Part, Read
from tfls.plan.showing import aligned
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.printing import format_key
from tfls.values.constants import as_text
from tfls.values.model import ALWAYS, Value

_LONGEST_DEFAULT = 60
# What to put around a read so that it fails on null. `coalesce` refuses `""` too. Both it and `!=` make all of a
# collection sensitive if any part is, and a splat does not.
_FAILING_ON_NULL = {
    "string": ('format("%s", ', ")"),
    "number": ("coalesce(", ")"),
    "bool": ("coalesce(", ")"),
    "list": ("", "[*]"),
    "map": ("element(", "[*], 0)"),
    "object": ("element(", "[*], 0)"),
    "any": ("[for given in [", "] : given if nonsensitive(sensitive(given != null))][0]"),
}


class LeftOpenError(Exception):
    """Why a part must stay `any`."""

    def __init__(self, part: Part, reason: str, node: tree.Node | None = None) -> None:
        line = f" ({node.path.name}:{node.anchor.file.lines.position(node.start)[0] + 1})" if node else ""
        super().__init__(f"`{part.path}` {reason}{line}")


@dataclass
class Shape:
    """A type to be written. `reasons` say why any of its attributes stay `any`.

    `narrowing` says what its uses would take and it does not, where only the known values chose.
    """

    kind: str
    element: "Shape | None" = None
    attributes: dict[str, "Shape"] = field(default_factory=dict)
    is_optional: bool = False
    default: str = ""
    edits: list[Edit] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    narrowing: str = ""
    takes_null_as_absent: bool = False

    @property
    def is_collection(self) -> bool:
        return bool(self.element or self.attributes)

    def text(self, indent: str = "") -> str:
        text = f"{self.kind}({self.element.text(indent)})" if self.element else self.kind
        if self.attributes:
            lines = aligned([(name, shape.text(indent + "  ")) for name, shape in self.attributes.items()])
            text = "".join(["object({\n", *(f"{indent}  {line}\n" for line in lines), f"{indent}}})"])
        return f"optional({text}{', ' * bool(self.default)}{self.default})" if self.is_optional else text

    def walk(self) -> list["Shape"]:
        inner = [*self.attributes.values(), *filter(None, [self.element])]
        return [self, *(found for shape in inner for found in shape.walk())]


def shape_of(module: Module, part: Part, given: Sequence[Value], is_in_collection: bool) -> Shape:
    """`given` are values that the part is known to be given. Raises `LeftOpenError`."""
    known = [member for value in given if value.null is not ALWAYS for member in value.members]
    known = [value for value in known if value.kind != "dynamic"]
    if part.whole:
        raise LeftOpenError(part, f"is used whole{part.whole_by and ' by '}{part.whole_by}", part.whole)
    if part.flattened:
        return _flattened(module, part, known)
    if part.fields:
        return _object(module, part, known, is_in_collection)
    if part.element or not part.wanted.keys() <= types.PRIMITIVE:
        return _collection(module, part, known)
    return _primitive(part, known)


def type_edit(variable: tree.Block, type_node: tree.Node | None, text: str) -> Edit:
    """In place of an `any`. Else above the default, or last; a block on one line is opened up."""
    if type_node and "\n" in variable.text:
        return replace(type_node, text.replace("\n", "\n" + indent_at(type_node)))
    outer, lines = indent_at(variable), variable.anchor.file.lines
    inner = indent_at(variable.items[0]) if variable.items and "\n" in variable.text else outer + "  "
    text = text.replace("\n", "\n" + inner)
    if "\n" not in variable.text:
        start, end = lines.text.index("{", variable.labels[-1].end) + 1, variable.end - 1
        body = [f"type = {text}", lines.text[start:end].strip()]
        if type_node:
            body = [(lines.text[start : type_node.start] + text + lines.text[type_node.end : end]).strip()]
        return Edit(variable.path, start, end, "".join(f"\n{inner}{line}" for line in body if line) + f"\n{outer}")
    following = tree.attribute_named(variable.items, "default") or next(
        iter(tree.blocks_named(variable.items, "validation")), None
    )
    line = lines.position(following.start if following else variable.end - 1)[0]
    while following and lines.line(line - 1).lstrip().startswith(("#", "//")):
        line -= 1
    while not lines.line(line - 1).strip():
        line -= 1
    return Edit(variable.path, lines.start(line), lines.start(line), f"{inner}type = {text}\n")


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
    if part.unified and any(value.kind != kind and as_text(value) is not None for value in known):
        raise LeftOpenError(part, "is given another type than its use has", part.unified)
    return Shape(kind)


def _collection(module: Module, part: Part, known: list[Value]) -> Shape:
    if not part.wanted.keys().isdisjoint(types.PRIMITIVE) or len(part.wanted) > 1:
        raise _disagreement(part)
    families = {"list" if one.kind in types.ORDERED else "map" if one.kind in types.KEYED else "" for one in known}
    kinds = families | part.wanted.keys()
    if len(kinds) != 1 or "" in kinds:
        raise LeftOpenError(part, "is given both as a list and otherwise" if kinds else "may be a list or a map")
    [kind] = kinds
    inner = part.element or Part(f"{part.path}[*]")
    element = shape_of(module, inner, [one for value in known for one in value.parts], True)
    if part.unified and element.kind not in types.PRIMITIVE:
        raise LeftOpenError(part, "must share a type with another value", part.unified)
    repeater = part.wanted.get("map")
    takes_a_set = not element.attributes and isinstance(repeater, tree.Attribute) and repeater.name == "for_each"
    if not known and takes_a_set:
        raise LeftOpenError(part, "may be a set or a map", repeater)
    if kind == "list" and part.has_keys_read and not element.attributes:
        raise LeftOpenError(part, "has its keys read, which differ between a list and a set")
    other = "set" if takes_a_set else "map" if kind == "list" else "list"
    narrowing = f"`{part.path}` becomes a {kind}, as its known values are, and no longer takes a {other}"
    return Shape(kind, element, narrowing=narrowing if takes_a_set or not part.wanted else "")


def _flattened(module: Module, part: Part, known: list[Value]) -> Shape:
    is_list = all(value.kind in types.ORDERED for value in known) and (known or "list" in part.wanted)
    if part.fields or not is_list:
        raise LeftOpenError(part, "is flattened, and so may be one element or a list of them", part.flattened)
    shape = _collection(module, part, known)
    if shape.element and shape.element.kind == "list":
        raise LeftOpenError(part, "is flattened, and so may be lists of any depth", part.flattened)
    narrowing = f"`{part.path}` becomes a list, as its known values are, and no longer takes one element alone"
    return Shape(shape.kind, shape.element, narrowing="" if part.wanted else narrowing)


def _object(module: Module, part: Part, known: list[Value], is_in_collection: bool) -> Shape:
    if part.element or part.wanted:
        raise LeftOpenError(part, "is read both by attribute and otherwise", next(iter(part.wanted.values()), None))
    if part.unified:
        raise LeftOpenError(part, "must share a type with another value", part.unified)
    if any(value.kind not in types.KEYED for value in known):
        raise LeftOpenError(part, "is read as an object, but is given something else")
    if odd := next((name for name in part.fields if format_key(name) != name or not name.isascii()), None):
        raise LeftOpenError(part.fields[odd], "has a name that a type cannot have")
    attributes = {name: _attribute(module, part, name, known, is_in_collection) for name in part.fields}
    return Shape("object", None, attributes, edits=[edit for one in part.counts for edit in _tested(part, one)])


def _attribute(module: Module, owner: Part, name: str, known: list[Value], is_in_collection: bool) -> Shape:
    part = owner.fields[name]
    given = [found for value in known if (found := value.attributes.get(name) or value.rest)]
    fallbacks = [_value_of(module, read.fallback) for read in part.reads if read.fallback]
    is_always_given = all(name in value.attributes and name not in value.optional for value in known)
    is_required = is_always_given and not owner.counts and _is_always_needed(owner, part, is_in_collection)
    try:
        shape = shape_of(module, part, [*given, *fallbacks], is_in_collection)
    except LeftOpenError as error:
        # Terraform would give that attribute one type in all the elements.
        if is_in_collection and not (is_required and _may_share_a_type(part, given)):
            raise
        shape = Shape("any", reasons=[str(error)])
    if is_required:
        return shape
    shape.is_optional = True
    telling = [read for read in part.reads if read.kind not in ("plain", "branch")]
    changing = [read for read in telling if read.kind in ("caught", "fallback") and _default_of(read) != "null"]
    if changing and (null := next((one for one in given if one.null is ALWAYS or one.null_cause), None)):
        place = null.null_cause and null.null_cause.place
        raise LeftOpenError(part, "may be given null, which a type cannot tell from leaving it out", place)
    shape.takes_null_as_absent = bool(changing)
    defaults = {_default_of(read) for read in telling}
    if len(defaults) == 1 and None not in defaults and not owner.counts:
        shape.default = "" if defaults == {"null"} else str(defaults.pop())
    else:
        shape.edits += [edit for read in changing for edit in _failing_on_null(part, read, shape)]
    return shape


def _may_share_a_type(part: Part, given: list[Value]) -> bool:
    """A number that becomes a string beside others is no different to a provider, which converts it anyway."""
    has_other_uses = part.fields or part.element or part.wanted or part.counts or part.unified
    return part.is_only_converted and not has_other_uses and not any(value.depth for value in given)


def _is_always_needed(owner: Part, part: Part, is_in_collection: bool) -> bool:
    """Whether it is read wherever any attribute of its element is. A lone object may be `{}` while a block is off."""
    if any(read.kind not in ("plain", "branch") for read in part.reads):
        return False
    sure = {read.within for read in part.reads if read.kind == "plain"}
    places = {read.within for other in owner.fields.values() for read in other.reads} if is_in_collection else {()}
    return all(any(place[:length] in sure for length in range(len(place) + 1)) for place in places)


def _default_of(read: Read) -> str | None:
    """The fallback, if it could stand in a type."""
    node = read.fallback if read.kind == "fallback" else None
    if not node or not is_native(node) or "\n" in node.text or len(node.text) > _LONGEST_DEFAULT:
        return None
    return "null" if is_null(node) else node.text


def _failing_on_null(part: Part, read: Read, shape: Shape) -> list[Edit]:
    """Makes a read fail on null, as it did where the attribute was absent."""
    node, is_only_tested = read.node, isinstance(read.parent, tree.Call) and read.parent.function == "can"
    before, after = ("coalesce(", ")") if is_only_tested and shape.is_collection else _FAILING_ON_NULL[shape.kind]
    if not is_native(node) or has_comment(node):
        raise LeftOpenError(part, "has a fallback that cannot be rewritten", node)
    match node, read.parent:
        case tree.Call(arguments=[tree.Variable() | tree.GetAttr() | tree.Index() as base, key, _]), _:
            step = f".{tree.string_of(key)}{after}"
            return [replace(_from(node, base), f"try({before}"), replace(_after(base, key), step)]
        case tree.Call(arguments=[_, _, _]), _:
            raise LeftOpenError(part, "has a fallback that cannot be rewritten", node)
        case _, tree.TupleOf(items=[only]) as alone if (
            only is node and shape.attributes and _falls_to_none(read, alone)
        ):
            return [replace(_from(alone, node), ""), replace(_after(node, alone), "[*]")]
    return [edit for edit in wrap(node, before, after) if edit.text]


def _falls_to_none(read: Read, alone: tree.TupleOf) -> bool:
    """Whether it is `try([READ], [])`."""
    match read.outer:
        case tree.Call(name="try", arguments=[first, tree.TupleOf(items=())]):
            return first is alone and not has_comment(alone)
    return False


def _tested(part: Part, count: Count) -> list[Edit]:
    """An object with a type always has all of its attributes, so it is empty if none is set.

    One sensitive attribute would make the answer sensitive, which `length` was not and `for_each` may not be.
    """
    test, [subject] = count.test, count.call.arguments
    if not test or not is_native(test) or has_comment(test):
        raise LeftOpenError(part, "has its attributes counted", count.call)
    start = f"{'!' * (test.operator == '==')}nonsensitive(sensitive(anytrue([for setting in "
    return [replace(_from(test, subject), start), replace(_after(subject, test), " : setting != null])))")]


def _from(outer: tree.Node, inner: tree.Node) -> tree.Node:
    return tree.Node(outer.anchor, outer.low, inner.low)


def _after(first: tree.Node, last: tree.Node) -> tree.Node:
    return tree.Node(first.anchor, first.high, last.high)


def _value_of(module: Module, constant: tree.Node) -> Value:
    span = constant.anchor, constant.low, constant.high
    return module.evaluate(expression_unit(tree.Attribute(*span, tree.Word(*span, ""), constant, (), ())))[0]


def _disagreement(part: Part) -> LeftOpenError:
    kinds = [*part.wanted, *(["collection"] if part.element and len(part.wanted) < 2 else [])]
    return LeftOpenError(part, f"is used as a {kinds[0]} and as a {kinds[1]}", list(part.wanted.values())[-1])
