"""`for` expressions. A known collection is walked element by element; any other is inferred once, for any element."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tfls import limits
from tfls.inference.context import Context, Outcome
from tfls.inference.expressions.operators import operand
from tfls.inference.facts import DeadRead, Fact, Failure, Mismatched
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.faults import FaultError, describe, excerpt, for_each_member
from tfls.values.join import bounded, element_of, join, join_all, keyed
from tfls.values.marks import Reordered, SetKey
from tfls.values.model import DYNAMIC, Value


class Round(NamedTuple):
    """One element. It `is_sure` if it is there exactly once, and `repeats` if it stands for any number."""

    key: Value
    value: Value
    is_sure: bool = True
    repeats: bool = False


class _Produced(NamedTuple):
    key: Value
    value: Value
    is_sure: bool
    repeats: bool


def for_expression(context: Context, node: tree.For) -> Value:
    collection = context.infer(node.collection)
    try:
        context.require(collection, node.collection, "the collection of this `for`")
        if collection.kind == "union" and all(member.kind not in types.PRIMITIVE for member in collection.items):
            return bounded(_run(context, node, collection))
        return bounded(for_each_member(context, collection, lambda member: _run(context, node, member)))
    except FaultError as fault:
        return context.fail("type", node.collection, fault, collection)


def rounds_of(context: Context, collection: Value, loop: tree.Node | None = None) -> list[Round]:
    """Raises `FaultError` for a value that is no collection."""
    if collection.kind in types.PRIMITIVE:
        raise FaultError(f"{describe(collection)} is not a collection to go through")
    if collection.kind == "dynamic":
        context.may_fail = True
        return [Round(DYNAMIC, DYNAMIC, False, True)]
    if collection.kind == "union":
        filled = [member for member in collection.items if member.kind not in types.PRIMITIVE and member.length != 0]
        rounds = [round_ for member in filled for round_ in rounds_of(context, member, loop)]
        return [round_._replace(is_sure=False) for round_ in rounds] if len(filled) == 1 else summary(rounds)
    if collection.kind == "set":
        marks = [SetKey(loop)] if loop and collection.type.element is types.STRING else []
        rounds = [
            Round(item.marked(*marks), item, not collection.rest, bool(collection.rest)) for item in collection.parts
        ]
    else:
        rounds = [Round(values.number(position), item) for position, item in enumerate(collection.items)]
        for name, part in sorted(collection.attributes.items()):
            rounds.append(Round(values.string(name), part, name not in collection.optional))
        if collection.rest:
            key = values.STRING if collection.kind in types.KEYED else values.NUMBER
            rounds.append(Round(key, collection.rest, False, True))
    return summary(rounds) if context.steps > limits.UNROLLED_STEPS and len(rounds) > 1 else rounds


def summary(rounds: list[Round]) -> list[Round]:
    key, value = join_all(round_.key for round_ in rounds), join_all(round_.value for round_ in rounds)
    return [Round(key, value, False, True)] if key and value else []


def iterate(context: Context, node: tree.Loop, collection: Value, body: Callable[[Round], bool]) -> None:
    """Calls `body` with the loop's names bound to each element. It returns False for an element that it skips."""
    if node.key_name and collection.kind in ("list", "tuple"):
        context.use(collection, "order", node)
    outer = context.scope
    pending = rounds_of(context, collection, node)[::-1]
    outcomes: list[tuple[Outcome, bool, bool]] = []

    def run(round_: Round) -> tuple[Outcome, bool, bool]:
        context.scope = {**outer, node.value_name.name: round_.value}
        context.show(node.value_name, round_.value)
        if node.key_name:
            context.scope[node.key_name.name] = round_.key
            context.show(node.key_name, round_.key)
        outcome = context.aside(lambda: values.boolean(body(round_)), guard=node.collection)
        return outcome, round_.is_sure, bool(outcome.value.truth)

    while pending:
        outcomes.append(run(pending.pop()))
        if context.steps > limits.UNROLLED_STEPS and len(pending) > 1:
            pending = summary(pending)
    context.scope = outer
    _drop_what_only_some_rounds_show([outcome for outcome, _, ran in outcomes if ran], node)
    if isinstance(node, tree.For) and node.condition:
        _drop_what_only_some_rounds_show([outcome for outcome, _, _ in outcomes], node.condition)
    for outcome, is_sure, _ in outcomes:
        context.keep(outcome, is_sure)


