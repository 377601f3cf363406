"""The places that refuse a taint, with the way back to its source."""

from collections.abc import Iterator

from tfls.inference.failures import Failure
from tfls.inference.wording import message_of
from tfls.rule_context.absences import FailingCase, cases, issue_for
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.routes import route_to
from tfls.syntax import tree
from tfls.values.model import taints_in
from tfls.values.problems import Tainted
from tfls.values.taints import Taint, TaintKind


def tainted_cases(context: RuleContext, *kinds: TaintKind) -> Iterator[tuple[FailingCase, Issue]]:
    def is_wanted(failure: Failure) -> bool:
        return isinstance(failure.problem, Tainted) and failure.problem.taint.kind in kinds

    wanted = filter(is_wanted, context.failures("taint"))
    sure = [FailingCase(failure, context.unit_of(failure)) for failure in wanted if not context.circumstance(failure)]
    for case in (*sure, *cases(context, is_wanted, _source)):
        assert isinstance(case.failure.problem, Tainted)
        issue = issue_for(case, message_of(case.failure), is_warning=True)
        issue.related += _way_back(context, case, case.failure.problem.taint)
        yield case, issue


def _source(case: FailingCase) -> object:
    problem = case.failure.problem
    return (
        problem.taint.name if isinstance(problem, Tainted) and case.failure.use.role != "output" else case.failure.site
    )


def _way_back(context: RuleContext, case: FailingCase, taint: Taint) -> Iterator[tuple[tree.Node, str]]:
    calls = case.circumstance.calls if case.circumstance else ()
    for unit in (case.unit, *reversed(calls)):
        module = context.module_of(unit.declaration)
        yield from route_to(module.generic, unit, lambda value: any(own.name == taint.name for own in value.taints))
    for call in calls[:1]:
        values = context.module_of(call.declaration).generic.trace(call)
        arguments = (item for item in call.items if isinstance(item, tree.Attribute) and item.value in values)
        carrying = (item for item in arguments if any(own.name == taint.name for own in taints_in(values[item.value])))
        yield from ((item, "it is passed here") for item in carrying)
    if source := context.workspace.module(taint.folder, context.versions.in_use).graph.declared.get(taint.address):
        yield source.name_place, f"`{taint.name}` comes from here"
