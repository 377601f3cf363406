"""`condition ? a : b`, whose two results Terraform converts to one type."""

from typing import NamedTuple

from tfls.cache import recent
from tfls.inference.context import Context, Outcome
from tfls.inference.facts import Guarded
from tfls.inference.failures import CONDITION, Reach, Risk, Use
from tfls.inference.flow.access import as_taken
from tfls.inference.operations.reading import condition_of, count_walks, operand
from tfls.language import features
from tfls.language.addresses import referenced
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.types.printing import brief_type
from tfls.types.unify import unify
from tfls.values import model as values
from tfls.values.bare_nulls import unified_if_empty, unified_with_bare_nulls
from tfls.values.conditions import TRUE, UNDECIDED, Condition, Term, not_, tests_in
from tfls.values.constants import may_be_untyped
from tfls.values.faults import FaultError
from tfls.values.join import bounded, first_of, join_all, may_lack_type, plain_type, with_bare_null
from tfls.values.marks import Cause, Operand
from tfls.values.model import DYNAMIC, Value
from tfls.values.problems import UNCERTAIN_TYPE, NoCommonType, Null, Problem
from tfls.values.secrets import public
from tfls.values.terms import Constant, Named

_KEEP_THEIR_SHAPE = (tree.Literal, tree.TupleOf, tree.ObjectOf, tree.Template, tree.Binary, tree.Unary)


class _Branch(NamedTuple):
    position: int
    node: tree.Node
    condition: Condition
    outcome: Outcome

    @property
    def value(self) -> Value:
        return self.outcome.value


def conditional(context: Context, node: tree.Conditional) -> Value:
    condition = operand(context, node.condition, types.BOOL, CONDITION)
    truth, holds = condition.truth, condition_of(condition)
    branches = [
        _Branch(0, node.then, holds, context.attempt(node.then, holds)),
        _Branch(1, node.otherwise, does_not := not_(holds), context.attempt(node.otherwise, does_not)),
    ]
    if context.trace is not None:
        context.facts += [Guarded(branch.node) for branch in branches if _is_unsafe_out_of_turn(branch)]
    for branch in branches:
        if branch.value.taints and context.versions.has(features.SECRETS_OF_BOTH_BRANCHES):
            context.spread_secrets(node.condition, branch.outcome, branch.value)
    taken = branches if truth is None else [branches[0 if truth else 1]]
    for branch in taken:
        context.keep(branch.outcome, is_sure=truth is not None)
    working = [branch for branch in taken if not branch.outcome.fails]
    if not working:
        context.fails = True
        return _type_of_a_failure(context, branches)
    results = _Unification(context, node, branches, working).results()
    chosen = [
        (branch.condition, as_taken(result, branch.outcome.assumptions))
        for branch, result in zip(working, results, strict=True)
        if result
    ]
    return bounded(first_of(chosen) or DYNAMIC)


def _type_of_a_failure(context: Context, branches: list[_Branch]) -> Value:
    """A conditional that fails still gives the type of its results to one around it."""
    if any(map(_has_no_type, branches)):
        return DYNAMIC
    typed = [branch.value.type for branch in branches if branch.value.kind != "null"]
    return values.present(unify(typed, context.before_0_15) or types.DYNAMIC)


def _is_unsafe_out_of_turn(branch: _Branch) -> bool:
    value = branch.value
    is_tested = any(test.subject is value.term for test in tests_in(branch.condition))
    return (
        is_tested
        or value.may_be_unset
        or value.kind == "dynamic"
        or _needs_its_condition(branch.outcome, branch.condition)
    )


def _needs_its_condition(outcome: Outcome, condition: Condition) -> bool:
    """Whether a branch might fail if it were evaluated when it is not taken."""
    return any(map(_is_likely, outcome.risks)) or _is_guarded_by(outcome, condition)


