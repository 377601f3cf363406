"""Reads inside `try`, `can` and `lookup` that can never succeed, of values that no declared type describes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfls.inference.facts import DeadRead, FileRead
from tfls.language.name_heuristics import adds_a_word
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.filtering import filtered
from tfls.rule_context.instance_keys import block_at, may_be_numbered
from tfls.rule_context.written import notable
from tfls.syntax import tree
from tfls.syntax.queries import is_same_expression, key_read_by, keys_read_in
from tfls.values.describing import describe, excerpt


class DeadEnd(NamedTuple):
    """`meant` is the name to read in its place."""

    node: tree.Node
    reason: str
    meant: str | None = None


def of_the_wrong_kind(context: RuleContext, read: DeadRead) -> DeadEnd | None:
    if _tries_other_shapes(context, read) or _is_in_a_template(context, read.node):
        return None
    block = block_at(context, read.node.children()[0])
    # Terraform refuses that of a resource even inside `try`, which is another rule's finding.
    if block and block.kind == "resource" and isinstance(read.node, tree.GetAttr):
        return None
    given = describe(read.owner)
    if isinstance(read.node, tree.GetAttr):
        return DeadEnd(read.node, f"a {given} has no attribute `{read.node.name}`")
    return DeadEnd(read.node, f"a {given} cannot be indexed like this")


def of_a_missing_name(context: RuleContext, read: DeadRead) -> DeadEnd | None:
    owner, name = read.owner, excerpt(read.name)
    base = tree.unwrap(read.node.children()[0])
    meant = closest_name(read.name, [other for other in owner.attributes if not adds_a_word(other, read.name)])
    if _is_in_a_template(context, read.node) or _tries_other_shapes(context, read):
        return None
    call = block_at(context, base.base if isinstance(base, tree.Index) else base)
    if call and call.kind == "call" and isinstance(base, tree.Index) == bool(call.repetition):
        return DeadEnd(read.node, f"`{call.address}` has no output `{name}`", meant)
    if isinstance(base, tree.Variable) and not owner.written and owner.attributes.keys() == {"key", "value"}:
        is_inside = read.name in owner.attributes["value"].attributes and isinstance(read.node, tree.GetAttr)
        reason = f"`{base.name}` has only `key` and `value`"
        return DeadEnd(read.node, reason, f"value.{read.name}" if is_inside else meant)
    if owner.written and all(_is_built_by_a_loop(context, entry) for entry in owner.written.values()):
        return DeadEnd(read.node, f"the `for` that builds this object gives it no `{name}`", meant)
    return None


def of_a_key_in_no_file(context: RuleContext, read: DeadRead) -> DeadEnd | None:
    """Files may all leave an optional key out, so it takes a near one that they do have and that nothing reads."""
    files = context.facts(FileRead)
    meant = closest_name(read.name, read.owner.attributes.keys() - read.owner.written.keys()) if files else None
    if not meant or any(_has_key(file.text, read.name) for file in files):
        return None
    source = next((file for file in files if _has_key(file.text, meant)), None)
    documents = context.module_of(read.node).documents
    if not source or meant in keys_read_in(item for doc in documents for item in doc.items if meant in item.text):
        return None
    return DeadEnd(
        read.node, f"no file has the key `{excerpt(read.name)}`, but `{source.path.name}` has a near one", meant
    )


def instances_read_by_position(context: RuleContext) -> Iterator[DeadEnd]:
    for read in filtered(context, notable(context, tree.Index), _for_each_of):
        block, for_each = block_at(context, read.base), _for_each_of(context, read)
        if block and for_each and _is_caught(context, read) and not may_be_numbered(context, for_each, set()):
            yield DeadEnd(read, f"`{block.address}` has `for_each`, so its instances go by key and not by position")


def _for_each_of(context: RuleContext, read: tree.Index) -> tree.Attribute | None:
    block = block_at(context, read.base)
    return block.attribute("for_each") if block and block.kind in ("resource", "call") else None


def _has_key(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"""(?m)(?:^[ \t-]*|[{{,]\s*)["']?{re.escape(name)}["']? *:""", text))


def _is_caught(context: RuleContext, node: tree.Node) -> bool:
    return any(isinstance(outer, tree.Call) and outer.function in ("try", "can") for outer in context.ancestors(node))


def _is_in_a_template(context: RuleContext, node: tree.Node) -> bool:
    """Another caller may render it with other values."""
    return node.path in context.templates


def _is_built_by_a_loop(context: RuleContext, entry: tree.Entry) -> bool:
    """An object that is written out is data, to which anyone may add what a `try` provides for."""
    parent = next(iter(context.ancestors(entry)[1:]), None) if context.is_own(entry) else None
    return isinstance(parent, tree.For) and not isinstance(tree.unwrap(parent.collection), tree.TupleOf)


def _tries_other_shapes(context: RuleContext, read: DeadRead) -> bool:
    """As in `try(x.a, x[0].a)` and `try(x.name, x)`, where another argument takes the same value in another way."""
    base = read.node.children()[0]
    calls = (node for node in context.ancestors(read.node) if isinstance(node, tree.Call))
    call = next((call for call in calls if call.function == "try"), None)
    others = [argument for argument in call.arguments if read.node not in tree.walk(argument)] if call else []
    if read.name:
        starts = [*others, *(other.children()[0] for other in others if key_read_by(other) in read.owner.written)]
        return any(is_same_expression(base, start) for start in starts)
    step = type(read.node)
    nodes = [node for other in others for node in tree.walk(other)]
    alike = {node.children()[0] for node in nodes if isinstance(node, step)}
    return any(node not in alike and is_same_expression(base, node) for node in nodes)
