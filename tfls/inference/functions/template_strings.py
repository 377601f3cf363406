"""Moves what fails in the template of a `templatestring`, which is in no file, to the call."""

from dataclasses import replace

from tfls.inference.context import Outcome
from tfls.inference.failures import Failure, Risk, Use
from tfls.syntax import tree
from tfls.values.describing import excerpt
from tfls.values.problems import UNCERTAIN_VALUE, Null, Problem, Refused, UnknownName


def blamed_on(call: tree.Call, template: tree.Attribute, outcome: Outcome) -> Outcome:
    """A variable that is null is blamed where the call writes its value, and all else on the whole call."""
    given, nodes = tree.unwrap(call.arguments[-1]), list(tree.walk(template))
    bound = {word.name for node in nodes if isinstance(node, tree.Loop) for word in node.names}
    written = {tree.string_of(one.key): one.value for one in given.entries} if isinstance(given, tree.ObjectOf) else {}

    def null_given(problem: Problem) -> tree.Node | None:
        match problem:
            case Null(expression=tree.Variable(name=name), is_element=False) if name not in bound:
                return written.get(name)
        return None

    def moved_failure(failure: Failure) -> Failure:
        if place := null_given(failure.problem):
            return replace(failure, node=place, problem=Null(place), subject=None, declaration=None)
        problem, use = Refused(_reason(failure), failure.is_blank), Use("argument", call.function, "vars")
        is_doubtful = any(value.holds_part_of_bundled_schema for value in failure.values)
        return Failure(call, problem, use, (), failure.assumptions, failure.reach, is_by_bundled_schema=is_doubtful)

    def moved_risk(risk: Risk) -> Risk:
        if risk.site and (place := null_given(risk.problem)):
            return risk._replace(problem=Null(place), site=place)
        return Risk(UNCERTAIN_VALUE, risk.when, risk.assumptions)

    outcome.facts = [moved_failure(fact) for fact in outcome.facts if isinstance(fact, Failure)]
    outcome.risks = list(map(moved_risk, outcome.risks))
    return outcome


def _reason(failure: Failure) -> str:
    match failure.problem:
        case Null(expression=expression, is_element=False):
            return f"the template needs `{excerpt(expression.text)}`, which is null"
        case UnknownName(name=name):
            return f"the template reads `{name}`, which is not among its variables"
    return f"the template fails at `{excerpt(failure.node.text)}`"
