from collections.abc import Iterator
from functools import partial

from tfls.inference.failures import Use
from tfls.language.name_heuristics import is_library_folder, names_the_same, says_required
from tfls.rule_context.absences import FailingCase, cases, issue_for, spelt
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.routes import route_to
from tfls.rule_context.rule import Rule
from tfls.rules.null_access.repairs import null_repairs
from tfls.syntax import tree
from tfls.syntax.queries import key_read_by
from tfls.values import terms
from tfls.values.conditions import tests_in
from tfls.values.model import NEVER, Value
from tfls.values.problems import Null
from tfls.values.provenance import NullCause
from tfls.workspace.call_graph import Role

_HARMS = {
    "condition": "it is used as a condition",
    "key": "it is used as a key",
    "index": "it is used as an index",
    "interpolation": "it is put into a string",
    "collection": "a `for` goes through it",
    "indexed": "it is indexed",
    "splat": "a splat goes through it",
    "expansion": "it is expanded with `...`",
    "count": "it is given to `count`",
    "for_each": "it is given to `for_each`",
    "variable": "it is given to a variable that is not nullable",
}


def check(context: RuleContext) -> Iterator[Issue]:
    for case in cases(
        context, lambda failure: isinstance(failure.problem, Null), lambda case: _cause(case) or case.failure.site
    ):
        cause = _cause(case)
        is_a_demand = _demands_one_of_two(context, case, cause) or _is_placeholder(context, case, cause)
        is_a_demand = is_a_demand or _is_said_to_be_required(context, case, cause) or _is_chosen_by_name(case, cause)
        issue = issue_for(case, _message(case, cause), not is_a_demand, partial(null_repairs, context, case, cause))
        issue.help = "test it for null first, give it a default, or make it required"
        if cause and cause.place:
            issue.related.append(
                (cause.place, "null unless it is set" if _is_declared(cause) else "the null comes from here")
            )
        if cause and cause.passed_by:
            issue.related.append((cause.passed_by, "null is passed here, and takes the place of any default"))
        elif case.example:
            issue.related += route_to(context.generic, case.unit, partial(_has_cause, cause))
        yield issue


def _cause(case: FailingCase) -> NullCause | None:
    """A null that a call passed is known only from the values that the child was given."""
    seen = next((value.null_cause for value in case.failure.values if value.null_cause), None)
    return seen if seen and seen.passed_by else (case.value and case.value.null_cause) or seen


def _is_placeholder(context: RuleContext, case: FailingCase, cause: NullCause | None) -> bool:
    if not case.example or not cause or not isinstance(cause.place, tree.Attribute | tree.Entry):
        return False
    around = context.ancestors(cause.place)
    owners = (name for name, variable in context.inputs.items() if variable.unit.declaration in around)
    if isinstance(cause.place, tree.Attribute):
        is_root = context.role in (Role.DEPLOYED, Role.ROOT)
        return any(
            context.is_always_replaced(name) or (is_root and context.is_set_by_a_script(name)) for name in owners
        )
    # A library has more callers than the workspace shows.
    attribute = None if is_library_folder(context.folder) else tree.string_of(cause.place.key)
    return any(attribute and _is_always_given(context, name, attribute) for name in owners)


def _is_always_given(context: RuleContext, name: str, attribute: str) -> bool:
    """Whether every call in the workspace, of which there must be one, writes out an optional attribute of an input."""
    is_used = False
    for caller, call in context.calls_to_it():
        argument = call.attribute(name)
        keys = (node.key for node in tree.walk(argument) if isinstance(node, tree.Entry)) if argument else ()
        if not argument or attribute not in map(tree.string_of, keys):
            return False
        given = caller.generic.trace(caller.graph.units[call.arguments_key]).get(argument.key)
        if not given or not (found := list(_attributes_named(given, attribute))):
            return False
        if any(value.null is not NEVER for value in found):
            return False
        is_used = True
    return is_used


def _attributes_named(value: Value, name: str) -> Iterator[Value]:
    if name in value.attributes:
        yield value.attributes[name]
    for part in value.parts:
        yield from _attributes_named(part, name)