def _drop_what_only_some_rounds_show(outcomes: list[Outcome], within: tree.Node) -> None:
    """A comparison or a branch that suits some elements of a mixed collection is there for those."""

    def doubted(facts: Iterable[Fact]) -> set[tree.Node]:
        nodes = (fact.node for fact in facts if isinstance(fact, Mismatched | DeadRead | Failure) and _is_doubt(fact))
        return {node for node in nodes if node.anchor is not within.anchor or within.low <= node.low < within.high}

    if len(outcomes) > 1 and any(outcome.facts for outcome in outcomes):
        everywhere = set.intersection(*(doubted(outcome.facts) for outcome in outcomes))
        for outcome in outcomes:
            outcome.facts = [fact for fact in outcome.facts if doubted([fact]) <= everywhere]


def _is_doubt(fact: Fact) -> bool:
    return not isinstance(fact, Failure) or fact.guarded


def _run(context: Context, node: tree.For, collection: Value) -> Value:
    produced: list[_Produced] = []

    def results() -> Value:
        key = operand(context, node.key, types.STRING, "this key") if node.key else values.STRING
        return values.tuple_of([key, context.infer(node.value)])

    def body(round_: Round) -> bool:
        passes = operand(context, node.condition, types.BOOL, "the condition").truth if node.condition else True
        if passes is False and context.trace is None:
            return False
        outcome = context.aside(results, guard=node.condition)
        if passes is not False:
            key, value = context.keep(outcome, is_sure=bool(passes)).items
            produced.append(_Produced(key, value, round_.is_sure and bool(passes), round_.repeats))
        return passes is not False

    iterate(context, node, collection, body)
    if node.key:
        return _grouped(produced) if node.groups else _as_object(context, node.key, produced)
    order = [mark for mark in collection.marks if isinstance(mark, Reordered)]
    return _as_tuple(produced).marked(*order)


def _as_tuple(produced: list[_Produced]) -> Value:
    items = values.tuple_of([entry.value for entry in produced])
    return items if all(entry.is_sure for entry in produced) else values.sequence_of(element_of(items))


def _as_object(context: Context, key: tree.Node, produced: list[_Produced]) -> Value:
    attributes: dict[str, Value] = {}
    sure = set()
    unnamed = []
    for entry in produced:
        name = entry.key.string
        if name is None:
            unnamed.append(entry.value)
            continue
        if entry.is_sure and name in sure:
            context.fail("type", key, f"two elements give the key `{excerpt(name)}`; add `...` to group them")
            return values.object_of({}, rest=DYNAMIC)
        attributes[name] = join(attributes[name], entry.value) if name in attributes else entry.value
        if entry.is_sure:
            sure.add(name)
    context.may_fail |= len(sure) < len(produced)
    return keyed(attributes, attributes.keys() - sure, join_all(unnamed), {})


def _grouped(produced: list[_Produced]) -> Value:
    groups: dict[str | None, list[_Produced]] = {}
    for entry in produced:
        groups.setdefault(entry.key.string, []).append(entry)
    unnamed = [entry._replace(is_sure=False) for entry in groups.pop(None, [])]
    rest = _as_tuple(unnamed) if unnamed else None
    extra = [_Produced(values.STRING, rest.parts[0], False, True)] if rest else []
    attributes = {str(name): _as_tuple(group + extra) for name, group in groups.items()}
    optional = [str(name) for name, group in groups.items() if not any(entry.is_sure for entry in group)]
    return keyed(attributes, optional, rest, {})
