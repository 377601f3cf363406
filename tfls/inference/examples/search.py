"""The search for examples in one module: bounded, remembered, and done a step at a time."""

import contextlib
import copy
import itertools
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tfls import limits
from tfls.inference.examples.choices import Chooser
from tfls.inference.examples.confirming import Confirmer, units_that_need
from tfls.inference.examples.proposals import Goal, Proposer
from tfls.inference.failures import Failure, Reach, Risk
from tfls.inference.modules.graph import Graph
from tfls.inference.modules.module import Module
from tfls.inference.modules.unit_inference import Memo
from tfls.inference.modules.units import Key, Unit
from tfls.language import features
from tfls.syntax.tree import Attribute, Node
from tfls.values.conditions import tests_in
from tfls.values.problems import MissingKey, Uncertain
from tfls.values.terms import Given, variables_in
from tfls.versions import Version

# The last one under the old licence.
_MOST_USED_WITHOUT_SHORT_CIRCUITS = Version(1, 5, 7)
_PROPOSALS = 6
# So many proposals may fail without showing what to do better.
_MOST_IN_VAIN = 2

_Variables = dict[str, Any]
_Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Example:
    """With these `variables` the module comes to the `failure` that the `risk` foresaw.

    `telling` has only those that matter to it. If it fails only where `&&` and `||` evaluate both sides,
    `old_version` is such a version that the module may run on.
    """

    unit: Unit
    risk: Risk
    failure: Failure
    variables: _Variables
    telling: _Variables
    old_version: Version | None

    @property
    def needs_old_version(self) -> bool:
        return self.old_version is not None