class _Unification:
    """Terraform evaluates both branches, but ignores a failure of the one that it does not take, and its type too."""

    def __init__(
        self, context: Context, node: tree.Conditional, branches: list[_Branch], working: list[_Branch]
    ) -> None:
        self.context = context
        self.node = node
        self.branches = branches
        self.working = working

    def results(self) -> list[Value | None]:
        """What each working branch gives when it is taken."""
        first, second = self.branches[0].value, self.branches[1].value
        is_typeless = _has_no_type(self.branches[0]) or _has_no_type(self.branches[1])
        if is_typeless and any(map(_may_hide_a_type, self.branches)) and not self.context.is_scenario:
            return [_of_any_type(branch.value) for branch in self.working]
        if is_typeless or (first.type is second.type and first.type.is_concrete):
            return [branch.value for branch in self.working]
        if "null" in (first.kind, second.kind):
            return [branch.value if branch.value.kind != "null" else self._null(branch) for branch in self.working]
        count_walks(self.context, (first, second))
        converted = self._converted()
        is_doubtful = any(branch.outcome.risks or may_be_untyped(branch.value) for branch in self.branches)
        if None in converted and is_doubtful and not all(map(self._stands_alone, self.working)):
            return [DYNAMIC for _ in self.working]
        besides = unified_with_bare_nulls((first, second), self.context.before_0_15)
        return [
            join_all(filter(None, (result, *self._otherwise(branch, besides[branch.position], any(converted)))))
            for branch, result in zip(self.working, converted, strict=True)
        ]

    def _otherwise(self, branch: _Branch, besides: list[Value], has_converted: bool) -> list[Value]:
        """What else a branch gives when a type turns out to be lacking. A `[]` or `{}` passes for any that is empty."""
        stays = [branch.value] if self._may_stay(branch, has_converted) else []
        if len(self.working) == 1 and (emptied := unified_if_empty(branch.value, self._other(branch).value)):
            stays.append(emptied)
        return [*stays, *(value for value in besides if value.length != 0 or value.kind in ("list", "set", "map"))]

    def _other(self, branch: _Branch) -> _Branch:
        return self.branches[1 - branch.position]

    def _null(self, branch: _Branch) -> Value:
        typed = self._other(branch).value
        if typed.kind == "dynamic":
            return branch.value if len(self.working) == 2 else DYNAMIC.with_null(values.ALWAYS, branch.value.null_cause)
        null = values.null_of(typed.type).with_null(values.ALWAYS, branch.value.null_cause)
        return with_bare_null(null) if may_lack_type(typed) or self._other_may_fail(branch) else null

    def _converted(self) -> list[Value | None]:
        context, (first, second) = self.context, (branch.value for branch in self.branches)
        common = unify([first.type, second.type], context.before_0_15)
        if common is None:
            self._refuse(NoCommonType("results", first.type, second.type), Use("branches"))
            return [None for _ in self.working]
        is_vague = common.has_any or not (first.type.is_concrete and second.type.is_concrete)
        if is_vague or _takes_two_steps(first.type, second.type, common):
            context.may_fail(UNCERTAIN_TYPE)
        cause = Cause(
            "conditional", self.node, tuple(Operand(side.node, public(side.value).type) for side in self.branches)
        )
        results: list[Value | None] = []
        for branch in self.working:
            try:
                own_cause = None if self._stands_alone(branch) else cause
                results.append(context.convert(branch.value, common, own_cause, True, branch.position))
            except FaultError as fault:
                use = Use(
                    "branch",
                    "false" if branch.position else "true",
                    brief_type(plain_type(values.unknown(common).type)),
                )
                fault.unless_empty |= len(self.working) == 2 and (branch.position == 0 or any(results))
                self._refuse(fault, use)
                results.append(None)
        return results

    def _refuse(self, fault: Problem | FaultError, use: Use) -> None:
        # The type of a branch that fails is a guess, and no ground for a second finding.
        # Nor is there one where each may exist only when it is taken, as in `c ? own[0] : given[0]`.
        may_never_meet = all(map(self._stands_alone, self.working)) or all(map(self._other_may_fail, self.branches))
        if may_never_meet or any(branch.outcome.fails for branch in self.branches):
            self.context.may_fail(fault.problem if isinstance(fault, FaultError) else fault, UNDECIDED)
            return
        is_avoidable = (
            (isinstance(fault, FaultError) and fault.unless_empty)
            or any(self._other(branch).outcome.risks for branch in self.working)
            or any(may_be_untyped(branch.value) for branch in self.branches)
        )
        reach = Reach.IN_BRANCH if is_avoidable else Reach.ALWAYS
        self.context.fail(self.node, fault, use, *(branch.value for branch in self.branches), reach=reach)

    def _may_stay(self, branch: _Branch, has_converted: bool) -> bool:
        """Whether a branch may be taken as it is, for want of a type from the other."""
        is_alone = self._stands_alone(branch) and (branch.value.length != 0 or not has_converted)
        return is_alone or self._other_may_fail(branch)

    def _stands_alone(self, branch: _Branch) -> bool:
        """As in `create ? aws_vpc.own[0] : data.aws_vpc.given[0]`, where the branch not taken has nothing to read."""
        blocks = _indexed_blocks(self._other(branch).node)
        return bool(blocks) and any(value.rest for address in blocks if (value := self.context.declared(address)))

    def _other_may_fail(self, branch: _Branch) -> bool:
        """A `[]` or `{}` hardly differs from an empty list or map, so for it only a guard is evidence enough."""
        other = self._other(branch)
        written = tree.unwrap(other.node)
        if not other.outcome.risks or isinstance(written, tree.Binary | tree.Unary):
            return False
        if branch.value.length == 0 and branch.value.kind in ("tuple", "object"):
            return not isinstance(written, _KEEP_THEIR_SHAPE) and _is_guarded_by(other.outcome, other.condition)
        return _needs_its_condition(other.outcome, other.condition)


