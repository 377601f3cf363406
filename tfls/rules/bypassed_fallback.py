from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile

from tfls.fixes import rewriting
from tfls.inference.facts import Reached
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Edit, Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.syntax.queries import is_same_expression, key_read_by
from tfls.types.printing import format_key
from tfls.values.describing import excerpt
from tfls.values.marks import Bypassed
from tfls.values.model import NEVER

_HARMS = {
    "required": "null makes this fail",
    "argument": "null is passed on here",
    "untyped-argument": "null is passed on here",
    "comparison": "tested here",
    "encoding": "null is encoded here",
    "output": "null is output here",
}


def check(context: RuleContext) -> Iterator[Issue]:
    by_read: dict[tree.Node, list[tuple[Bypassed, Reached]]] = {}
    for mark, use in context.uses(Bypassed):
        if mark.fallback is not mark.call or not _is_tested_for_null_too(context, mark):
            by_read.setdefault(mark.read, []).append((mark, use))
    reported: set[tree.Node] = set()
    for uses in by_read.values():
        # To a provider, an argument that is null is much like one that is empty or false.
        harms = [(mark, use) for mark, use in uses if use.sink != "argument" or not mark.fallback_is_blank]
        mark = (harms or uses)[0][0]
        reported |= {mark.read} if harms else set()
        yield Issue(
            mark.read,
            "warning" if harms else "hint",
            _message(mark),
            notes=["a fallback serves only for what is missing, and what is declared but unset is not"],
            help="test for null as well, or declare a default",
            related=[
                *((use.node, _HARMS[use.sink]) for _, use in harms if use.node is not mark.read),
                (mark.declaration, "null unless it is set"),
            ],
            fixes=partial(_fixes, context, mark, reported),
            example=next(
                filter(None, (context.example_at(use.node) for _, use in harms if use.sink == "required")), None
            ),
        )


def _is_tested_for_null_too(context: RuleContext, mark: Bypassed) -> bool:
    """As in `can(x.a) && x.a != null`."""
    around = context.ancestors(mark.call)
    chain = takewhile(lambda node: isinstance(node, tree.Binary) and node.operator == "&&", around)
    operands = (tree.unwrap(operand) for node in chain for operand in node.children())
    tests = (node.children() for node in operands if isinstance(node, tree.Binary) and node.operator == "!=")
    return any({left.text, right.text} == {mark.read.text, "null"} for left, right in tests)


def _message(mark: Bypassed) -> str:
    assert isinstance(mark.call, tree.Call)
    name, function, fallback = excerpt(_read_text(mark), 70), mark.call.function, excerpt(mark.fallback.text, 40)
    if function in ("merge", "contains") and isinstance(mark.declaration, tree.Entry):
        name = f"{name}.{mark.declaration.key.text}"
    outcome = (
        f"this `{function}` still holds" if mark.fallback is mark.call else f"`{function}` gives that, not `{fallback}`"
    )
    return f"when `{name}` is not set it is null, and {outcome}"


def _read_text(mark: Bypassed) -> str:
    match mark.read:
        case tree.Call(name="lookup", arguments=[owner, key, _]):
            name = tree.string_of(key)
            step = f".{name}" if name and format_key(name) == name else f"[{key.text}]"
            return rewriting.source(owner, as_operand=True) + step
    return tree.dotted_name(mark.read) or mark.read.text


def _fixes(context: RuleContext, mark: Bypassed, reported: Collection[tree.Node]) -> Iterator[Fix]:
    """Were its twins left, one place would take the fallback and another still null."""
    twins = [list(_repairs(context, twin)) for twin in _twins(context, mark, reported)]
    for fix in _repairs(context, mark):
        edits = list(fix.edits)
        for repairs in twins if fix.is_evident else ():
            own = next((other for other in repairs if other.title == fix.title), repairs[0]).edits
            is_apart = not any(a.path == b.path and a.start <= b.end and b.start <= a.end for a in own for b in edits)
            edits += own if is_apart else ()
        yield replace(fix, edits=edits)


def _twins(context: RuleContext, mark: Bypassed, reported: Collection[tree.Node]) -> Iterator[Bypassed]:
    """The other calls that read the same attribute, with the same fallback, and have no warning of their own."""
    name = key_read_by(mark.read)
    if not name or mark.fallback is mark.call:
        return
    for call in _calls_that_read(context, name):
        has_warning = any(node in reported for node in (call, *call.arguments))
        if call is not mark.call and not has_warning and is_same_expression(call.arguments[-1], mark.fallback):
            marks = (one for one in context.value_at(call).marks if isinstance(one, Bypassed))
            yield from (one for one in marks if one.call is call and one.declaration is mark.declaration)


def _calls_that_read(context: RuleContext, name: str) -> Iterator[tree.Call]:
    pending: list[tree.Node] = [item for document in context.documents for item in document.items]
    while pending:
        node = pending.pop()
        if name in node.text:
            pending += node.children()
            if isinstance(node, tree.Call) and node.function in ("lookup", "try") and node.arguments:
                yield node


