from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from tfls.fixes import rewriting
from tfls.inference.facts import NumberAsKey
from tfls.inference.modules.units import Unit
from tfls.rule_context.context import RuleContext
from tfls.rule_context.instance_keys import block_at, may_be_numbered
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.syntax.queries import is_same_expression


class _Position(NamedTuple):
    """A position in `elements`. `element` spells the one that is there."""

    elements: tree.Node | None
    element: str


def check(context: RuleContext) -> Iterator[Issue]:
    for read in dict.fromkeys(fact.node for fact in context.facts(NumberAsKey) if not context.circumstance(fact)):
        block = block_at(context, read.base)
        for_each = block.attribute("for_each") if block and block.kind in ("resource", "call") else None
        position = _position(context, read) if for_each else None
        if block and for_each and position and _has_names_for_keys(context, for_each, position):
            yield Issue(
                read,
                "warning",
                f"`{block.address}` has `for_each`, so its instances go by key, and `{read.key.text}` is a position",
                notes=["the read fails for every element"],
                help="read it by the key that its `for_each` gives",
                related=[(for_each.key, "the keys come from here")],
                fixes=partial(_fixes, read, block, position),
            )


def _position(context: RuleContext, read: tree.Index) -> _Position | None:
    name = tree.dotted_name(read.key)
    for outer in context.ancestors(read):
        match outer:
            case tree.Loop(key_name=tree.Word(name=index)) if index == name:
                is_ordered = context.value_at(outer.collection).kind in ("list", "tuple", "sequence")
                return _Position(outer.collection, outer.value_name.name) if is_ordered else None
            case tree.Block() if name == "count.index" and (count := tree.attribute_named(outer.items, "count")):
                match tree.unwrap(count.value):
                    case tree.Call(function="length", arguments=[elements]):
                        return _Position(elements, f"{rewriting.source(elements, as_operand=True)}[count.index]")
                return _Position(None, "")
    return None


def _has_names_for_keys(context: RuleContext, for_each: tree.Attribute, position: _Position) -> bool:
    """Keys that are known may be digits, and those of a map that is passed in may be anything."""
    known = context.value_at(for_each.value)
    if may_be_numbered(context, for_each, set()) or any(map(str.isdigit, known.attributes)):
        return False
    if any((item.string or "").isdigit() for item in known.items):
        return False
    counted = position.elements
    is_the_same = counted and any(is_same_expression(counted, part) for part in tree.walk(for_each.value))
    return bool(is_the_same or known.length) or known.kind == "set"


def _fixes(read: tree.Index, block: Unit, position: _Position) -> Iterator[Fix]:
    assert block.repetition
    match tree.unwrap(block.repetition.value):
        case tree.Call(function="toset", arguments=[source]):
            key = position.element
        case tree.For(collection=source, key=tree.Node() as written, condition=None) as loop:
            head, *steps = (tree.dotted_name(written) or "").split(".")
            key = ".".join([position.element, *steps]) if head == loop.value_name.name else ""
        case _:
            return
    if key and position.elements and is_same_expression(source, position.elements):
        yield Fix(f"Read it by `{key}`", [rewriting.replace(read.key, key)])


RULE = Rule(
    name="position-as-key",
    check=check,
    summary="A position in a list, or `count.index`, as the key of an instance of a `for_each`.",
    why="""\
The instances go by the keys of the `for_each`, so the read fails as soon as the list has an element. It is often left
over from a `count`. A `for_each` that is keyed by position is not reported.""",
    before='output "ids" {\n  value = [for at, name in var.queues : terraform_data.queue[at].id]\n}\n',
    after='output "ids" {\n  value = [for at, name in var.queues : terraform_data.queue[name].id]\n}\n',
    beside={
        "queues.tf": """\
variable "queues" {
  type = list(string)
}

resource "terraform_data" "queue" {
  for_each = toset(var.queues)
}
"""
    },
    risk="Inside a `try` the read starts to succeed, so it needs `--unsafe-fixes`.",
    overlaps="type-error",
)
