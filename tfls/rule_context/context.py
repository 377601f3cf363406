"""All that the rules may know of one module: the scanner's remarks, and the facts of each way it was inferred."""

import copy
import functools
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

from tfls.inference.examples.search import Example, ExampleSearch
from tfls.inference.facts import Changed, Fact, Flawed, GivenAsText, Guarded, Interpolated, Matched, Reached
from tfls.inference.failures import Failure, FailureKind, Reach
from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Key, Unit
from tfls.inference.wording import message_of
from tfls.input_uses.unread_attributes import Unread, unread_attributes
from tfls.language.addresses import referenced
from tfls.reachability import reachable
from tfls.rule_context import severity
from tfls.rule_context.circumstances import Circumstance
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.newer_names import is_unfamiliar
from tfls.rule_context.provider_refusals import ProviderRefusal
from tfls.rule_context.replaced_values import has_replaced_default, is_always_replaced, is_overridden
from tfls.rule_context.severity import Doubt
from tfls.rule_context.trust import trust_in
from tfls.scenarios.listing import choices_for, scenarios_of
from tfls.scenarios.runs import Run, runs_of
from tfls.scenarios.scenario import Scenario, evaluation_of
from tfls.scenarios.units import UnitInputs, inputs_of
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.syntax.tree import Node, Remark, RemarkKind
from tfls.values.marks import Cause, Dropped, Mark
from tfls.values.model import DYNAMIC, MAYBE, Value
from tfls.values.problems import (
    MissingKey,
    MissingRequired,
    NoCommonType,
    NotConvertible,
    Null,
    Undeclared,
    UnknownFunction,
    WrongKind,
)
from tfls.values.secrets import public
from tfls.workspace import layout
from tfls.workspace.call_graph import Role
from tfls.workspace.caller_index import CallerIndex
from tfls.workspace.outlines import Outlines
from tfls.workspace.provider_choice import Provider, Trust
from tfls.workspace.terragrunt.additions import Generated
from tfls.workspace.terragrunt.config import Config
from tfls.workspace.version_choice import is_open_ended
from tfls.workspace.workspace import Workspace

_REMOTE_STATE = "data.terraform_remote_state."
_Answer = TypeVar("_Answer")
_Fact = TypeVar("_Fact", bound=Fact)
_Mark = TypeVar("_Mark", bound=Mark)


