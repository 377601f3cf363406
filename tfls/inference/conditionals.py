"""`condition ? a : b`, whose two results Terraform converts to one type."""

from tfls.inference.context import Context, Outcome, mentions
from tfls.inference.operators import operand
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.unify import unify
from tfls.values import model as values
from tfls.values.convert import difference
from tfls.values.faults import FaultError, describe
from tfls.values.join import bounded, join_all
from tfls.values.marks import Cause, Operand
from tfls.values.model import DYNAMIC, Value

_KEEP_THEIR_SHAPE = (tree.Literal, tree.TupleOf, tree.ObjectOf, tree.Template, tree.Binary, tree.Unary)


def conditional(context: Context, node: tree.Conditional) -> Value:
    truth = operand(context, node.condition, types.BOOL, "the condition").truth
    branches = node.then, node.otherwise
    outcomes = [context.attempt(branch, guard=node.condition) for branch in branches]
    taken = [side for side in (0, 1) if truth is None or truth == (side == 0)]
    for side in taken:
        context.keep(outcomes[side], is_sure=truth is not None)
    working = [side for side in taken if not outcomes[side].fails]
    if not working:
        context.fails = True
        return DYNAMIC
    first, second = (outcome.value for outcome in outcomes)
    # Terraform converts nothing when the other branch failed to give a type.
    if (first.type is second.type and first.type.is_concrete) or any(map(_is_typeless_failure, outcomes)):
        return join_all(outcomes[side].value for side in working) or DYNAMIC
    if "null" in (first.kind, second.kind):
        typed = second if first.kind == "null" else first
        results = [typed if outcomes[side].value is typed else values.null_of(typed.type) for side in working]
        return join_all(results) or DYNAMIC
    skipping = [side for side in working if truth is None and may_fail_when_skipped(node, branches[1 - side])]
    results = _unified(context, node, outcomes, working, may_be_skipped=bool(skipping))
    return bounded(join_all([*results, *(outcomes[side].value for side in skipping if results)]) or DYNAMIC)


def may_fail_when_skipped(node: tree.Conditional, branch: tree.Node) -> bool:
    """Whether the condition is there to keep the branch from failing, as in `x == null ? [] : x.items`."""
    return not isinstance(tree.unwrap(branch), _KEEP_THEIR_SHAPE) and relies_on_condition(node, branch)


def relies_on_condition(node: tree.Conditional, branch: tree.Node) -> bool:
    tests_presence = any(word in node.condition.text for word in ("null", "can(", "try(", "contains("))
    for inner in tree.walk(branch):
        match inner:
            case tree.Index(base=base):
                inputs: tuple[tree.Node, ...] = (base,)
            case tree.GetAttr(base=tree.Variable(name="var" | "local" | "each" | "module" | "data" | "count")):
                continue
            case tree.GetAttr(base=base) | tree.Splat(base=base) | tree.For(collection=base) if tests_presence:
                inputs = (base,)
            case tree.Call(name=name, arguments=inputs) if name != "try" and (
                tests_presence or '""' in node.condition.text
            ):
                pass
            case _:
                continue
        if any(not isinstance(part, tree.Literal) and mentions(node.condition, part) for part in inputs):
            return True
    return False


def _is_typeless_failure(outcome: Outcome) -> bool:
    return outcome.fails and outcome.value.kind == "dynamic"


def _unified(
    context: Context, node: tree.Conditional, outcomes: list[Outcome], working: list[int], may_be_skipped: bool
) -> list[Value]:
    first, second = (outcome.value for outcome in outcomes)
    common = unify([first.type, second.type], context.before_0_15)
    if common is None:
        message = f"the two results need one type, but {difference(first.type, second.type)}"
        context.fail("conditional", node, message, first, second, guarded=may_be_skipped)
        return []
    context.may_fail |= not common.is_concrete
    cause = Cause("conditional", node, (Operand(node.then, first.type), Operand(node.otherwise, second.type)))
    results = []
    for side in working:
        value = outcomes[side].value
        try:
            results.append(context.convert(value, common, cause, implicit=True, operand=side))
        except FaultError as fault:
            wanted = describe(values.unknown(common))
            message = f"when the condition is {'false' if side else 'true'}, the result must become {wanted}, but "
            others_may_work = len(working) == 2 and (side == 0 or bool(results))
            guarded = others_may_work or fault.unless_empty
            context.fail("conditional", node, message + fault.message, first, second, guarded=guarded)
    return results
