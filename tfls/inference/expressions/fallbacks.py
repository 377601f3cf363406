"""`try` and `can`."""

from tfls.inference.context import Context, Outcome
from tfls.inference.facts import DeadRead, EncodedNull, Fact, Reached, Withheld
from tfls.inference.failures import Failure, Risk, Use
from tfls.inference.operations.presence import note_default, note_presence_test, past_fallback
from tfls.inference.operations.reading import as_read, bool_that
from tfls.syntax import tree
from tfls.values import model as values
from tfls.values.conditions import TRUE, Condition, all_of, not_
from tfls.values.join import bounded, first_of
from tfls.values.model import Value
from tfls.values.problems import AllBlank, MissingKey, Null, Refused, Unparsable, WrongKind
from tfls.values.secrets import is_withheld


def try_(context: Context, node: tree.Call) -> Value:
    outcomes: list[Outcome] = []
    all_failed = TRUE
    for argument in node.arguments:
        outcomes.append(context.attempt(argument, all_failed))
        all_failed = all_of(all_failed, outcomes[-1].fails_when)
    results: list[tuple[Condition, Value]] = []
    for position, outcome in enumerate(outcomes):
        context.facts += _caught(outcome, next(iter(node.arguments[position + 1 :]), None))
        if not outcome.fails:
            results.append((not_(outcome.fails_when), _result(context, node, outcomes, position)))
        if not outcome.risks:
            break
    else:
        context.fail_when(all_failed, node, AllBlank(), Use("call", "try"), outcomes[-1].value)
    if not (result := first_of(results)):
        is_blank = any(isinstance(fact, Failure) and fact.is_blank for outcome in outcomes for fact in outcome.facts)
        return context.fail(node, Refused("every argument of this `try` fails", is_blank))
    return as_read(context, node, bounded(result))


def can(context: Context, node: tree.Call) -> Value:
    outcome = context.attempt(node.arguments[0])
    context.facts += _caught(outcome, None)
    note_presence_test(context, node, node.arguments[0], outcome.value)
    if outcome.fails or not outcome.risks:
        return values.boolean(not outcome.fails)
    return bool_that(not_(outcome.fails_when))


def _result(context: Context, node: tree.Call, outcomes: list[Outcome], position: int) -> Value:
    value = outcomes[position].value
    if position + 1 < len(node.arguments) and all(map(_is_of_a_null_that_is_passed, outcomes[position].risks)):
        note_default(context, node, node.arguments[position], value, node.arguments[position + 1])
    if position + 1 == len(outcomes) or outcomes[position + 1].fails:
        return value
    read, fallback = node.arguments[position : position + 2]
    match read:
        case tree.Call(function="jsonencode" | "yamlencode", arguments=[tree.GetAttr() as encoded]):
            given = context.attempt(encoded).value
            if given.may_be_unset and given.null_cause and given.declared:
                context.facts.append(EncodedNull(read, fallback, given.null_cause.place))
    return past_fallback(context, node, read, value, fallback, outcomes[position + 1].value)


def _is_of_a_null_that_is_passed(risk: Risk) -> bool:
    """Any input can be given as null. That is no case which a module provides for, unlike one that is left unset."""
    return isinstance(risk.problem, Null) and risk.value is not None and not risk.value.may_be_unset


def _caught(outcome: Outcome, fallback: tree.Node | None) -> list[Fact]:
    """The facts that still hold once errors are caught."""
    facts: list[Fact] = []
    for fact in outcome.facts:
        if not isinstance(fact, Failure):
            facts += [] if isinstance(fact, Reached) and fact.sink == "required" else [fact]
        elif fact.kind == "reference":
            facts.append(fact)
        elif isinstance(fact.node, tree.GetAttr | tree.Index) and not fact.assumptions.is_contradictory:
            reads = _dead_reads(fact, fallback)
            facts += [*reads, *(Withheld(read.node) for read in reads if is_withheld(read.owner))]
    return facts


def _dead_reads(failure: Failure, fallback: tree.Node | None) -> list[DeadRead]:
    """Another version of a provider may have what a bundled schema lacks."""
    match failure.problem:
        case MissingKey(owner=owner, name=name) if owner.kind == "object" and name and _names_a_key(failure.node):
            return [] if owner.is_from_bundled_schema else [DeadRead(failure.node, name, owner, fallback)]
        case WrongKind() | Unparsable() if failure.use.role in ("attribute", "indexed"):
            owner = failure.values[0]
            return [] if owner.is_from_bundled_schema else [DeadRead(failure.node, "", owner, fallback)]
    return []


def _names_a_key(read: tree.Node) -> bool:
    return isinstance(read, tree.GetAttr) or (isinstance(read, tree.Index) and bool(tree.string_of(read.key)))