class RuleContext:
    """Rules ask it, and leave `workspace` and `module` to the files beside this one.

    Unless it `infers`, it has no facts, and only serves rules that go by the text.
    """

    def __init__(self, workspace: Workspace, module: Module, infers: bool = True) -> None:
        self.workspace = workspace
        self.module = module
        self.folder, self.versions, *_ = module.environment
        self.graph, self.versions_of = module.graph, workspace.versions
        self.rule_names, self.lacks, self.names_in = workspace.rule_names, workspace.lacks, workspace.files.names_in
        self.read, self.parsed_as, self.descendants = workspace.files.read, workspace.document, workspace.descendants
        self.units, self.is_set_by_a_script = workspace.terragrunt, workspace.is_set_by_a_script
        self.configuration, self.inputs = module.sources.documents, module.inputs()
        self.tests = [] if module.environment.terragrunt else workspace.tests(self.folder)
        self.documents = [*module.documents, *self.tests]
        self.templates: dict[Path, Document] = {}
        self._facts: dict[type, list[Fact]] = {}
        self._origins: dict[int, tuple[Unit, Circumstance | None]] = {}
        self._remembered: dict[str, Any] = {}
        config = module.environment.terragrunt
        self.terragrunt = config if isinstance(config, Config) else None
        self.unit = self.terragrunt if self.terragrunt and workspace.terragrunt.is_unit(self.terragrunt) else None
        self.unit_inputs = inputs_of(workspace, self.unit) if self.unit else None
        if infers:
            self._gather_all()
        self.examples = module.kept(ExampleSearch).examples() if infers else []
        # The checker notes these for the rule about stale ignores.
        self.rules_run: set[str] = set()
        self.used_ignores: set[tuple[Path, int]] = set()
        # Only `tfls check --validate` has any.
        self.refusals: list[ProviderRefusal] = []
        self._remarks = [remark for doc in (*self.documents, *self.templates.values()) for remark in doc.remarks]

    @property
    def is_damaged(self) -> bool:
        return self.module.is_damaged()

    @property
    def generic(self) -> Evaluation:
        """The module for any inputs."""
        return self.module.generic

    @property
    def runs(self) -> list[Run]:
        return runs_of(self.workspace, self.module) if self.tests else []

    @property
    def role(self) -> Role:
        return self.workspace.calls.role(self.module)

    @property
    def outlines(self) -> Outlines:
        return self.workspace.outlines

    def choices(self, module: Module | None = None) -> list[Scenario]:
        """The defaults of this module or another, and then its environments and units."""
        return choices_for(self.workspace, module or self.module)

    def unread_attributes(self) -> list[Unread]:
        return unread_attributes(self.module)

    def calls_to_it(self) -> Iterator[tuple[Module, Unit]]:
        return self.workspace.calls_to(self.module)

    def callers(self) -> list[Path]:
        """The folders of the modules that call it, directly or not."""
        return self.workspace.calls.ancestors(self.folder)

    def is_always_replaced(self, variable: str) -> bool:
        return is_always_replaced(self.workspace, self.module, variable)

    def folders_in(self, folder: Path) -> list[str]:
        return self.workspace.files.searched(layout.folder_names, folder)

    def is_shared(self, path: Path) -> bool:
        return self.workspace.ask_index(CallerIndex.is_shared, path)

    def provider(self, name: str) -> Provider:
        return self.workspace.providers.provider(self.folder, name)

    def remembered(self, question: str, answer: Callable[[], _Answer]) -> _Answer:
        """For this one check."""
        if question not in self._remembered:
            self._remembered[question] = answer()
        return cast(_Answer, self._remembered[question])

    def facts(self, kind: type[_Fact]) -> list[_Fact]:
        return cast(list[_Fact], self._facts.get(kind, []))

    def remarks(self, *kinds: RemarkKind) -> list[Remark]:
        return [remark for remark in self._remarks if remark.kind in kinds]

    def circumstance(self, fact: Fact) -> Circumstance | None:
        return self._origins[id(fact)][1]

    def circumstances_at(self, node: Node) -> list[Circumstance]:
        """Those under which inference noted something about a place. None, if it did for any values."""
        found = self._circumstances_by_place.get(node, [])
        return [] if None in found else list(filter(None, found))

    @functools.cached_property
    def _circumstances_by_place(self) -> dict[Node, list[Circumstance | None]]:
        found: dict[Node, list[Circumstance | None]] = {}
        for fact in (fact for kind, facts in self._facts.items() if kind is not Failure for fact in facts):
            for place in _places_of(fact):
                found.setdefault(place, []).append(self.circumstance(fact))
        return found

    def example_at(self, site: Node) -> Example | None:
        return next((example for example in self.examples if example.failure.site is site), None)

    def unit_of(self, fact: Fact) -> Unit:
        return self._origins[id(fact)][0]

    def grouped(self, facts: Iterable[_Fact], cause: Callable[[_Fact], Hashable]) -> Iterable[list[_Fact]]:
        """Facts with one cause in one block or local, which make one finding."""
        groups: dict[Hashable, list[_Fact]] = {}
        for fact in facts:
            groups.setdefault((self._origins[id(fact)], cause(fact)), []).append(fact)
        return groups.values()

    def changes(self, kind: type[_Mark]) -> list[_Mark]:
        return [fact.change for fact in self.facts(Changed) if isinstance(fact.change, kind)]

    def uses(self, kind: type[_Mark]) -> list[tuple[_Mark, Reached]]:
        return [(fact.mark, fact) for fact in self.facts(Reached) if isinstance(fact.mark, kind)]

    def failures(self, *kinds: FailureKind) -> Iterator[Failure]:
        """Those worth a word. Under particular values, null may be a stand-in and a guard may never open."""
        for failure in self.facts(Failure):
            if failure.kind in kinds and not _is_in_a_dead_branch(failure) and not self._is_no_fault(failure):
                is_guarded = failure.reach is not Reach.ALWAYS and failure.kind != "conditional"
                if not self.circumstance(failure) or not (is_guarded or failure.is_blank):
                    yield failure

    def issue(self, failure: Failure, help_: str = "", fixes: Callable[[], Iterable[Fix]] = tuple) -> Issue:
        circumstance = self.circumstance(failure)
        message = message_of(failure)
        if isinstance(failure.problem, Undeclared) and self.unit_of(failure).kind in ("variable", "assignment"):
            message = f"a default or a tfvars value must be a constant, so it cannot read `{failure.problem.address}`"
        issue = Issue(failure.node, "error", message, [], help_, [], fixes, failure=failure, circumstance=circumstance)
        issue.example = None if circumstance or failure.reach is Reach.ALWAYS else self.example_at(failure.site)
        issue.doubts += self._doubts_about(failure)
        may_be_null = any(value.null is MAYBE for value in failure.values[:1])
        if may_be_null and isinstance(failure.problem, Null) and not failure.problem.is_element:
            issue.notes.append("the conditions that lead here hold only when it is null")
        if isinstance(failure.declaration, tree.Call) and failure.declaration.function == "templatefile":
            issue.related.append((failure.declaration, "the template is rendered here"))
        elif failure.declaration:
            issue.related.append((failure.declaration, "declared here"))
        if circumstance and circumstance.call:
            issue.related.append((circumstance.call.name_place, "called here"))
        return issue

    def document_of(self, node: Node) -> Document:
        if node.path in self.templates:
            return self.templates[node.path]
        return self.workspace.document(node.path, self.versions.in_use.dialect)

    def ancestors(self, node: Node) -> list[Node]:
        """The nodes around one, innermost first."""
        chain = tree.enclosing(self.document_of(node).items, node.start, node.end)
        return (chain[: chain.index(node)] if node in chain else chain)[::-1]

    def module_of(self, node: Node) -> Module:
        if node.path in self.templates or any(node.path == document.path for document in self.documents):
            return self.module
        near = (module for module in self._neighbours if any(node.path == one.path for one in module.documents))
        version = (self.unit_inputs.module if self.unit_inputs else self.module).environment.versions.in_use
        return next(near, None) or self.workspace.module(node.path.parent, version)

    @functools.cached_property
    def _neighbours(self) -> list[Module]:
        """The other files of a Terragrunt unit, and the module that it runs."""
        top = self.terragrunt and (self.terragrunt.place.included_by or self.terragrunt)
        configs = self.workspace.terragrunt.configs_of(top) if top else []
        return [*(config.module for config in configs), *([self.unit_inputs.module] if self.unit_inputs else [])]

    def is_own(self, node: Node) -> bool:
        return self.module_of(node) is self.module

    def of_child(self, node: Node) -> "RuleContext":
        return RuleContext(self.workspace, self.module_of(node))

    def value_at(self, node: Node) -> Value:
        return public(self.values_around(node).get(node, DYNAMIC))

    def values_around(self, node: Node) -> dict[Node, Value]:
        """What hover would show in a node's unit. It infers that again, so it is for fixes and not for every check."""
        module = self.module_of(node)
        return next((trace for trace in map(module.generic.trace, self.units_around(node)) if node in trace), {})

    def needs_its_condition(self, branch: Node) -> bool:
        """Whether a branch might fail, or be null, if it were evaluated when it is not taken."""
        generic = self.module_of(branch).generic
        facts = (fact for unit in self.units_around(branch) for fact in generic.evaluate(unit, {}).facts)
        return any(isinstance(fact, Guarded) and fact.node is branch for fact in facts)

    @functools.cached_property
    def generated(self) -> Generated:
        known = [document.path for document in self.configuration]
        return Generated() if self.terragrunt else self.units.generated(self.folder, known)

    def may_be_generated(self, address: str) -> bool:
        """Whether a file that Terragrunt adds to the module may declare or read this."""
        return self.generated.may_mention(address.rpartition(".")[2])

    def is_only_run_before_0_15(self) -> bool:
        """Whether the module leaves the version to its callers, of which there must be one, and each is that old."""
        versions = self.workspace.versions

        def deciding(folder: Path) -> list[Path]:
            return self.workspace.calls.callers(folder) if is_open_ended(versions(folder)) else []

        tops = [folder for folder in reachable([self.folder], deciding) if not deciding(folder)]
        return bool(tops) and all(versions(folder).in_use < (0, 15) for folder in tops)

    def trust_in(self, node: Node, module: Module | None = None) -> Trust:
        return trust_in(self.workspace, module or self.module_of(node), node)

    def doubts_about_inputs(self, fact: Fact) -> Iterator[Doubt]:
        unit, circumstance = self._origins[id(fact)]
        if circumstance:
            yield severity.FOR_SOME_INPUTS
            has_only_defaults = circumstance.scenario and not circumstance.has_real_inputs
            if has_only_defaults and has_replaced_default(self.workspace, self.module, unit):
                yield severity.REPLACED_DEFAULT

    def _doubts_about(self, failure: Failure) -> Iterator[Doubt]:
        yield from self.doubts_about_inputs(failure)
        if not self.circumstance(failure) and failure.reach is Reach.IN_INSTANCE:
            yield severity.NO_INSTANCE_YET
        if isinstance(failure.problem, UnknownFunction) and self.versions.is_newer_than_known:
            yield severity.NEWER_PROGRAM
        if rests_on_bundled_schema(failure):
            yield severity.BUNDLED_SCHEMAS
            if failure.kind == "set-index" and self.trust_in(failure.node) is Trust.NONE:
                yield severity.OTHER_PROVIDER_VERSION
        if failure.kind in ("attribute", "type", "value", "repetition") and self._reads_state(failure.node):
            yield severity.OTHER_ROOT

    def _reads_state(self, node: Node) -> bool:
        module = self.module_of(node)
        read = [Key(found[0]) for found in map(referenced, tree.walk(node)) if found]
        keys = (key for one in read if one in module.graph.units for key in (one, *module.graph.upstream_of(one)))
        states = (module.generic.result(key).value for key in keys if key.address.startswith(_REMOTE_STATE))
        return any(one.attributes.get("outputs", DYNAMIC).depth for state in states for one in (state, *state.parts))

    def _is_no_fault(self, failure: Failure) -> bool:
        unit, circumstance = self._origins[id(failure)]
        if circumstance and failure.assumptions.is_contradictory:
            # A precondition has refused these values first.
            return True
        if failure.kind == "removed-function" and (self.terragrunt or self.is_only_run_before_0_15()):
            return True
        if isinstance(failure.problem, Undeclared) and self.may_be_generated(failure.problem.address):
            return True
        if unit.kind in ("assignment", "variable") and self.versions.in_use.is_legacy:
            # For 0.11, `${…}` in a tfvars file is text.
            return True
        if unit.kind == "assignment" and failure.kind == "value" and not self.unit:
            return is_overridden(self.workspace, self.module, unit)
        return self._is_of_other_names(failure) or (self.versions.is_newer_than_known and is_unfamiliar(failure))

    def _is_of_other_names(self, failure: Failure) -> bool:
        """A bundled schema of a version that is ruled out says nothing about names."""
        is_about_a_name = isinstance(failure.problem, MissingKey | MissingRequired)
        return is_about_a_name and rests_on_bundled_schema(failure) and self.trust_in(failure.node) is Trust.NONE

    def units_around(self, node: Node) -> list[Unit]:
        module, around = self.module_of(node), set(self.ancestors(node))
        if node.path in self.templates:
            return module.templates().get(node.path, [])
        return [unit for unit in module.graph.units.values() if unit.declaration in around]

    def _add(self, facts: Iterable[Fact], unit: Unit, circumstance: Circumstance | None) -> None:
        for shared in facts:
            # Two evaluations may share a fact, and each has its own circumstance.
            fact = copy.copy(shared) if id(shared) in self._origins else shared
            self._facts.setdefault(type(fact), []).append(fact)
            self._origins[id(fact)] = unit, circumstance

    def _gather_all(self) -> None:
        self._gather(self.module.generic, None)
        for scenario in scenarios_of(self.workspace, self.module):
            if not scenario.is_damaged:
                self._gather(evaluation_of(self.module, scenario), Circumstance(scenario))
        if self.unit_inputs:
            self._gather_unit(self.unit_inputs)

    def _gather_unit(self, inputs: UnitInputs) -> None:
        """What a shared file gives may be wider than one module's type. What has become text is one fault."""
        settings, own = dict(inputs.scenario.settings), self.configuration[0].path.parent
        for memo in inputs.memos:
            is_shared = memo.unit.declaration.path.parent != own
            self._add((one for one in memo.facts if not (is_shared and _is_a_drop(one))), memo.unit, None)
            if any(isinstance(fact, GivenAsText) for fact in memo.facts):
                settings[memo.unit.name] = settings[memo.unit.name]._replace(value=DYNAMIC)
        if not inputs.scenario.is_damaged:
            scenario = replace(inputs.scenario, settings=settings)
            self._gather(evaluation_of(inputs.module, scenario), Circumstance(scenario))

    def _gather(self, evaluation: Evaluation, circumstance: Circumstance | None) -> None:
        for memo in evaluation.noteworthy():
            key, facts = memo.unit.key, memo.facts
            if facts and evaluation.base:
                known = evaluation.base.memo(key).facts
                general = set(map(_whatever_the_values, known))
                facts = [fact for fact in facts if _whatever_the_values(fact) not in general]
                facts += _bypasses_behind(facts, known) if evaluation.module is not self.module else ()
            self._add(facts, memo.unit, circumstance)
            for path in memo.templates if evaluation.module is self.module else ():
                self.templates[path] = self.workspace.document(path, "template")
            for child in evaluation.children(key) if memo.specialized else ():
                outer = circumstance or Circumstance()
                self._gather(child, outer._replace(calls=(*outer.calls, memo.unit)))