@recent
def _indexed_blocks(expression: tree.Node) -> list[str]:
    indexed = (referenced(node.base) for node in tree.walk(expression) if isinstance(node, tree.Index))
    return [found[0] for found in indexed if found and found[0].partition(".")[0] not in ("var", "local")]


def _has_no_type(branch: _Branch) -> bool:
    """Whether it fails, and gives no type then. A `for` has none if it is its collection that fails."""
    if not branch.outcome.fails:
        return False
    is_open_loop = isinstance(tree.unwrap(branch.node), tree.For) and branch.value.rest is not None
    return branch.value.kind == "dynamic" or is_open_loop


def _may_hide_a_type(branch: _Branch) -> bool:
    """Whether a branch that fails may still have a type in Terraform, which is only not known here."""
    written = tree.unwrap(branch.node)
    while isinstance(written, tree.GetAttr | tree.Index):
        written = tree.unwrap(written.base)
    return branch.outcome.fails and isinstance(written, tree.Conditional | tree.TupleOf | tree.ObjectOf)


def _of_any_type(value: Value) -> Value:
    return DYNAMIC.with_null(values.ALWAYS, value.null_cause) if value.kind == "null" else value


def _takes_two_steps(first: Type, second: Type, common: Type) -> bool:
    """Terraform may fail on a mixed tuple or object that it makes a collection of, and then converts again."""
    if {first.kind, second.kind} not in ({"tuple", "list"}, {"object", "map"}) or common.kind not in ("list", "map"):
        return False
    parts = (first if first.kind in ("tuple", "object") else second).parts
    return len(set(parts)) > 1 and unify(parts) is not common.element


def _is_likely(risk: Risk) -> bool:
    """Any input might be null, so that alone is no reason."""
    return not isinstance(risk.problem, Null) or risk.when is TRUE or bool(risk.value and risk.value.may_be_unset)


def _is_guarded_by(outcome: Outcome, condition: Condition) -> bool:
    """Whether the condition asks about a value that the branch may fail on."""
    tests = list(tests_in(condition))
    asked = {subject for test in tests for subject in _subjects(test.subject)}
    asked_for_null = {test.subject for test in tests if test.question == "null"}
    return any(
        test.subject in asked_for_null if test.question == "null" else not asked.isdisjoint(_subjects(test.subject))
        for risk in outcome.risks
        for test in tests_in(risk.when)
    )


def _subjects(term: Term) -> list[Term]:
    """A term, and the arguments if it is a call."""
    arguments = term.owner if isinstance(term, Named) and isinstance(term.owner, tuple) else ()
    return [term, *(argument for argument in arguments if not isinstance(argument, Constant))]