class ExampleSearch:
    """What was found for a unit holds until it changes, anything that it depends on, or a condition on inputs."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._seen: dict[Key, Memo] = {}
        self._children: dict[Key, Graph | None] = {}
        self._risky: set[Key] = set()
        # The units that changed while edits were tried.
        self._tried: set[Key] = set()
        self._found: dict[Key, list[Example]] = {}
        self._revision: int | None = None
        self._searcher: _Searcher | None = None
        self._in_vain: set[Hashable] | None = None

    def examples(self) -> list[Example]:
        """Those that are known for the present text."""
        self._forget_what_changed()
        keys = self._module.graph.in_order({key for key, found in self._found.items() if found})
        return [example for key in keys for example in self._found[key]]

    @property
    def is_done(self) -> bool:
        self._forget_what_changed()
        return len(self._found) == len(self._risky)

    @property
    def is_cut_short(self) -> bool:
        return sum(len(_by_site(self._seen[key])) for key in self._risky) > limits.SEARCHED_PLACES

    def steps(self) -> Iterator[None]:
        """Searches what is still open. A change of the module ends the steps."""
        self._forget_what_changed()
        host, revision, searched = self._module.host, self._revision, 0
        for key in () if self.is_done else self._module.graph.in_order(self._risky):
            memo = self._seen[key]
            sites = _by_site(memo)[: max(limits.SEARCHED_PLACES - searched, 0)]
            searched += len(sites)
            if key in self._found:
                continue
            found: list[Example] = []
            for risks in sites:
                for attempt in itertools.count():
                    yield
                    if host.revision != revision:
                        return
                    with host.pauses.allowed(attempt):
                        found += self._search(memo.unit, risks)
                        break
            self._found[key] = found
        self._searcher = None

    @contextlib.contextmanager
    def trying_edits(self) -> Iterator[None]:
        """For the proof of fixes. Meanwhile it passes over the risks that it has searched in vain, if they read as
        they did, and does not shrink what it finds. Afterwards it forgets all that it learnt.
        """
        self._forget_what_changed()
        kept = dict(self._seen), self._children, set(self._risky), dict(self._found)
        self._in_vain = {
            _place_and_condition(risk)
            for key, examples in self._found.items()
            for risk in self._seen[key].risks
            if not any(example.risk.site is risk.site for example in examples)
        }
        try:
            yield
        finally:
            self._seen, self._children, self._risky, self._found = kept
            self._in_vain = self._revision = None

    def _search(self, unit: Unit, risks: list[Risk]) -> list[Example]:
        if self._in_vain is not None and self._in_vain.issuperset(map(_place_and_condition, risks)):
            return []
        self._searcher = self._searcher or _Searcher(self._module, shrinks=self._in_vain is None)
        return list(itertools.islice(self._searcher.examples(unit, risks), 1))

    def give_up(self) -> None:
        self._found = {key: self._found.get(key, []) for key in self._risky}

    def _forget_what_changed(self) -> None:
        module = self._module
        if self._revision == module.host.revision:
            return
        module.refresh()
        self._revision, self._searcher, graph = module.host.revision, None, module.graph
        now, seen = module.generic.memos(), self._seen
        replaced = module.generic.take_replaced()
        children = {call.key: self._child_graph(call) for call in graph.of_kind("call")}
        changed = {key for key in (*replaced, *self._tried) if now.get(key) is not seen.get(key)}
        changed.update(key for key, _ in children.items() ^ self._children.items())
        self._tried = set() if self._in_vain is None else self._tried | changed
        stale = graph.downstream_of(changed) if self._found else set()
        memos = filter(None, (side.get(key) for key in stale for side in (now, seen)))
        graphs = filter(None, (side.get(key) for side in (children, self._children) for key in side.keys() & stale))
        if any(memo.checks or memo.variable for memo in memos) or any(child.with_preconditions for child in graphs):
            self._found = {}
        for key in stale:
            self._found.pop(key, None)
        for key in changed:
            seen.pop(key, None)
        seen |= {key: now[key] for key in changed if key in now}
        self._risky -= changed
        self._risky |= {key for key in changed if key in now and now[key].risks}
        self._children = children

    def _child_graph(self, unit: Unit) -> Graph | None:
        child = self._module.child(unit)
        return child.graph if isinstance(child, Module) else None


def _place_and_condition(risk: Risk) -> Hashable:
    return risk.site, risk.when, risk.assumptions.since()


def _by_site(memo: Memo) -> list[list[Risk]]:
    """What fails whatever the inputs needs no example."""
    sure = {fact.site for fact in memo.facts if isinstance(fact, Failure) and fact.reach is Reach.ALWAYS}
    grouped: dict[tuple[Node | None, type], list[Risk]] = {}
    for risk in memo.risks:
        if risk.site not in sure and not isinstance(risk.problem, Uncertain) and not _reads_a_field(risk):
            grouped.setdefault((risk.site, type(risk.problem)), []).append(risk)
    return list(grouped.values())


def _reads_a_field(risk: Risk) -> bool:
    """A map among the elements of an input is a record, whose fields the module demands by reading them."""
    subjects = (test.subject for test in tests_in(risk.when))
    return isinstance(risk.problem, MissingKey) and any(isinstance(one, Given) and not one.is_exact for one in subjects)


class _Searcher:
    def __init__(self, module: Module, shrinks: bool) -> None:
        self._module = module
        self._shrinks = shrinks
        self._versions = module.environment.versions
        self._chooser = Chooser(module.environment.folder, module.inputs())
        self._proposer = Proposer(self._chooser)
        self._confirmers = {is_old: Confirmer(module, short_circuits=not is_old) for is_old in (False, True)}

    def examples(self, unit: Unit, risks: Sequence[Risk]) -> Iterator[Example]:
        if isinstance(argument := risks[0].site, Attribute) and not self._child_needs(unit, argument.name):
            return
        for is_old, confirmer in self._confirmers.items():
            if is_old and self._versions.all_have(features.SHORT_CIRCUITS):
                return
            relevant = (risk for risk in risks if not is_old or risk.assumptions.has_short_circuit)
            distinct = {tuple(confirmer.fails_when(risk)): risk for risk in relevant}
            for risk in itertools.islice(distinct.values(), _PROPOSALS):
                if found := self._confirmed(confirmer, unit, risk):
                    variables, failure = self._smallest(confirmer, unit, risk, *found) if self._shrinks else found
                    telling = self._telling(confirmer, risk, variables)
                    yield Example(unit, risk, failure, variables, telling, self._old_version() if is_old else None)

    def _old_version(self) -> Version:
        in_use, oldest = self._versions.in_use, self._versions.oldest
        if not in_use.has(features.SHORT_CIRCUITS):
            return in_use
        return max(oldest, _MOST_USED_WITHOUT_SHORT_CIRCUITS)

    def _child_needs(self, call: Unit, variable: str) -> bool:
        child = self._module.child(call)
        return isinstance(child, Module) and bool(units_that_need(child.generic, variable))

    def _confirmed(self, confirmer: Confirmer, unit: Unit, risk: Risk) -> tuple[_Variables, Failure] | None:
        """What stands in the way of one proposal is a goal for the next."""
        goals: list[Goal] = confirmer.fails_when(risk)
        tried: list[_Variables] = []
        proposals = self._proposer.proposals(goals)
        in_vain = 0
        while len(tried) < _PROPOSALS and in_vain < _MOST_IN_VAIN:
            drawn = map(self._chooser.variables, itertools.islice(proposals, _PROPOSALS))
            variables = next((new for new in drawn if new not in tried), None)
            if variables is None:
                break
            tried.append(variables)
            confirmation = confirmer.confirmation(variables, unit, risk)
            if confirmation.failure:
                return variables, confirmation.failure
            if fresh := [goal for goal in dict.fromkeys(confirmation.obstacles) if goal not in goals]:
                goals += fresh
                proposals = self._proposer.proposals(goals)
            in_vain += not fresh
        return None

    def _smallest(
        self, confirmer: Confirmer, unit: Unit, risk: Risk, variables: _Variables, failure: Failure
    ) -> tuple[_Variables, Failure]:
        """Leaves out whatever is optional and makes no difference."""
        optional = (path for path in _paths_in(variables, ()) if self._chooser.is_optional(path))
        for path in list(itertools.islice(optional, 2 * _PROPOSALS)):
            smaller = _without(variables, path)
            if smaller != variables and (found := confirmer.confirmation(smaller, unit, risk).failure):
                variables, failure = smaller, found
        return variables, failure

    def _telling(self, confirmer: Confirmer, risk: Risk, variables: _Variables) -> _Variables:
        """A required variable matters only if the failure's condition asks about it."""
        names = {name for goal in confirmer.fails_when(risk) for name in variables_in(goal.condition)}
        return {name: value for name, value in variables.items() if name in names or self._chooser.is_optional([name])}


def _paths_in(value: Any, path: _Path) -> Iterator[_Path]:
    for step, part in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*path, step)
        yield from _paths_in(part, (*path, step))


def _without(variables: _Variables, path: _Path) -> _Variables:
    smaller = variables | {name: copy.deepcopy(variables[name]) for name in variables.keys() & {path[0]}}
    holder: Any = smaller
    for step in path[:-1]:
        holder = holder.get(step, {}) if isinstance(holder, dict) else holder[step]
    holder.pop(str(path[-1]), None)
    return smaller
