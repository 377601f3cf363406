from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.expressions.constraints import Constraint
from tfls.inference.failures import Failure
from tfls.inference.flow.assumptions import NOTHING_ASSUMED
from tfls.inference.modules.units import Unit
from tfls.language import features
from tfls.language.scopes import is_dynamic
from tfls.rule_context.absences import FailingCase, block_read_by, cases, issue_for
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values import terms
from tfls.values.conditions import FALSE
from tfls.values.describing import excerpt
from tfls.values.problems import Empty, MissingKey, OutOfRange
from tfls.values.terms import parts_in, variables_in
from tfls.workspace.call_graph import Role


def check(context: RuleContext) -> Iterator[Issue]:
    def is_wanted(failure: Failure) -> bool:
        return isinstance(failure.problem, Empty | MissingKey | OutOfRange) and bool(block_read_by(context, failure))

    for case in cases(context, is_wanted, lambda case: block_read_by(context, case.failure)):
        block = block_read_by(context, case.failure)
        assert block and block.repetition
        is_a_demand = _is_chosen_by_an_input(context, case) or _demands_elements(context, case)
        issue = issue_for(case, _message(case, block), not is_a_demand, partial(_fixes, context, case, block))
        issue.help = f"read it only where its `{block.repetition.name}` gives it that instance"
        issue.related.append((block.repetition.value, "this decides which instances there are"))
        yield issue


def _message(case: FailingCase, block: Unit) -> str:
    problem, verb = case.failure.problem, "has" if case.circumstance else "can have"
    if isinstance(problem, MissingKey) and problem.owner.attributes:
        return f'`{block.address}` {verb} no instance "{excerpt(problem.name)}" when this is read'
    if isinstance(problem, OutOfRange):
        return f"`{block.address}` {verb} no instance {problem.index} when this is read"
    return f"`{block.address}` {verb} no instances when this is read"


def _is_chosen_by_an_input(context: RuleContext, case: FailingCase) -> bool:
    """To look a key up among the instances is how a module demands that an input has that key."""
    site, example = case.failure.site, case.example
    if not example or not isinstance(case.failure.problem, MissingKey) or not isinstance(site, tree.Index):
        return False
    if not isinstance(site.key, tree.Literal) and tree.dotted_name(site.key) != "each.key":
        return True
    inputs = context.inputs
    only_there = variables_in(example.risk.when) - variables_in(example.risk.assumptions.since())
    return any(inputs[name].value.depth for name in only_there & inputs.keys())


def _demands_elements(context: RuleContext, case: FailingCase) -> bool:
    """Whether a required list, such as one of zones, alone decides the instances. Nothing offers it empty."""
    if not case.example:
        return False
    risk = case.example.risk
    deciding = parts_in(risk.when) - parts_in(risk.assumptions.since())
    parts = [_required(context, part) for part in deciding if part.variable in context.inputs]
    return bool(parts) and all(part and part.value.kind in ("list", "set", "map") for part in parts)


def _required(context: RuleContext, part: terms.Given) -> Constraint | None:
    """A variable with no default or with a deployed root's own elements, or an attribute that cannot be left out."""
    if not isinstance(part.owner, terms.Given):
        given = context.inputs[part.variable]
        is_filled_in = given.default and given.default.length and context.role is Role.DEPLOYED
        return None if given.default and not is_filled_in else given.constraint
    owner = _required(context, part.owner)
    constraint = owner.parts.get(part.step) if owner else None
    return None if constraint and constraint.entry else constraint


def _fixes(context: RuleContext, case: FailingCase, block: Unit) -> Iterator[Fix]:
    site, count = case.failure.site, case.unit.attribute("count")
    around = context.ancestors(site)
    is_always_read = not any(isinstance(node, tree.Conditional | tree.Loop) or is_dynamic(node) for node in around)
    if (
        count
        and case.unit.kind in ("body", "call")
        and is_always_read
        and not isinstance(case.failure.problem, OutOfRange)
    ):
        exists = f"length({block.address}) > 0"
        match count.value:
            case tree.Conditional(condition=condition, otherwise=tree.Literal(value=0)):
                is_loose = isinstance(condition, tree.Binary) and condition.operator == "||"
                edits = (
                    rewriting.wrap(condition, "(", f") && {exists}")
                    if is_loose
                    else [rewriting.insert_after(condition, f" && {exists}")]
                )
            case whole:
                edits = rewriting.wrap(whole, f"{exists} ? (", ") : 0")
        title = f"Make this block only where `{block.address}` exists"
        yield Fix(title, edits, is_evident=_only_follows(context, case, block))
    if isinstance(site, tree.Index) and not case.others:
        yield _null_without_it(context, site, around, block, case.unit.kind in ("local", "output"))


def _only_follows(context: RuleContext, case: FailingCase, block: Unit) -> bool:
    """Whether the reader is there wherever the block is. If not, it has a switch of its own that is on."""
    generic = context.module_of(case.failure.site).generic
    read, reader = (terms.is_filled(generic.result(unit.instances_key).value.described) for unit in (block, case.unit))
    return bool(NOTHING_ASSUMED.assume(read).holds(reader))


def _null_without_it(
    context: RuleContext, site: tree.Index, around: list[tree.Node], block: Unit, is_evident: bool
) -> Fix:
    whole: tree.Node = site
    for node in around:
        if not isinstance(node, tree.GetAttr | tree.Index) or node.base is not whole:
            break
        whole = node
    instances = context.module_of(site).generic.result(block.instances_key).value
    is_single = instances.kind == "number" and terms.has_several(instances.described) is FALSE
    is_plain = isinstance(site.key, tree.Literal) and site.key.value == 0 and site.text.endswith("]")
    if is_single and is_plain and context.versions.all_have(features.ONE_FUNCTION):
        edits = [*rewriting.wrap(whole, "one(", ")"), rewriting.replace(site.key, "*")]
        return Fix("Give null where it does not exist, with `one`", edits, is_evident=is_evident)
    return Fix(
        "Give null where it does not exist, with `try`", rewriting.wrap(whole, "try(", ", null)"), is_evident=is_evident
    )


RULE = Rule(
    name="missing-instance",
    check=check,
    summary="An instance of a resource or a module that is read under a condition which does not imply that it exists.",
    why="""\
`resource[0]`, `resource["key"]` and `element(resource[*].id, 0)` fail once the `count` or `for_each` gives no such
instance, as when the module is switched off. Where an input supplies the key, the lookup is the module's way to
demand a valid one, and the finding is a hint. So it is where only an empty list leaves no instance, if that list is
required, or is a deployed root's and has elements by default.""",
    before='output "journal" {\n  value = terraform_data.journal[0].id\n}\n',
    after='output "journal" {\n  value = one(terraform_data.journal[*].id)\n}\n',
    beside={
        "journal.tf": """\
variable "create" {
  type    = bool
  default = true
}

resource "terraform_data" "journal" {
  count = var.create ? 1 : 0
}
"""
    },
    risk="""\
A fix gives null, or leaves a block out, where Terraform failed before. It needs `--unsafe-fixes`. A block with a switch
of its own is left out only if you choose that in an editor, since whoever turned it on would silently get nothing.""",
    overlaps="type-error",
)
