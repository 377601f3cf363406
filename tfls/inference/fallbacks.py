"""`try` and `can`, and the null that slips past a fallback."""

from tfls.inference.context import Context, Outcome
from tfls.inference.expressions.traversals import narrowed
from tfls.inference.facts import DeadRead, Fact, Failure, Reached
from tfls.syntax import tree
from tfls.values import model as values
from tfls.values.constants import is_blank
from tfls.values.join import bounded, join_all
from tfls.values.marks import Bypassed
from tfls.values.model import ALWAYS, LIKELY, Value


def try_(context: Context, node: tree.Call) -> Value:
    outcomes = [context.attempt(argument) for argument in node.arguments]
    results = []
    for position, (argument, outcome) in enumerate(zip(node.arguments, outcomes, strict=True)):
        context.facts += _caught(outcome, node.arguments[position + 1] if position + 1 < len(outcomes) else None)
        if outcome.fails:
            continue
        value = outcome.value
        if position + 1 < len(outcomes) and not outcomes[position + 1].fails:
            value = past_fallback(
                context, node, argument, value, node.arguments[position + 1], outcomes[position + 1].value
            )
        results.append(value)
        if not outcome.may_fail:
            break
    else:
        context.may_fail = True
    if not (result := join_all(results)):
        return context.fail("type", node, "every argument of this `try` fails", of_blank=_any_of_blank(outcomes))
    return narrowed(context, node, bounded(result))


def can(context: Context, node: tree.Call) -> Value:
    outcome = context.attempt(node.arguments[0])
    context.facts += _caught(outcome, None)
    note_presence_test(context, node, node.arguments[0], outcome.value)
    return values.boolean(False if outcome.fails else None if outcome.may_fail else True)


def note_presence_test(context: Context, test: tree.Call, read: tree.Node, value: Value) -> None:
    """An optional attribute is there even when it is unset, so asking whether it is there says nothing of it."""
    is_attribute = isinstance(read, tree.GetAttr) or test.function == "contains"
    if is_attribute and value.null == LIKELY and isinstance(value.declared, tree.Entry):
        context.facts.append(Reached(Bypassed(test, read, test, value.declared, False), "comparison", test))


def past_fallback(
    context: Context, call: tree.Call, read: tree.Node, value: Value, fallback: tree.Node, default: Value
) -> Value:
    """Marks a value that is null when unset, which `try` and `lookup` hand on in place of their fallback."""
    if value.marks and default.kind != "null":
        context.use(value, "fallback", fallback)
    if value.null != LIKELY or not value.declared or default.null == ALWAYS or context.is_tested(read):
        return value
    return value.marked(Bypassed(call, read, fallback, value.declared, is_blank(default)))


def _caught(outcome: Outcome, fallback: tree.Node | None) -> list[Fact]:
    """The facts that still hold once errors are caught."""
    facts: list[Fact] = []
    for fact in outcome.facts:
        if not isinstance(fact, Failure):
            facts += [] if isinstance(fact, Reached) and fact.sink == "required" else [fact]
        elif fact.kind == "reference":
            facts.append(fact)
        elif (
            fact.kind == "attribute"
            and (owner := fact.values[0]).kind == "object"
            and (owner.declared or owner.written)
        ):
            name = fact.node.name if isinstance(fact.node, tree.GetAttr) else None
            name = tree.string_of(fact.node.key) if isinstance(fact.node, tree.Index) else name
            facts += [DeadRead(fact.node, name, owner, fallback)] if name else []
    return facts


def _any_of_blank(outcomes: list[Outcome]) -> bool:
    return any(isinstance(fact, Failure) and fact.of_blank for outcome in outcomes for fact in outcome.facts)
