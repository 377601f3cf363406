"""What the rules about documents share: each flaw once for each set of inputs that shows it."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from tfls.documents.flaws import Problem
from tfls.documents.parts import Spot
from tfls.inference.facts import Flawed
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.values.describing import excerpt

_Problem = TypeVar("_Problem", bound=Problem)


def issues_about(
    context: RuleContext, kind: type[_Problem], word: Callable[[Spot, _Problem], Issue | None], related: str = ""
) -> Iterator[Issue]:
    """`related` is what to say of a flaw's other places."""
    seen = set()
    for fact in context.facts(Flawed):
        flaw, circumstance = fact.flaw, context.circumstance(fact)
        if not isinstance(flaw.problem, kind) or (fact.cause, id(circumstance)) in seen:
            continue
        # A test's values are made up.
        if circumstance and circumstance.scenario and circumstance.scenario.origin == "run":
            continue
        if issue := word(flaw.spot, flaw.problem):
            seen.add((fact.cause, id(circumstance)))
            issue.circumstance = circumstance
            issue.doubts += context.doubts_about_inputs(fact)
            issue.related += [(node, related) for node in flaw.related]
            yield issue


def quoted(text: str) -> str:
    return f"`{excerpt(text, 80)}`"
