from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.fixes.declaring import declaring
from tfls.inference.facts import DeadRead
from tfls.language.name_heuristics import differ_by_a_word
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Edit, Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rules.dead_fallback import dead_reads
from tfls.syntax import tree
from tfls.syntax.queries import keys_read_in
from tfls.types.printing import quote
from tfls.values.describing import excerpt
from tfls.values.marks import Dropped


def check(context: RuleContext) -> Iterator[Issue]:
    reported_as_dropped = {change.name for change in context.changes(Dropped) if change.key}
    yield from _beyond_declared_types(context)
    named = (read for read in context.facts(DeadRead) if read.name and (read.owner.declared or read.owner.written))
    for group in context.grouped(named, lambda read: (read.name, read.owner.declared)):
        read, nodes = group[0], list(dict.fromkeys(read.node for read in group))
        if context.circumstance(read) or read.name in reported_as_dropped:
            continue
        meant = closest_name(read.name, read.owner.attributes)
        if not read.owner.declared:
            if _dead_end(context, read):
                continue
            # An object that is written out may well leave out what a `try` looks for, so only a slip is reported.
            if meant and meant not in read.name and len(meant) - len(read.name) < 2 and not _is_read(read, meant):
                message = (
                    f"this object has no `{excerpt(read.name)}`, so this read never succeeds; did you mean `{meant}`?"
                )
                yield Issue(read.node, "warning", message, fixes=partial(_fixes, context, read, nodes, meant))
            continue
        message = f"`{excerpt(read.name)}` is not in the declared type, so this read never succeeds"
        yield Issue(
            read.node,
            "warning",
            message + (f"; did you mean `{meant}`?" if meant else ""),
            notes=["an object type removes the attributes that it does not declare, even if the caller sets them"],
            help=f"read `{meant}`" if meant else "declare it with `optional()`, or remove the read",
            related=[
                (read.owner.declared, "the type is declared here"),
                *((node, "read here too") for node in nodes[1:]),
            ],
            fixes=partial(_fixes, context, read, nodes, meant),
        )


def _beyond_declared_types(context: RuleContext) -> Iterator[Issue]:
    reads = {(read.node, *read.owner.attributes): read for read in context.facts(DeadRead)}
    by_cause: dict[object, list[dead_reads.DeadEnd]] = {}
    for read in reads.values():
        if dead_end := _dead_end(context, read):
            base = None if read.name else tree.dotted_name(read.node.children()[0])
            by_cause.setdefault((context.unit_of(read), base) if base else read.node, []).append(dead_end)
    by_position = ([dead_end] for dead_end in dead_reads.instances_read_by_position(context))
    for (node, reason, meant), *others in (*by_cause.values(), *by_position):
        related = [(other.node, "this never succeeds either") for other in others if other.node is not node]
        message = f"{reason}, so this read never succeeds" + (f"; did you mean `{meant}`?" if meant else "")
        fixes = [Fix(f"Read `{meant}`", [_reading(node, meant)])] if meant else []
        help_ = f"read `{meant}`" if meant else "read what is there, or remove the read"
        yield Issue(node, "warning", message, help=help_, related=related, fixes=partial(list, fixes))


def _dead_end(context: RuleContext, read: DeadRead) -> dead_reads.DeadEnd | None:
    is_general = not context.circumstance(read)
    if not read.name:
        return dead_reads.of_the_wrong_kind(context, read) if is_general else None
    if read.owner.declared:
        return None
    in_no_file = dead_reads.of_a_key_in_no_file(context, read)
    return in_no_file or (dead_reads.of_a_missing_name(context, read) if is_general else None)


def _fixes(context: RuleContext, read: DeadRead, nodes: list[tree.Node], meant: str | None) -> Iterator[Fix]:
    if meant:
        yield Fix(
            f"Read `{meant}`",
            [_reading(node, meant) for node in nodes],
            is_evident=not differ_by_a_word(read.name, meant),
        )
    declared = read.owner.declared
    if isinstance(declared, tree.Attribute):
        variable = next((block for block in context.ancestors(declared) if isinstance(block, tree.Block)), None)
        declared = variable and tree.attribute_named(variable.items, "type")
    written = declared.value if isinstance(declared, tree.Entry | tree.Attribute) else declared
    if written and read.fallback:
        type_ = context.value_at(read.fallback).type
        is_set = any(change.name == read.name for change in context.changes(Dropped))
        yield from declaring(context, next(rewriting.types_along(written, ())), read.name, type_, read.fallback, is_set)


def _is_read(read: DeadRead, name: str) -> bool:
    """As in `try(x.names, [x.name])`, where both spellings are looked for."""
    return bool(read.fallback and name in keys_read_in([read.fallback]))


def _reading(read: tree.Node, name: str) -> Edit:
    if isinstance(read, tree.GetAttr):
        return rewriting.replace(read.name_place, name)
    return rewriting.replace(read.children()[1], quote(name))


RULE = Rule(
    name="dead-fallback",
    check=check,
    summary="A `try`, `can` or `lookup` whose read can never succeed.",
    why="""\
The fallback is always taken, and nothing says so. A variable's type removes the attributes that it does not declare.
A module has only its outputs, an iterator only `key` and `value`, and a string no attributes. Instances of a
`for_each` have no position. A factory may read a key that none of its files has, while they have a near one.
`try(x.a, x[0].a)`, which tries several shapes, is not reported, nor is what another provider version may have.""",
    before="""\
variable "probe" {
  type = object({ timeout = number })
}

output "timeout" {
  value = try(var.probe.time_out, 30)
}
""",
    after="""\
variable "probe" {
  type = object({ timeout = number })
}

output "timeout" {
  value = try(var.probe.timeout, 30)
}
""",
    risk="A value that was ignored starts to take effect, so it needs `--unsafe-fixes`.",
)