def rests_on_bundled_schema(failure: Failure) -> bool:
    """Whether Terraform might accept it with another version of a provider."""
    match failure.problem:
        case MissingKey(owner=value) | WrongKind(value=value) | NotConvertible(value=value):
            return failure.is_by_bundled_schema or value.is_from_bundled_schema
        case NoCommonType() | MissingRequired():
            return failure.is_by_bundled_schema or any(value.holds_part_of_bundled_schema for value in failure.values)
    return failure.is_by_bundled_schema


def _is_a_drop(fact: Fact) -> bool:
    return isinstance(fact, Changed) and isinstance(fact.change, Dropped)


def _is_in_a_dead_branch(failure: Failure) -> bool:
    is_static = failure.kind in ("name", "reference", "module", "removed-function")
    return failure.reach is not Reach.ALWAYS and not is_static and failure.assumptions.is_contradictory


def _bypasses_behind(facts: Iterable[Fact], general: Iterable[Fact]) -> list[Fact]:
    """A child's bypassed fallbacks that make a call fail. They are the cause, so the caller reports them as such."""
    failing = {fact.site for fact in facts if isinstance(fact, Failure) and fact.reach is Reach.ALWAYS}
    return [fact for fact in general if isinstance(fact, Reached) and fact.sink == "required" and fact.node in failing]


def _places_of(fact: Fact) -> Iterator[Node]:
    """Where a rule may put a finding about it."""
    mark = fact.change if isinstance(fact, Changed) else fact.mark if isinstance(fact, Reached) else ()
    parts = (
        part.site if isinstance(part, Cause) else part.key if isinstance(part, tree.Entry) else part for part in mark
    )
    yield from (part for part in parts if isinstance(part, Node))
    yield from () if isinstance(fact, Changed | Reached) else [fact.node]


def _whatever_the_values(fact: Fact) -> object:
    """The same for facts that say the same, whatever values they were seen with."""
    if isinstance(fact, Changed):
        return type(fact.change), fact.change.cause.site, fact.change.path
    if isinstance(fact, Reached):
        source = fact.mark[0]
        return type(fact.mark), source if isinstance(source, Node) else source.site, fact.sink, fact.node
    if isinstance(fact, Failure) and isinstance(fact.problem, Null):
        return Null, fact.site
    if isinstance(fact, Flawed):
        return fact.cause
    return id(fact) if isinstance(fact, Interpolated | Matched) else (type(fact), fact.node)
