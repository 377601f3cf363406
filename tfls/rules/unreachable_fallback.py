from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.facts import AlwaysSet
from tfls.language.addresses import address_read_by
from tfls.rule_context.context import RuleContext
from tfls.rule_context.filtering import filtered
from tfls.rule_context.issues import Edit, Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.written import notable
from tfls.syntax import tree
from tfls.values.describing import excerpt

_TESTS = ("==", "!=", "<", "<=", ">", ">=", "&&", "||")


def check(context: RuleContext) -> Iterator[Issue]:
    for call in filtered(context, notable(context, tree.Call), _test_in):
        yield from (_after_a_test(call, test) for test in [_test_in(context, call)] if test)
    general = (fact for fact in context.facts(AlwaysSet) if not context.circumstance(fact))
    of_inputs = (fact for fact in general if address_read_by(tree.unwrap(fact.fallback)).startswith("var."))
    by_attribute: dict[tree.Entry, dict[tree.Node, AlwaysSet]] = {}
    for fact in of_inputs:
        if _is_declared_here(context, fact):
            by_attribute.setdefault(fact.declaration, {})[fact.node] = fact
    yield from (_after_a_default(list(facts.values())) for facts in by_attribute.values())


def _test_in(_: RuleContext, call: tree.Call) -> tree.Node | None:
    """The first argument of a `coalesce` that has others after it, and is always true or false."""
    return next(filter(_is_a_test, call.arguments[:-1]), None) if call.function == "coalesce" else None


def _is_a_test(node: tree.Node) -> bool:
    match tree.unwrap(node):
        case tree.Binary(operator=operator):
            return operator in _TESTS
        case tree.Unary(operator="!") | tree.Call(function="can"):
            return True
    return False


def _after_a_test(call: tree.Call, test: tree.Node) -> Issue:
    fallback = call.arguments[call.arguments.index(test) + 1]
    message = f"`{excerpt(test.text, 50)}` is never null, so `coalesce` never comes to `{excerpt(fallback.text, 40)}`"
    help_ = "give `coalesce` the value itself, or choose with `? :`"
    return Issue(
        call, "warning", message, ["a test gives `true` or `false`"], help_, fixes=partial(_without_the_test, test)
    )


def _without_the_test(test: tree.Node) -> Iterator[Fix]:
    match tree.unwrap(test):
        case tree.Binary(operator="!=", left=value, right=tree.Literal(value=None | "") as blank):
            if not rewriting.has_comment(comparing := tree.Node(value.anchor, value.high, blank.high)):
                yield Fix("Leave the comparison out", [rewriting.replace(comparing, "")])


def _is_declared_here(context: RuleContext, fact: AlwaysSet) -> bool:
    return context.is_own(fact.declaration) and fact.node.path not in context.templates


def _after_a_default(facts: list[AlwaysSet]) -> Issue:
    first, name = facts[0], tree.string_of(facts[0].declaration.key)
    return Issue(
        first.fallback,
        "warning",
        f"`{name}` has a default and so is always there, and `{excerpt(first.fallback.text, 50)}` never applies",
        help="declare it with no default, and fall back where it is null",
        related=[(first.declaration, "the default is here"), *((one.fallback, "nor does this") for one in facts[1:])],
        fixes=partial(_falling_back, facts),
    )


def _falling_back(facts: list[AlwaysSet]) -> Iterator[Fix]:
    """`coalesce` fails on an empty string as on null, so that default can stay for other readers."""
    type_, default = facts[0].declaration.value.children()
    edits = [edit for fact in facts for edit in _coalescing(fact)]
    if tree.string_of(default) == "":
        yield Fix("Fall back where it is empty", edits)
    elif not rewriting.has_comment(rest := tree.Node(type_.anchor, type_.high, default.high)):
        yield Fix("Remove the default, and fall back on null", [rewriting.replace(rest, ""), *edits], is_evident=False)


def _coalescing(fact: AlwaysSet) -> list[Edit]:
    if fact.read is not fact.node:
        return rewriting.wrap(fact.read, "coalesce(", ")")
    key = fact.node.arguments[1]
    return [rewriting.replace(fact.node.name_place, "try(coalesce(lookup"), rewriting.insert_after(key, ", null))")]


RULE = Rule(
    name="unreachable-fallback",
    check=check,
    summary="A fallback that can never apply: after a comparison in `coalesce`, or for an attribute with a default.",
    why="""\
`coalesce(x != null, y)` gives `true` or `false`, and neither `x` nor `y`. An `optional` attribute with a default is
never missing, so an input that `try` or `lookup` falls back on does nothing there. A constant fallback is left alone,
as is one that serves when the object itself is unset.""",
    before='output "label" {\n  value = coalesce(var.label != null, "none")\n}\n',
    after='output "label" {\n  value = coalesce(var.label, "none")\n}\n',
    beside={"variables.tf": 'variable "label" {\n  type    = string\n  default = null\n}\n'},
    risk="The fallback starts to apply, so it needs `--unsafe-fixes`.",
    overlaps="lossy-conversion",
)
