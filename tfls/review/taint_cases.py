"""The places that refuse a taint, with the way back to its source."""

from collections.abc import Iterator

from tfls.inference.failures import Failure
from tfls.review.absences import Case, cases, issue_for
from tfls.review.issues import Issue
from tfls.review.review import Review
from tfls.review.routes import route_to
from tfls.review.wording import message_of
from tfls.syntax import tree
from tfls.values.model import taints_in
from tfls.values.problems import Tainted
from tfls.values.taints import Taint, TaintKind


def tainted_cases(review: Review, *kinds: TaintKind) -> Iterator[tuple[Case, Issue]]:
    def is_wanted(failure: Failure) -> bool:
        return isinstance(failure.problem, Tainted) and failure.problem.taint.kind in kinds

    sure = [
        Case(failure, review.unit_of(failure))
        for failure in review.failures("taint")
        if is_wanted(failure) and not review.circumstance(failure)
    ]
    for case in (*sure, *cases(review, is_wanted, _source)):
        assert isinstance(case.failure.problem, Tainted)
        issue = issue_for(case, message_of(case.failure), is_warning=True)
        issue.related += _way_back(review, case, case.failure.problem.taint)
        yield case, issue


def _source(case: Case) -> object:
    problem = case.failure.problem
    return (
        problem.taint.name if isinstance(problem, Tainted) and case.failure.use.role != "output" else case.failure.site
    )


def _way_back(review: Review, case: Case, taint: Taint) -> Iterator[tuple[tree.Node, str]]:
    calls = case.circumstance.calls if case.circumstance else ()
    for unit in (case.unit, *reversed(calls)):
        module = review.module_of(unit.declaration)
        yield from route_to(module, unit, lambda value: any(own.name == taint.name for own in value.taints))
    for call in calls[:1]:
        values = review.module.generic.trace(call)
        arguments = (item for item in call.items if isinstance(item, tree.Attribute) and item.value in values)
        carrying = (item for item in arguments if any(own.name == taint.name for own in taints_in(values[item.value])))
        yield from ((item, "it is passed here") for item in carrying)
    if source := review.workspace.module(taint.folder, review.versions.in_use).graph.declared.get(taint.address):
        yield source.name_place, f"`{taint.name}` comes from here"
