"""`condition ? a : b`, whose two results Terraform converts to one type."""

from tfls.inference.context import Context, Outcome, mentions
from tfls.inference.expressions.operators import operand
from tfls.inference.facts import Failure
from tfls.inference.functions.table import FUNCTIONS
from tfls.language.addresses import referenced
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.unify import unify
from tfls.values import model as values
from tfls.values.constants import may_be_untyped
from tfls.values.convert import difference
from tfls.values.faults import FaultError, describe
from tfls.values.join import bounded, join_all
from tfls.values.marks import Cause, Operand
from tfls.values.model import DYNAMIC, LIKELY, Value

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
        null = DYNAMIC if typed.kind == "dynamic" else values.null_of(typed.type)
        return join_all(typed if outcomes[side].value is typed else null for side in working) or DYNAMIC
    alone = [side for side in working if _reads_an_instance(context, branches[1 - side])]
    results = _unified(context, node, outcomes, working, alone)
    is_refused = len(results) < len(working) and alone != working
    if is_refused and any(side.may_fail or may_be_untyped(side.value) for side in outcomes):
        return DYNAMIC
    unconverted = [
        outcomes[side].value
        for side in working
        if (side in alone and (outcomes[side].value.length != 0 or not results))
        or _may_fail_unseen(context, node, branches[1 - side], outcomes[1 - side], outcomes[side].value)
    ]
    return bounded(join_all([*results, *unconverted]) or DYNAMIC)


def _reads_an_instance(context: Context, branch: tree.Node) -> bool:
    """As in `create ? aws_vpc.own[0] : data.aws_vpc.given[0]`, where the branch not taken has nothing to read."""
    indexed = (referenced(node.base) for node in tree.walk(branch) if isinstance(node, tree.Index))
    blocks = (found for found in indexed if found and not found[0].startswith(("var.", "local.")))
    return any(value.rest for address, _ in blocks if (value := (context.names or {}).get(address)))


def _may_fail_unseen(
    context: Context, node: tree.Conditional, branch: tree.Node, outcome: Outcome, result: Value
) -> bool:
    """Whether to allow for a branch failing while the other is taken, whose `result` then stays as it is.

    Any input might be null, so that alone is no reason. A `[]` or `{}` hardly differs from an empty list or map, so
    it counts only where the condition is there to guard the branch.
    """
    if not outcome.may_fail or isinstance(tree.unwrap(branch), tree.Binary | tree.Unary):
        return False
    if result.length == 0 and result.kind in ("tuple", "object"):
        return not isinstance(tree.unwrap(branch), _KEEP_THEIR_SHAPE) and relies_on_condition(node, branch)
    return (
        any(isinstance(fact, Failure) for fact in outcome.facts)
        or any(_is_risky(context, inner) for inner in tree.walk(branch))
        or relies_on_condition(node, branch)
    )


def _is_risky(context: Context, node: tree.Node) -> bool:
    match node:
        case tree.Call(function=name, expands=expands):
            return expands or name not in FUNCTIONS or FUNCTIONS[name].is_partial
        case tree.Variable() | tree.GetAttr():
            value = _value_named(context, node)
            is_doubtful = value is None or value.null >= LIKELY or not value.type.is_concrete
            return is_doubtful and (value is not None or isinstance(node, tree.GetAttr))
    return isinstance(node, tree.Index)


def _value_named(context: Context, node: tree.Node) -> Value | None:
    """The value of a name and the attributes after it, where each is sure to be there."""
    if isinstance(node, tree.Variable):
        return context.scope.get(node.name)
    if not isinstance(node, tree.GetAttr):
        return None
    if base := _value_named(context, node.base):
        return None if node.name in base.optional else base.attributes.get(node.name)
    return context.names.get(node.text) if context.names else None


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
    context: Context, node: tree.Conditional, outcomes: list[Outcome], working: list[int], alone: list[int]
) -> list[Value]:
    """A side is `alone` if the other most likely has no value when it is taken, so nothing is reported of it."""
    first, second = (outcome.value for outcome in outcomes)

    def refuse(message: str, is_guarded: bool = False) -> None:
        # The type of a branch that fails is a guess, and no ground for a second finding.
        # Nor is there one where each may exist only when it is taken, as in `c ? own[0] : given[0]`.
        sides = zip((node.then, node.otherwise), outcomes, (second, first), strict=True)
        may_never_meet = alone == working or all(_may_fail_unseen(context, node, *side) for side in sides)
        if not may_never_meet and not any(outcome.fails for outcome in outcomes):
            is_guarded |= any(outcomes[1 - side].may_fail for side in working)
            is_guarded |= may_be_untyped(first) or may_be_untyped(second)
            context.fail("conditional", node, message, first, second, guarded=is_guarded)
        context.may_fail = True

    common = unify([first.type, second.type], context.before_0_15)
    if common is None:
        refuse(f"the two results need one type, but {difference(first.type, second.type)}")
        return []
    context.may_fail |= common.has_any or not common.is_concrete
    cause = Cause("conditional", node, (Operand(node.then, first.type), Operand(node.otherwise, second.type)))
    results = []
    for side in working:
        value = outcomes[side].value
        try:
            results.append(
                context.convert(value, common, None if side in alone else cause, implicit=True, operand=side)
            )
        except FaultError as fault:
            wanted = describe(values.unknown(common))
            message = f"when the condition is {'false' if side else 'true'}, the result must become {wanted}, but "
            others_may_work = len(working) == 2 and (side == 0 or bool(results))
            refuse(message + fault.message, others_may_work or fault.unless_empty)
    return results