def _repairs(context: RuleContext, mark: Bypassed) -> Iterator[Fix]:
    call, fallback = mark.call, mark.fallback
    assert isinstance(call, tree.Call)
    if mark.fallback is call:
        step = f"[{call.arguments[1].text}]" if call.function == "contains" else ""
        yield Fix("Test for null too", [rewriting.replace(call, f"try({mark.read.text}{step} != null, false)")])
        return
    if call.function == "merge":
        key, value = (rewriting.fresh_name(name, call) for name in "kv")
        opening, closing = f"{{ for {key}, {value} in ", f" : {key} => {value} if {value} != null }}"
        if context.value_at(mark.read).may_be_unset:
            opening, closing = f"{opening}merge({{}}, ", f"){closing}"
        yield Fix("Leave the null attributes out", rewriting.wrap(mark.read, opening, closing))
        return
    if tree.string_of(fallback) and call.arguments[-1] is fallback and _is_given_empty(context, mark):
        read = _read_text(mark)
        choice = f"{read} != null ? {read} : {fallback.text}"
        yield Fix(
            "Fall back on null too", [rewriting.replace(mark.read, f"({choice})" if mark.read is call else choice)]
        )
    yield Fix("Fall back on null too, with `coalesce`", _coalescing(context, mark, call))
    match mark.declaration:
        case tree.Entry(value=tree.Call(name="optional", arguments=[type_])) if isinstance(fallback, tree.Literal):
            default = rewriting.insert_after(type_, f", {fallback.text}")
            yield Fix(f"Declare `{fallback.text}` as the default", [default], is_evident=False)


def _is_given_empty(context: RuleContext, mark: Bypassed) -> bool:
    """Whether the module's own files set the attribute to `""`, which `coalesce` would replace too."""
    name = key_read_by(mark.read)
    nodes = (node for document in context.documents for item in document.items for node in tree.walk(item))
    return any(
        tree.string_of(node.value) == ""
        and name == (node.name if isinstance(node, tree.Attribute) else tree.string_of(node.key))
        for node in nodes
        if isinstance(node, tree.Attribute | tree.Entry)
    )


def _coalescing(context: RuleContext, mark: Bypassed, call: tree.Call) -> list[Edit]:
    is_plain = isinstance(mark.fallback, tree.Literal) and mark.fallback.value != ""
    if mark.read is call:
        owner_and_key = tree.Node(call.anchor, call.arguments[0].low, call.arguments[1].high)
        name, read = ("coalesce", _read_text(mark)) if is_plain else ("try", f"coalesce({_read_text(mark)})")
        return [rewriting.replace(call.name_place, name), rewriting.replace(owner_and_key, read)]
    if is_plain and len(call.arguments) == 2 and _cannot_fail(context, mark.read):
        return [rewriting.replace(call.name_place, "coalesce")]
    last = call.arguments[-1]
    reads = any(isinstance(node, tree.GetAttr | tree.Index) for node in tree.walk(last))
    # Where the last fallback fails too, the result is still the null that it was, and no failure.
    as_before = (
        [rewriting.insert_after(last, f", {mark.read.text}")] if reads and not _cannot_fail(context, last) else []
    )
    return [*rewriting.wrap(mark.read, "coalesce(", ")"), *as_before]


def _cannot_fail(context: RuleContext, read: tree.Node) -> bool:
    """Whether every object on the way to an attribute is sure to be there."""
    values = context.values_around(read)
    owners = [values[node] for node in list(tree.walk(read))[1:] if node in values]
    return bool(tree.dotted_name(read)) and all(
        owner.null == NEVER and owner.kind == "object" and not owner.optional for owner in owners
    )


RULE = Rule(
    name="bypassed-fallback",
    check=check,
    summary="A fallback or a test of presence that misses an unset optional attribute, which is null and not absent.",
    why="""\
`try`, `lookup` and `merge` hand the null on, and `can(x.a)` and `contains(keys(x), "a")` hold. The author's default is
never used for that attribute, though it may still serve when its parent is null. It is a
warning if the null then makes something fail, is encoded or output, or reaches an argument in place of a fallback
that says more than null does. `try(x, null)` and a read that a condition has tested are not reported.""",
    before='output "seconds" {\n  value = try(var.probe.seconds, 30)\n}\n',
    after='output "seconds" {\n  value = try(coalesce(var.probe.seconds), 30)\n}\n',
    beside={"variables.tf": 'variable "probe" {\n  type = object({ seconds = optional(number) })\n}\n'},
    risk="""\
The fallback starts to apply, also to an empty string, so it needs `--unsafe-fixes`. `coalesce` with one argument fails
on null, so the `try` around it serves an unset attribute and a null parent alike. Other calls with the same attribute
and fallback are repaired with it.""",
)
