"""`for` expressions. A known collection is walked element by element; any other is inferred once, for any element."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tfls import limits
from tfls.inference.context import Context, Outcome
from tfls.inference.facts import DeadRead, Fact, Mismatched
from tfls.inference.failures import COLLECTION, CONDITION, KEY, Failure, Reach, Risk
from tfls.inference.flow import access
from tfls.inference.operations.reading import condition_of, operand
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import FALSE, TRUE, UNDECIDED, WHICHEVER, Condition, Term, all_of, any_of
from tfls.values.faults import FaultError
from tfls.values.join import bounded, element_of, join, join_all, keyed
from tfls.values.marks import Reordered, SetKey
from tfls.values.model import DYNAMIC, NEVER, Value
from tfls.values.precision import counted
from tfls.values.problems import UNCERTAIN_TYPE, UNCERTAIN_VALUE, DuplicateKey, WrongKind
from tfls.values.secrets import is_withheld, taken_from


class Round(NamedTuple):
    """One element, which is there `when` a condition holds. It `repeats` if it stands for any number."""

    key: Value
    value: Value
    when: Condition = TRUE
    repeats: bool = False

    @property
    def is_sure(self) -> bool:
        """Whether it is there exactly once."""
        return self.when is TRUE and not self.repeats


def for_expression(context: Context, node: tree.For) -> Value:
    collection = context.infer(node.collection)
    try:
        context.require(collection, node.collection, COLLECTION)
        if collection.kind == "union" and all(member.kind not in types.PRIMITIVE for member in collection.items):
            return bounded(_run(context, node, collection))
        return bounded(context.for_each_member(collection, lambda member: _run(context, node, member)))
    except FaultError as fault:
        return context.fail(node.collection, fault, COLLECTION, collection)


def rounds_of(context: Context, collection: Value, loop: tree.Node | None = None) -> list[Round]:
    """Raises `FaultError` for a value that is no collection."""
    if collection.kind in types.PRIMITIVE:
        raise FaultError(WrongKind(collection, ("list", "set", "tuple", "map", "object")))
    is_filled = _not_sure(terms.is_filled(collection.described))
    if collection.kind == "dynamic":
        context.may_fail(UNCERTAIN_TYPE)
        return [Round(DYNAMIC.with_null(NEVER), DYNAMIC.unknowable_as(collection.unknowable), is_filled, True)]
    if collection.kind == "union":
        filled = [member for member in collection.items if member.kind not in types.PRIMITIVE and member.length != 0]
        rounds = [round_ for member in filled for round_ in rounds_of(context, member, loop)]
        if len(filled) > 1:
            return summary(rounds, is_filled)
        return [round_._replace(when=all_of(is_filled, round_.when)) for round_ in rounds]
    rounds = _set_rounds(collection, loop, is_filled) if collection.kind == "set" else _rounds(collection, is_filled)
    if collection.taints:
        rounds = [
            one._replace(key=taken_from(collection, one.key), value=taken_from(collection, one.value)) for one in rounds
        ]
    if loop and context.steps > limits.STEPS and len(rounds) > 1:
        context.cut_short(loop, "work")
        return summary(rounds, is_filled)
    return rounds


def summary(rounds: list[Round], when: Condition = UNDECIDED) -> list[Round]:
    key, value = join_all(round_.key for round_ in rounds), join_all(round_.value for round_ in rounds)
    return [Round(key, value, when, True)] if key and value else []


def any_position(collection: Term) -> Value:
    """An index of a list, or `count.index`."""
    return values.NUMBER.with_term(terms.filled(all_of(terms.has_several(collection), UNDECIDED)))


def iterate(context: Context, node: tree.Loop, collection: Value, body: Callable[[Round], bool]) -> None:
    """Calls `body` with the loop's names bound to each element. It returns False for an element that it skips."""
    if node.key_name and collection.kind in ("list", "tuple"):
        context.use(collection, "order", node)
    outer = context.scope
    pending = rounds_of(context, collection, node)[::-1]
    outcomes: list[tuple[Outcome, bool, bool]] = []

    def run(round_: Round) -> tuple[Outcome, bool, bool]:
        context.scope = dict(outer)
        for name, value in zip(reversed(node.names), (round_.value, round_.key), strict=False):
            context.scope[name.name] = access.bound_by(name, value, round_.repeats)
            context.show(name, value)
        outcome = context.isolated(lambda: values.boolean(body(round_)), round_.when)
        return outcome, round_.is_sure, bool(outcome.value.truth)

    while pending:
        outcomes.append(run(pending.pop()))
        if context.steps > limits.STEPS and len(pending) > 1:
            context.cut_short(node, "work")
            pending = summary(pending)
    context.scope = outer
    drop_what_only_some_rounds_show([outcome for outcome, _, ran in outcomes if ran], node)
    if isinstance(node, tree.For) and node.condition:
        drop_what_only_some_rounds_show([outcome for outcome, _, _ in outcomes], node.condition)
    for outcome, is_sure, _ in outcomes:
        context.keep(outcome, is_sure)


def drop_what_only_some_rounds_show(outcomes: list[Outcome], within: tree.Node) -> None:
    """A comparison or a branch that suits some elements of a mixed collection is there for those."""

    def doubted(facts: Iterable[Fact]) -> set[tree.Node]:
        nodes = (fact.node for fact in facts if isinstance(fact, Mismatched | DeadRead | Failure) and _is_doubt(fact))
        return {node for node in nodes if node.anchor is not within.anchor or within.low <= node.low < within.high}

    if len(outcomes) > 1 and any(outcome.facts for outcome in outcomes):
        everywhere = set.intersection(*(doubted(outcome.facts) for outcome in outcomes))
        for outcome in outcomes:
            outcome.facts = [fact for fact in outcome.facts if doubted([fact]) <= everywhere]


