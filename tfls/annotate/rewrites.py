"""The edits that keep a module's expressions meaning the same, once a type has turned what was absent into null."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from tfls.annotate.shapes import LeftOpenError, Shape
from tfls.fixes.rewriting import between, fresh_name, has_comment, is_heredoc, is_native, replace, source, wrap
from tfls.inference.modules.module import Module
from tfls.input_uses.parts import Count, Part, Read
from tfls.language.addresses import address_spelt_by
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.types import model as types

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


def failing_on_null(part: Part, read: Read, shape: Shape) -> list[Edit]:
    """Makes a read fail on null, as it did where the attribute was absent."""
    node, is_only_tested = read.node, isinstance(read.parent, tree.Call) and read.parent.function == "can"
    before, after = ("coalesce(", ")") if is_only_tested and shape.is_collection else _FAILING_ON_NULL[shape.kind]
    if not is_native(node) or has_comment(node):
        raise LeftOpenError(part, "has a fallback that cannot be rewritten", node)
    match node, read.parent:
        case tree.Call(arguments=[_, _, _]) as call, _ if shape.kind not in types.PRIMITIVE:
            return _looked_up(part, call, shape)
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


def call_of(read: Read) -> tree.Call | None:
    """The `lookup` or `try` that gives a read its fallback."""
    match read.node, read.parent:
        case (tree.Call(name="lookup", arguments=[_, _, _]) as call, _) | (_, tree.Call(name="try") as call):
            return call
    return None


def can_be_conditional(read: Read) -> bool:
    """Whether it is a plain chain of attributes with a fallback, in a `try` or a `lookup` on one line."""
    call = call_of(read)
    if not call or call.expands or not is_native(call) or "\n" in call.text or has_comment(call):
        return False
    if call is read.node:
        return bool(tree.dotted_name(call.arguments[0]))
    return read.node in call.arguments[:-1] and bool(tree.dotted_name(read.node))


def conditionals(reads: Iterable[Read]) -> Iterator[Edit]:
    """`try(a, b)` becomes `try(a, null) != null ? a : b`. The `try` stays, since what has `a` may be absent too."""
    by_call: dict[tree.Call | None, list[Read]] = {}
    for read in reads:
        by_call.setdefault(call_of(read), []).append(read)
    for call, own in by_call.items():
        assert call
        is_lookup = call is own[0].node
        around = own[0].parent if is_lookup else own[0].outer
        opening, closing = ("(", ")") if _needs_parentheses(call, around) else ("", "")
        texts = _guarded_lookup(call) if is_lookup else _guarded_try(call.arguments, {read.node for read in own})
        texts[0], texts[-1] = opening + texts[0], texts[-1] + closing
        first, last = call.arguments[0], call.arguments[-1]
        gaps = [_from(call, first), *itertools.starmap(between, itertools.pairwise(call.arguments)), _after(last, call)]
        yield from (replace(gap, text) for gap, text in zip(gaps, texts, strict=True) if gap.text != text)


def presence_test(part: Part, read: Read, shape: Shape) -> list[Edit]:
    """For `contains(keys(x), "a")`. Unlike `x.a`, `lookup` also takes an object that came from elsewhere.

    A primitive that is not yet known may be null, and only a `dynamic` block can wait for that answer.
    """
    match read.node:
        case tree.Call(arguments=[tree.Call(arguments=[base]), key]) as test if (
            is_native(test) and not has_comment(test) and (shape.is_collection or read.is_in_dynamic_block)
        ):
            start, end = "nonsensitive(sensitive(lookup(", f", {key.text}, null) != null))"
            return [replace(_from(test, base), start), replace(_after(base, test), end)]
    raise LeftOpenError(part, "is looked for among the keys", read.node)


def emptiness_test(part: Part, count: Count) -> list[Edit]:
    """An object with a type always has all of its attributes, so it is empty if none is set.

    One sensitive attribute would make the answer sensitive, which `length` was not and `for_each` may not be.
    """
    test, subject = count.test, count.subject
    if not test or not is_native(test) or has_comment(test):
        raise LeftOpenError(part, "has its attributes counted", count.call)
    name = fresh_name("setting", subject)
    start = f"{'!' * (test.operator == '==')}nonsensitive(sensitive(contains([for {name} in "
    return [replace(_from(test, subject), start), replace(_after(subject, test), f" : {name} != null], true)))")]


def choices_apart(module: Module, part: Part) -> list[Edit]:
    """`c ? a : b` becomes `[a, b][c ? 0 : 1]`, whose two sides need not share a type."""
    edits = []
    for node in part.unified:
        match node:
            case tree.Conditional(condition=condition, then=then, otherwise=otherwise) if (
                is_native(node) and not has_comment(node) and _can_be_listed(module, part, then, otherwise)
            ):
                edits.append(replace(_from(node, condition), f"[{source(then)}, {source(otherwise)}]["))
                edits.append(replace(_after(condition, node), " ? 0 : 1]"))
            case _:
                raise LeftOpenError(part, "must share a type with another value", node)
    return edits


def _looked_up(part: Part, call: tree.Call, shape: Shape) -> list[Edit]:
    """With no `try`, which makes all of a collection unknown if any part is, and so unfit for a `for_each`."""
    base, key, fallback = call.arguments
    if is_heredoc(fallback) or not (shape.kind in types.KEYED or tree.dotted_name(base)):
        raise LeftOpenError(part, "has a fallback that cannot be rewritten", call)
    if shape.kind in types.KEYED:
        texts = "concat(lookup(", ", null)[*], [", "])[0]"
    else:
        is_set = f"nonsensitive(sensitive(lookup({base.text}, {key.text}, null) != null))"
        texts = "[lookup(", ", null), ", f"][{is_set} ? 0 : 1]"
    return list(map(replace, (_from(call, base), between(key, fallback), _after(fallback, call)), texts))


def _can_be_listed(module: Module, part: Part, *branches: tree.Node) -> bool:
    """Both are then evaluated, so neither may fail, and neither is converted, so none may be a set.

    The part must be all of one branch, since only its uses are known to take a value that is not converted.
    """
    addresses = [address_spelt_by(one, ()) or "" if isinstance(one, tree.GetAttr) else "" for one in branches]
    known = {unit.address for kind in ("variable", "local") for unit in module.graph.of_kind(kind)}
    if not known.issuperset(addresses) or part.path.removesuffix("[*]") not in addresses:
        return False
    return all(member.kind != "set" for address in addresses for member in module.generic.value(address).members)


def _guarded_lookup(call: tree.Call) -> list[str]:
    base, key, _ = call.arguments
    return ["lookup(", ", ", f", null) != null ? {base.text}.{tree.string_of(key)} : ", ""]


def _guarded_try(arguments: Sequence[tree.Node], guarded: set[tree.Node]) -> list[str]:
    """The text before, between and after the arguments. Each run of those that are not guarded keeps a `try`."""
    texts, runs = [""], 0
    for previous, argument in zip([None, *arguments], arguments[:-1], strict=False):
        opens_run = argument not in guarded and (previous is None or previous in guarded)
        texts[-1] += "try(" if opens_run or argument in guarded else ""
        texts.append(f", null) != null ? {argument.text} : " if argument in guarded else ", ")
        runs += opens_run
    return [*texts, ")" * runs]


def _needs_parentheses(node: tree.Node, around: tree.Node | None) -> bool:
    match around:
        case tree.Attribute() | tree.Call() | tree.TupleOf() | tree.Interpolation():
            return False
        case tree.Entry(value=last) | tree.For(value=last):
            return node is not last
    return True


def _falls_to_none(read: Read, alone: tree.TupleOf) -> bool:
    """Whether it is `try([READ], [])`."""
    match read.outer:
        case tree.Call(name="try", arguments=[first, tree.TupleOf(items=())]):
            return first is alone and not has_comment(alone)
    return False


def _from(outer: tree.Node, inner: tree.Node) -> tree.Node:
    return tree.Node(outer.anchor, outer.low, inner.low)


def _after(first: tree.Node, last: tree.Node) -> tree.Node:
    return tree.Node(first.anchor, first.high, last.high)
