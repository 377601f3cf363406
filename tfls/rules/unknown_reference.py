from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.failures import Failure
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.placeholders import foreign_placeholder
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values.problems import UnknownName, UnknownVariable

_MOST_SUGGESTIONS = 20


def check(context: RuleContext) -> Iterator[Issue]:
    failures = [one for one in context.failures("name", "reference") if not foreign_placeholder(context, one)]
    for argument in _provider_arguments(context) if failures else ():
        inside = [failure for failure in failures if argument in context.ancestors(failure.node)]
        failures = [failure for failure in failures if failure not in inside]
        if inside:
            message, help_ = "a module call has no `provider`", "give it a map, as in `providers = { aws = aws.east }`"
            yield Issue(argument.key, "error", message, help=help_, fixes=partial(_as_providers, argument))
    for count, group in enumerate(context.grouped(failures, lambda failure: failure.problem)):
        uses = list(dict.fromkeys(failure.node for failure in group))
        meant = _meant(context, group[0]) if count < _MOST_SUGGESTIONS else None
        issue = context.issue(group[0], f"write `{meant}`" if meant else "", partial(_fixes, context, uses, meant))
        issue.related += [(use, "used here too") for use in uses[1:]]
        yield issue


def _provider_arguments(context: RuleContext) -> Iterator[tree.Attribute]:
    """Only Terraform 0.11 lets a variable have that name."""
    for call in context.graph.of_kind("call", "detached-call") if not context.versions.oldest.is_legacy else ():
        yield from filter(None, [call.attribute("provider")])


def _as_providers(argument: tree.Attribute) -> Iterator[Fix]:
    name = (tree.dotted_name(argument.value) or "").partition(".")[0]
    if name and name not in ("var", "local", "each") and rewriting.is_native(argument):
        edits = [rewriting.replace(argument.key, "providers"), *rewriting.wrap(argument.value, f"{{ {name} = ", " }")]
        yield Fix("Pass it in `providers`", edits)


def _meant(context: RuleContext, failure: Failure) -> str | None:
    units = context.module_of(failure.node).graph.declared
    written = tree.dotted_name(failure.node)
    problem = failure.problem
    if isinstance(problem, UnknownName | UnknownVariable) and (closest := closest_name(problem.name, problem.known)):
        return closest
    if not written or written in units or failure.node.path in context.templates:
        return None
    kind, _, name = written.rpartition(".")
    if elsewhere := next((key for key in (f"var.{name}", f"local.{name}") if key in units), None):
        return elsewhere if kind in ("", "var", "local") else None
    siblings = [unit.name for key, unit in units.items() if key == f"{kind}.{unit.name}"]
    return f"{kind}.{closest}" if (closest := closest_name(name, siblings)) else None


def _fixes(context: RuleContext, uses: list[tree.Node], meant: str | None) -> Iterator[Fix]:
    if meant:
        yield Fix(f"Replace with `{meant}`", [rewriting.replace(use, meant) for use in uses])
    match context.ancestors(uses[0]):
        case [tree.Interpolation() as interpolation, *_] if len(uses) == 1 and isinstance(uses[0], tree.Variable):
            yield Fix("Pass it on as text", [rewriting.insert_before(interpolation, "$")], is_evident=False)


RULE = Rule(
    name="unknown-reference",
    check=check,
    summary="A name that is not declared: in the module, in a child module, or among a template's variables.",
    why="Terraform fails. A syntax error may hide a declaration, so this is quiet while the module has one.",
    before='locals {\n  region = "west"\n  zone   = "${local.regoin}-a"\n}\n',
    after='locals {\n  region = "west"\n  zone   = "${local.region}-a"\n}\n',
    risk="A fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