def _is_doubt(fact: Fact) -> bool:
    return not isinstance(fact, Failure) or fact.reach is not Reach.ALWAYS


def _not_sure(condition: Condition) -> Condition:
    return UNDECIDED if condition is TRUE else condition


def _set_rounds(collection: Value, loop: tree.Node | None, is_filled: Condition) -> list[Round]:
    marks = [SetKey(loop)] if loop and collection.type.element is types.STRING else []
    when, repeats = (is_filled, True) if collection.rest else (TRUE, False)
    return [Round(item.marked(*marks), item, when, repeats) for item in collection.parts]


def _rounds(collection: Value, is_filled: Condition) -> list[Round]:
    rounds = [Round(values.number(counted(position)), item) for position, item in enumerate(collection.items)]
    for name, part in sorted(collection.attributes.items()):
        is_there = TRUE
        if name in collection.optional:
            is_there = _not_sure(terms.test("has", collection.described, terms.constant(name)))
        rounds.append(Round(values.string(name), part, is_there))
    if collection.rest:
        key = values.STRING if collection.kind in types.KEYED else any_position(collection.described)
        rounds.append(Round(key, collection.rest, is_filled, True))
    return rounds


def _run(context: Context, node: tree.For, collection: Value) -> Value:
    produced: list[Round] = []

    def results() -> Value:
        key = operand(context, node.key, types.STRING, KEY) if node.key else values.STRING
        return values.tuple_of([key, access.as_taken(context.infer(node.value), context.assumptions)])

    def body(round_: Round) -> bool:
        condition = operand(context, node.condition, types.BOOL, CONDITION) if node.condition else values.TRUE
        passes = condition.truth
        if passes is False and context.trace is None:
            return False
        outcome = context.isolated(results, condition_of(condition))
        if passes is not False:
            key, value = context.keep(outcome, is_sure=bool(passes)).items
            when = round_.when if passes else all_of(round_.when, _not_sure(condition_of(condition)))
            produced.append(Round(key, value, when, round_.repeats))
        return passes is not False

    if node.condition and collection.length == 0 and not _reads_its_names(node, node.condition):
        # Terraform tries the filter once before the first element.
        operand(context, node.condition, types.BOOL, CONDITION)
    iterate(context, node, collection, body)
    if node.key:
        result = _grouped(produced) if node.groups else _as_object(context, node, node.key, collection, produced)
    else:
        result = _as_tuple(produced).marked(*(mark for mark in collection.marks if isinstance(mark, Reordered)))
    return result if result.length is not None else result.with_term(_amount(node, collection, produced))


def _reads_its_names(node: tree.For, part: tree.Node) -> bool:
    names = [word.name for word in node.names]
    return any(isinstance(inner, tree.Variable) and inner.name in names for inner in tree.walk(part))


def _amount(node: tree.For, collection: Value, produced: list[Round]) -> Term:
    if not node.condition and not node.key:
        return terms.filled(terms.is_filled(collection.described), terms.has_several(collection.described))
    is_filled = any_of(*(entry.when for entry in produced))
    return terms.filled(
        is_filled, FALSE if node.groups else all_of(is_filled, terms.has_several(collection.described), WHICHEVER)
    )


def _as_tuple(produced: list[Round]) -> Value:
    items = values.tuple_of([entry.value for entry in produced])
    return items if all(entry.is_sure for entry in produced) else values.sequence_of(element_of(items))


def _as_object(context: Context, node: tree.For, key: tree.Node, collection: Value, produced: list[Round]) -> Value:
    attributes: dict[str, Value] = {}
    sure = set()
    unnamed = []
    repeated: str | None = None
    for entry in produced:
        name = entry.key.string
        if entry.repeats and (name is not None or _may_ignore_elements(node, key, collection)):
            is_repeated = all_of(entry.when, terms.has_several(collection.described))
            context.risks.append(Risk(DuplicateKey(name or ""), is_repeated, context.assumptions, key, collection))
        if name is None:
            unnamed.append(entry.value)
            continue
        if entry.is_sure and name in sure:
            repeated = name if repeated is None else repeated
            continue
        attributes[name] = join(attributes[name], entry.value) if name in attributes else entry.value
        if entry.is_sure:
            sure.add(name)
    if repeated is not None:
        # The first of each key stays, and gives its type to a conditional around.
        context.fail(key, DuplicateKey(repeated), is_withheld=any(is_withheld(entry.key) for entry in produced))
    elif len(sure) < len(produced):
        context.may_fail(UNCERTAIN_VALUE)
    return keyed(attributes, attributes.keys() - sure, join_all(unnamed), {})


def _may_ignore_elements(node: tree.For, key: tree.Node, collection: Value) -> bool:
    """Whether a key reads none of the loop's names, or only part of an element that the module has put together."""
    read = {inner.name for inner in tree.walk(key) if isinstance(inner, tree.Variable)}
    if node.key_name and node.key_name.name in read:
        return False
    return node.value_name.name not in read or (collection.kind == "sequence" and collection.depth > 1)


def _grouped(produced: list[Round]) -> Value:
    groups: dict[str | None, list[Round]] = {}
    for entry in produced:
        groups.setdefault(entry.key.string, []).append(entry)
    unnamed = [entry._replace(when=UNDECIDED) for entry in groups.pop(None, [])]
    rest = _as_tuple(unnamed) if unnamed else None
    extra = [Round(values.STRING, rest.parts[0], UNDECIDED, True)] if rest else []
    attributes = {str(name): _as_tuple(group + extra) for name, group in groups.items()}
    optional = [str(name) for name, group in groups.items() if not any(entry.is_sure for entry in group)]
    return keyed(attributes, optional, rest, {})
