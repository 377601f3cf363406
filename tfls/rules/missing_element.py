from collections.abc import Hashable, Iterator

from tfls.inference.failures import Failure
from tfls.rule_context.absences import FailingCase, block_read_by, cases, collection_read_by, issue_for, spelt
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.values import terms
from tfls.values.conditions import tests_in
from tfls.values.describing import excerpt
from tfls.values.problems import Empty, MissingKey, OutOfRange


def check(context: RuleContext) -> Iterator[Issue]:
    def is_wanted(failure: Failure) -> bool:
        return isinstance(failure.problem, Empty | MissingKey | OutOfRange) and not block_read_by(context, failure)

    for case in cases(context, is_wanted, _collection):
        issue = issue_for(case, _message(case), _is_offered(context, case))
        issue.help = "test for it first, or say what is needed in a validation"
        yield issue


def _collection(case: FailingCase) -> Hashable:
    term = case.value and case.value.term
    return term if term and term.is_exact else case.failure.site


def _message(case: FailingCase) -> str:
    problem, subject, is_sure = (
        case.failure.problem,
        spelt(collection_read_by(case.failure) or case.failure.node),
        bool(case.circumstance),
    )
    if isinstance(problem, MissingKey):
        return (
            f"{subject} {'has no' if is_sure else 'can lack the'} key `{excerpt(problem.name)}`, which is read from it"
        )
    if isinstance(problem, OutOfRange):
        return f"{subject} {'has' if is_sure else 'can have'} no element {problem.index}, which is read from it"
    return f"{subject} {'is' if is_sure else 'can be'} empty, and an element is taken from it"


def _is_offered(context: RuleContext, case: FailingCase) -> bool:
    """Whether the module's own map lacks a key that a validation allows."""
    problem = case.failure.problem
    if not isinstance(problem, MissingKey) or not problem.owner.attributes or not case.value or case.value.rest:
        return False
    checks = (check for unit in context.graph.of_kind("validation") for check in context.generic.memo(unit.key).checks)
    allowed = terms.constant(problem.name)
    return any(test.argument is allowed for check in checks for test in tests_in(check.holds))


RULE = Rule(
    name="missing-element",
    check=check,
    summary="An element of a list that may be empty, or a key that a map may lack.",
    why="""\
Terraform fails at plan. It is a warning where a caller or a tfvars file does make it fail, and where a map of the
module lacks a key that a validation allows. Otherwise the read is the module's way to demand a value, and a hint.""",
    before='output "disk" {\n  value = { small = 20 }[var.size]\n}\n',
    after='output "disk" {\n  value = { small = 20, large = 80 }[var.size]\n}\n',
    beside={
        "variables.tf": """\
variable "size" {
  type    = string
  default = "small"

  validation {
    condition     = contains(["small", "large"], var.size)
    error_message = "The size is small or large."
  }
}
"""
    },
    risk="There is no automatic fix.",
    after_is_by_hand=True,
    overlaps="type-error",
)