def _demands_one_of_two(context: RuleContext, case: FailingCase, cause: NullCause | None) -> bool:
    """As in `var.tag != null ? var.tag : "refs/${var.branch}"`, which is how the module asks for either."""
    if not case.example or not cause or not isinstance(cause.place, tree.Attribute):
        return False
    inputs, assumptions = context.inputs, case.example.risk.assumptions
    others = (inputs[name] for name in terms.variables_in(assumptions.since()) & inputs.keys())
    return any(
        cause.place not in other.unit.items
        and other.value.may_be_unset
        and assumptions.holds(terms.is_null(other.value.described))
        for other in others
    )


def _is_said_to_be_required(context: RuleContext, case: FailingCase, cause: NullCause | None) -> bool:
    """As with "Required if `mode` is ecs", where it is read only under a condition on another input."""
    if not case.example or not cause:
        return False
    owner = next((one for one in context.inputs.values() if cause.place in one.unit.items), None)
    if not owner or not says_required(tree.string_of(owner.unit.attribute("description")) or ""):
        return False
    return bool(terms.variables_in(case.example.risk.assumptions.since()) - {owner.name})


def _is_chosen_by_name(case: FailingCase, cause: NullCause | None) -> bool:
    """As the attribute `redirect` is, where it is read only if another one equals "redirect"."""
    if not case.example or not cause or not isinstance(cause.place, tree.Entry):
        return False
    assumptions, name = case.example.risk.assumptions, tree.string_of(cause.place.key) or ""
    tests = (test for test in tests_in(assumptions.since()) if test.question == "equals" and assumptions.holds(test))
    choices = (test.argument.value for test in tests if isinstance(test.argument, terms.Constant))
    return any(isinstance(choice, str) and names_the_same(choice, name) for choice in choices)


def _has_cause(cause: NullCause | None, value: Value) -> bool:
    own = value.null_cause
    return bool(cause and own and own.place is cause.place and own.passed_by is cause.passed_by)


def _is_declared(cause: NullCause) -> bool:
    return isinstance(cause.place, tree.Entry | tree.Attribute) and not cause.passed_by


def _message(case: FailingCase, cause: NullCause | None) -> str:
    problem, site = case.failure.problem, tree.unwrap(case.failure.site)
    subject = spelt(site)
    if isinstance(problem, Null) and problem.is_element:
        return f"{subject} {'holds' if case.circumstance else 'can hold'} a null, and {_harm(case.failure.use)}"
    if case.circumstance or not cause or not _is_declared(cause):
        return f"{subject} {'is' if case.circumstance else 'can be'} null, and {_harm(case.failure.use)}"
    if isinstance(cause.place, tree.Entry) and key_read_by(site) == tree.string_of(cause.place.key):
        subject = f"`{key_read_by(site)}`"
    return f"{subject} is null unless it is set, and {_harm(case.failure.use)}"


def _harm(use: Use) -> str:
    if use.role == "attribute":
        return f"`.{use.name}` is read from it"
    if use.role == "operand":
        return f"it is an operand of `{use.name}`"
    return _HARMS.get(use.role, f"`{use.name}` does not take null")


RULE = Rule(
    name="null-access",
    check=check,
    summary="A null default, an unset optional attribute or a written `null` that reaches what fails on null.",
    why="""\
Terraform fails at plan, but only for some inputs, so the module's author is seldom the first to see it. The finding
names such inputs, which tfls has evaluated, or the caller or the tfvars file that gives them. Conditions, `try`,
`count`, `for_each`, validations and preconditions all count as guards. `&&` and `||` do so only if every version that
`required_version` allows has short circuits. A null that a caller passes takes the place of the child's default.
It is only a hint where the null is a default that every caller or tfvars file in the workspace replaces, or an
optional attribute that every caller writes out, outside a library of modules. So is one that is needed only
while another input is null, or only for some values of another input if its description says that it is required.
So is an optional attribute that is read only where another one names it, as `type == "redirect"` does.""",
    before='output "ports" {\n  value = [for port in var.service.ports : port + 1000]\n}\n',
    after='output "ports" {\n  value = [for port in coalesce(var.service.ports, []) : port + 1000]\n}\n',
    beside={"variables.tf": 'variable "service" {\n  type = object({ ports = optional(list(number)) })\n}\n'},
    risk="A fix chooses what null means, so it needs `--unsafe-fixes`. Making the input required is left to you.",
    overlaps="type-error",
)
